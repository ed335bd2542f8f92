"""A release, a node and a nightly state that version 1.0.0 left after three nights."""
import os
import shutil
import sys

from harness import ROOT, XORPACK, keys

sys.path.append(str(ROOT / "tests/release"))
from jobs import JobTest

ALLOWED = "key100@example.com"


class Upgrade(JobTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/release/state-1.0.0", self.dir, dirs_exist_ok=True)
        self.old = self.manifest()
        self.export(2)
        for name in "export.csv", "done":
            os.utime(self.dir / name, (self.old["time"] - 100,) * 2)

    def export(self, night):
        self.write("export.csv", ["n,key", *(f"1,{key}" for key in keys(3000, 5 * night))])
        self.mark()

    def job(self, *arguments, **options):
        return super().job(*arguments, env={"XORPACK": str(XORPACK)}, **options)

    def assert_node_has(self, night, plus=()):
        self.job("edge")
        self.assertEqual(self.matching([*keys(3100), *plus]), {*keys(3000, 5 * night), *plus} - {ALLOWED})

    def test_the_next_nights_follow_as_patches_of_the_same_base(self):
        self.job("edge", says="still serving")
        self.assertEqual(self.status("node")["generation"], self.status()["generation"])
        self.night(100, code=2, says="change gate")
        self.night(3, says="as a patch")
        self.assertEqual(self.manifest()["bundle"], self.old["bundle"])
        self.assert_node_has(3)
        self.assertLess(self.metrics("sync")["fetched_bytes"], self.old["bundle"]["size"])
        self.job("nightly", "--rollback")
        self.assert_node_has(2)

    def test_overrides_and_rollbacks_work_before_the_first_night(self):
        (self.dir / "export.csv").unlink()
        self.job("override", "block", "urgent", says="as a patch")
        self.assert_node_has(2, plus=["urgent"])
        self.job("nightly", "--rollback")
        self.assert_node_has(1, plus=["urgent"])

    def test_the_marker_that_it_published_does_not_count_again(self):
        self.write("job.conf", self.read("job.conf") + b"MAX_MARKER_HOURS=999999\n")
        self.job("nightly", code=2, says="published already")

    def test_the_config_may_move_to_a_set_file_at_once(self):
        self.write("set.ini", ["[set]", "keys = nocase", "bits = 24", "[members all]", "path = export.csv", "column = key",
                               "[exclude ours]", "path = allow.txt"])
        self.write("job.conf", self.read("job.conf") + b"EXPORT= BUILD_OPTIONS=() LIST_OPTIONS=() SET_FILE=set.ini\n")
        self.night(3, says="as a patch")
        self.assert_node_has(3)
