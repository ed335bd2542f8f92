"""Urgent changes and rollbacks."""
import os
import shutil
import sys
import unittest

from harness import ROOT, keys

sys.path.append(str(ROOT / "tests/release"))
from jobs import BIG, FEEDS, JobTest

MEMBER = "key2000@example.com"


class Overrides(JobTest):
    def listed(self):
        return self.job("override", "list").stdout.splitlines()

    def test_they_need_no_export_and_last_until_they_are_cleared(self):
        odd = ["-x", "$(touch made)", "a,b;c"]
        self.with_metrics()
        self.first_night()
        self.night(1)
        shutil.rmtree(self.dir / FEEDS)
        self.job("nightly", code=2)
        self.job("override", "block", *odd, says="as a patch")
        self.job("override", "allow", MEMBER)
        metrics = self.metrics()
        self.assertEqual((metrics["overrides"], metrics["exit_code"], metrics["generation"]), (4, 2, self.manifest()["generation"]))
        self.assertEqual(self.listed(), [f"allow {MEMBER}", *sorted(f"block {key}" for key in odd)])

        self.configure("MAX_PATCH_PERCENT=0")
        self.night(2, says="as a full bundle")
        self.assert_node_has(2, plus=odd[:1], minus=[MEMBER])
        self.xorpack("query", "node/current.xpk", "-k", odd[1])
        self.job("override", "clear", MEMBER, *odd, says="as a patch")
        self.assert_node_has(2, minus=odd[:1])
        self.job("override", "clear", "never", code=1, says="no override for 'never'")

    def test_one_does_not_wait_for_a_night_that_waits(self):
        self.first_night()
        self.configure("WAIT_SECONDS=200")
        night = self.start_waiting_night()
        self.job("override", "block", "urgent")
        self.export(1)
        self.assertEqual(night.wait(), 0)
        self.assert_node_has(1, plus=["urgent"])

    def test_a_block_displaces_its_key_from_the_allow_list_in_any_spelling(self):
        self.write("allow.txt", [MEMBER.upper(), "key7@example.com"])
        self.configure("BUILD_OPTIONS=(--bits 32 --keys nocase) LIST_OPTIONS=(--exclude allow.txt)")
        self.first_night()
        self.job("override", "allow", MEMBER.title())
        self.job("override", "block", MEMBER)
        self.assertEqual(self.listed(), [f"block {MEMBER}"])
        self.night(1)
        self.assert_node_has(1, minus=["key7@example.com"])
        self.job("override", "clear", MEMBER.upper())
        self.assert_node_has(1, minus=[MEMBER, "key7@example.com"])

    def test_one_that_cannot_hold_is_refused_by_name(self):
        def night(allowed, *options, **expected):
            self.write("allow.txt", allowed)
            self.write(BIG, [f"host{number}.test" for number in range(100)])
            self.mark()
            self.job("nightly", *options, **expected)

        self.configure("BUILD_OPTIONS=(--bits 32 --keys domain) LIST_OPTIONS=(--exclude allow.txt)")
        night(["*.ours.test", "one.test", "hole.bad.test"], "--first-release")
        before = self.snapshot()
        for key, says in ("a.ours.test", "block 'a.ours.test' would not hold"), ("no name", "'no name' is not"), ("#x", "#x"), ("a\nb", "one line"):
            self.job("override", "block", key, code=2, says=says)
        self.assertEqual((self.snapshot(), self.listed()), (before, []))

        self.job("override", "block", "*.bad.test", "ONE.test.", "b\u00fccher.test")
        self.sync()
        blocked = {"a.b.bad.test", "one.test", "xn--bcher-kva.test"}
        self.assertEqual(self.matching([*blocked, "hole.bad.test", "a.ours.test"]), blocked)
        night(["*.ours.test", "*.one.test", "hole.bad.test"], code=2, says="block 'ONE.test.' would not hold")

    def test_ranges_and_addresses_in_any_spelling(self):
        self.configure(f"BUILD_OPTIONS=(--bits 32 --keys ip) LIST_OPTIONS=(--exclude {self.write('allow.txt', ['10.9.0.0/16', '10.0.0.7'])})")
        self.write(BIG, ["10.0.0.0/8"])
        self.mark()
        self.job("nightly", "--first-release")
        self.job("override", "block", "192.0.2.0/24", "::ffff:10.0.0.7")
        self.job("override", "allow", "10.1.0.0-10.1.0.9")
        self.job("override", "block", "10.9.1.0/24", code=2, says="block '10.9.1.0/24' would not hold")
        asked = ["192.0.2.200", "10.0.0.7", "10.1.0.10", "10.1.0.9", "10.9.1.1"]
        self.sync()
        self.assertEqual(self.matching(asked), set(asked[:3]))
        self.job("override", "clear", "192.0.2.0/24", "10.0.0.7", "10.1.0.0-10.1.0.9")
        self.sync()
        self.assertEqual(self.matching(asked), set(asked[2:4]))

    def test_a_set_that_is_exact_on_a_universe(self):
        self.write("universe.txt", keys(20000))
        self.configure("BUILD_OPTIONS=(--bits auto --layout ribbon) LIST_OPTIONS=(--universe universe.txt)")
        self.first_night()
        self.job("override", "block", "key4400@example.com")
        self.job("override", "allow", MEMBER)
        self.night(1)
        self.assert_node_has(1, plus=["key4400@example.com"], minus=[MEMBER])

    def test_a_gate_of_publish_leaves_the_list_as_it_was(self):
        self.configure(f"PUBLISH_OPTIONS=(--must-match {self.write('canaries', [MEMBER])})")
        self.first_night()
        self.job("override", "allow", MEMBER, code=2, says="must-match")
        self.assertEqual(self.listed(), [])

    @unittest.skipIf(os.geteuid(), "only root can make the mistake")
    def test_root_does_not_leave_its_files_in_anothers_state(self):
        self.first_night()
        shutil.chown(self.dir / "the state", "nobody")
        self.job("override", "block", "urgent", code=2, says="run this as nobody")

    def test_a_lost_list_is_noticed(self):
        self.first_night()
        self.job("override", "block", "urgent")
        (self.dir / "the state/overrides").unlink()
        self.night(1, code=2, says="overrides gate")


