"""What the nightly job will not publish: an export that is not complete, or that lost a feed."""
import os
import shutil
import sys
import time

from harness import ROOT, keys

sys.path.append(str(ROOT / "tests/release"))
from jobs import FEEDS, SMALL, SMALL_KEYS, JobTest, big_keys

SET_FILE = """
[set]
bits = 32
[members big]
path = feeds/big.txt ; the bulk
[members small]
path = feeds/small.txt
[exclude ours]
path = allow.txt
"""


class Markers(JobTest):
    def age(self, seconds, *names):
        for name in names:
            os.utime(self.dir / name, (time.time() - seconds,) * 2)

    def refuses(self, says):
        self.job("nightly", "--first-release", code=2, says=says)

    def test_a_marker_must_be_there_fresh_and_last(self):
        self.export(0)
        for seconds, says in (60, "was written to after"), (25 * 3600, "hours old"), (-3600, "from the future"):
            self.age(seconds, "done")
            self.refuses(says)
        (self.dir / "done").unlink()
        self.refuses("is missing")

    def test_a_marker_does_not_vouch_for_an_export_that_has_lost_parts(self):
        for marker in "done", "spark/_SUCCESS":
            self.configure(f"EXPORT=spark MARKER={marker}")
            parts = [self.write(f"spark/part-{part}", keys(100, 100 * part)) for part in range(3)]
            self.age(7200, *parts, self.write(marker, ""), "spark")
            self.age(7100, marker)
            (self.dir / parts[1]).unlink()
            self.refuses("spark was written to after")

    def test_a_published_marker_is_waited_out(self):
        self.first_night()
        self.job("nightly", code=2, says="published already")
        self.configure("WAIT_SECONDS=200")
        job = self.start_waiting_night()
        self.export(1)
        self.assertEqual(job.wait(), 0)
        self.assert_node_has(1)

    def test_sparks_checksum_may_follow_its_marker(self):
        self.configure("EXPORT=spark MARKER=spark/_SUCCESS")
        self.age(20, self.write("spark/part-00000", keys(100)))
        self.age(10, self.write("spark/_SUCCESS", ""))
        self.write("spark/._SUCCESS.crc", "crc")
        self.job("nightly", "--first-release")

    def test_a_marker_may_be_renamed_into_place(self):
        self.configure("EXPORT=spark MARKER=spark/_SUCCESS")
        self.age(20, self.write("spark/part-00000", keys(100)))
        self.age(10, self.write("spark/.marker", ""))
        (self.dir / "spark/.marker").rename(self.dir / "spark/_SUCCESS")
        self.job("nightly", "--first-release")


class Feeds(JobTest):
    def test_an_empty_release_directory_must_be_meant(self):
        self.night(0, code=2, says="--first-release")
        self.first_night()
        self.first_night(code=2, says="leave out --first-release")
        shutil.rmtree(self.dir / "rel")
        self.night(1, code=2, says="--first-release")

    def test_one_emptied_or_missing_file_of_an_export(self):
        self.first_night()
        self.write(SMALL, "")
        self.mark()
        self.job("nightly", code=2, says='file "small.txt" went from 920 bytes to 0')
        (self.dir / SMALL).unlink()
        self.mark()
        self.job("nightly", "--accept-change", code=2, says="--accept-shrink")
        self.write(f"{FEEDS}/renamed.txt", SMALL_KEYS)
        self.mark()
        self.job("nightly", says="unchanged")

    def test_an_emptied_allow_list(self):
        self.configure(f"LIST_OPTIONS=(--exclude {self.write('allow.txt', keys(3, 100))})")
        self.first_night()
        self.write("allow.txt", "")
        self.night(1, code=2, says="from 3 keys to 0")
        self.job("nightly", "--accept-shrink", says="accepted")
        self.assert_node_has(1)

    def test_each_source_of_a_set_file(self):
        def night(small, allowed, *options, **expected):
            self.write("set/feeds/small.txt", SMALL_KEYS[:small])
            self.write("set/allow.txt", keys(allowed))
            self.mark()
            self.job("nightly", *options, **expected)

        self.configure(f"EXPORT= BUILD_OPTIONS=() SET_FILE={self.write('set/set.ini', SET_FILE)}")
        self.write("set/feeds/big.txt", big_keys(0))
        night(40, 10, "--first-release")
        night(31, 10, code=2, says='members "small" went from 40 keys to 31')
        night(40, 7, code=2, says='exclude "ours" went from 10 keys to 7')
        night(32, 8)
        self.assert_node_has(0, minus=SMALL_KEYS[32:] + keys(8))

        self.write("set/set.ini", SET_FILE.split("[exclude")[0])
        night(32, 8, code=2, says='exclude "ours" went from 8 keys to 0')
        os.utime(self.dir / "set/feeds/big.txt", (time.time() + 5,) * 2)
        night(32, 8, code=2, says="big.txt was written to after")

    def test_a_release_by_hand_is_not_replaced_without_a_word(self):
        self.first_night()
        self.publish(self.build(big_keys(0) + SMALL_KEYS + ["urgent"], "--bits", 32))
        self.night(1, "--accept-change", code=2, says="jobs/override")
        self.job("override", "block", "urgent", code=2, says="saved but NOT published")
        self.job("nightly", "--take-over")
        self.assert_node_has(1, plus=["urgent"])

    def test_a_format_that_old_nodes_cannot_open(self):
        self.first_night()
        self.configure("BUILD_OPTIONS=(--bits 32 --layout ribbon)")
        self.night(1, code=2, says="--allow-newer-format")
        self.job("nightly", "--allow-newer-format")
        self.night(2, says="as a patch")
        self.assertEqual(self.manifest()["format_version"], 2)
