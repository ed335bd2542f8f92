"""What a publisher signs and a node believes, when the directory or a clock is not to be trusted."""
import shutil
import sys
import time

from harness import ROOT

sys.path.append(str(ROOT / "tests/release"))
from releases import YEAR, ReleaseTest, clock_ahead


class Publisher(ReleaseTest):
    def setUp(self):
        super().setUp()
        self.publish(self.bundle(0))

    def test_nothing_is_taken_from_a_manifest_that_a_stranger_signed(self):
        self.keypair("stranger")
        self.sign({**self.manifest(), "generation": 2**53 - 2, "keys": 10}, key="stranger")
        before = self.snapshot()
        self.assertIn("no --public-key holds", self.publish(self.bundle(1, 10), code=2).stderr)
        self.assertEqual(self.snapshot(), before)

    def test_a_base_that_was_swapped_in_the_directory_is_not_signed(self):
        base = self.write("rel/" + self.manifest()["bundle"]["file"], self.read(self.bundle(1)))
        self.assertIn("digest in its name", self.publish(base, self.patch(1, 2)[1], code=2).stderr)

    def test_numbers_start_again_from_the_clock_at_their_limit(self):
        self.sign({**self.manifest(), "generation": 2**53 - 1, "time": int(time.time()) - 10})
        self.sync()
        self.publish(self.bundle(1))
        self.sync()
        self.assert_serves(1)

    def test_overrides_are_not_dropped_by_hand_without_a_word(self):
        self.publish(self.bundle(1), "--overrides", "x", "--allow-override-change")
        self.publish(self.bundle(2), "--overrides", "x")
        self.rollback()
        for refused in self.rollback(code=2), self.publish(self.bundle(3), code=2):
            self.assertIn("--allow-override-change", refused.stderr)
        self.rollback("--allow-override-change")
        self.sync()
        self.assert_serves(0)


class Clocks(ReleaseTest):
    def setUp(self):
        super().setUp()
        self.publish(self.bundle(0), env=clock_ahead(-60))
        self.sync()
        self.publish(self.bundle(1), env=clock_ahead(YEAR))

    def start_anew(self, night, **options):
        shutil.rmtree(self.dir / "rel")
        self.publish(self.bundle(night), **options)

    def test_a_release_from_the_future_is_refused_until_it_is_signed_again(self):
        for options in [], ["--max-age", "36h"]:
            self.sync_fails(*options, says="in the future")
        self.publish("1.xpkz")
        self.sync("--max-age", "36h")
        self.assert_serves(1)

    def test_a_little_skew_is_borne(self):
        self.publish("1.xpkz", env=clock_ahead(3000))
        self.sync()

    def test_a_node_that_took_it_does_not_rank_it_above_later_ones(self):
        self.sync(env=clock_ahead(YEAR))
        self.start_anew(2)
        self.sync()
        self.assert_serves(2)

    def test_numbers_that_were_left_ahead_neither_freeze_a_node_nor_allow_a_replay(self):
        self.publish(self.bundle(2), env=clock_ahead(-30))
        self.sync()
        shutil.copytree(self.dir / "rel", self.dir / "replay")
        self.start_anew(3)
        self.sync()
        self.assert_serves(3)
        self.sync_fails(source="replay", says="older than")