class Rollbacks(JobTest):
    def setUp(self):
        super().setUp()
        self.with_metrics()
        self.first_night()
        self.night(1)

    def test_it_keeps_the_overrides_and_holds_until_it_is_resumed(self):
        self.night(1, says="unchanged")
        self.job("override", "block", "urgent")
        self.rollback(code=2)
        self.job("nightly", "--rollback")
        self.assert_node_has(0, plus=["urgent"])
        self.job("nightly", "--rollback", code=2, says="no night before")

        self.sign({**self.manifest(), "time": 1000})
        self.night(2, "--accept-change", code=2, says="held by a rollback")
        self.assertEqual((self.metrics()["held"], self.metrics()["exit_code"]), (1, 2))
        self.sync("--max-age", "1h")
        self.job("override", "allow", MEMBER)
        self.assert_node_has(0, plus=["urgent"], minus=[MEMBER])

        self.job("nightly", "--resume")
        self.assertEqual(self.metrics()["held"], 0)
        self.job("nightly")
        self.assert_node_has(2, plus=["urgent"], minus=[MEMBER])

    def test_a_plain_rollback_holds_too(self):
        self.rollback()
        self.night(2, code=2, says="held by a rollback")
        self.assert_node_has(0)
        self.job("nightly", "--resume")
        self.job("nightly")
        self.assert_node_has(2)

    def test_the_export_that_was_rolled_back_is_not_read_again(self):
        self.job("nightly", "--rollback")
        self.job("nightly", "--resume")
        self.job("nightly", code=2, says="published already")
