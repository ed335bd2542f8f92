import json
import os
import pty
import random
import resource
import signal
import subprocess
import time

from crafted import number_with_hash, records, scattered, under_prefix
from harness import XORPACK, CommandTest, keys


class Building(CommandTest):
    def test_summary_report_and_inspect_agree(self):
        self.write("keys.txt", ["", " First "] + keys(70000) + keys(5))
        summary = self.xorpack("build", "keys.txt", "-o", "set.xpkz", "--report", "report.json").stderr
        report, shown = json.loads(self.read("report.json")), self.inspect("set.xpkz")
        for text in ("70,001 (70,006 read, 5 duplicates", "First (as text)", "1 in 256", "bits a key", "peak memory"):
            self.assertIn(text, summary)
        self.assertEqual([report[name] for name in ("status", "keys_read", "duplicates", "failed_shards")], ["ok", 70006, 5, []])
        self.assertEqual([shown[name] for name in ("keys", "shards", "bits", "layout", "key_type")], [70001, 4, 8, "xor", "text"])
        self.assertEqual(report["content_id"], shown["content_id"])
        subprocess.run(["zstd", "-qt", self.dir / "set.xpkz"], check=True)

    def test_same_set_same_bytes(self):
        lines = keys(300000)
        for layout in ("xor", "fuse"):
            want = self.read(self.build(lines, "--layout", layout))
            mixed = lines * 2
            random.Random(1).shuffle(mixed)
            self.write("mixed.txt", mixed)
            for threads, cpu in ((1, "portable"), (3, "avx2"), (16, "avx512")):
                self.xorpack("build", "mixed.txt", "-o", "again", "--layout", layout, "--threads", threads, env={"XORPACK_CPU": cpu})
                self.assertEqual(self.read("again"), want)

    def test_spilling_changes_no_byte_and_keeps_the_cap(self):
        self.write("keys.u64", scattered(6000000))
        for layout, megabytes in (("xor", 32), ("fuse", 96)):
            self.xorpack("build", "keys.u64", "-o", "roomy", "--layout", layout)
            peak = self.peak_memory("build", "keys.u64", "-o", "tight", "--layout", layout, "--memory", f"{megabytes}M", "--threads", 64)
            self.assertLess(peak, megabytes << 20)
            self.assertEqual(self.read("tight"), self.read("roomy"))
        self.assertEqual(self.listing(), ["keys.u64", "peak", "roomy", "tight"])
        self.refused("build", "keys.u64", "-o", "tight", "--layout", "fuse", "--memory", "32M", says="raise --memory", code=4)

    def test_one_key_that_is_half_of_the_input_keeps_the_cap(self):
        self.write("keys.u64", scattered(5000000) + records([7]) * 5000000)
        self.assertLess(self.peak_memory("build", "keys.u64", "-o", "set.xpkz", "--memory", "32M"), 32 << 20)
        self.assertEqual(self.inspect("set.xpkz")["keys"], 5000001)

    def test_an_empty_set_says_no_to_all(self):
        self.assertEqual(self.matches(self.build([]), keys(5000)), 0)
        self.assertEqual(self.inspect("set.xpkz")["false_positive_rate"], 0)

    def test_the_number_zero_is_no_likelier_to_match_than_another(self):
        for first in range(1, 200, 10):
            self.assertEqual(self.matches(self.build(list(range(first, first + 10)), "--keys", "int", "--bits", 32), [0]), 0)

    def test_a_key_whose_hash_is_zero(self):
        zero = number_with_hash(0)
        self.build([zero], "--keys", "int", "--save-hashes", "saved")
        self.assertEqual(self.read("saved")[64:], bytes(8))
        self.assertEqual(self.matches("set.xpkz", [zero]), 1)

    def test_keys_aimed_at_one_prefix_mislead_nothing(self):
        """Prefix 0 is where the count is estimated: too high if they are there, too low if not."""
        for prefix in (0, 0xABC):
            self.build(under_prefix(200000, prefix, 12), name="keys.u64")
            self.xorpack("verify", "set.xpkz", "keys.u64")
            self.assertEqual(self.inspect("set.xpkz")["shards"], 8)

    def test_keys_too_skewed_for_the_cap_fail_with_advice(self):
        self.write("keys.u64", under_prefix(600000, 5, 12))
        self.refused("build", "keys.u64", "-o", "set.xpkz", "--memory", "32M", says="change --seed", code=3)
        self.xorpack("build", "keys.u64", "-o", "set.xpkz", "--memory", "32M", "--seed", 1)

    def test_failed_shards_are_all_reported(self):
        self.write("keys.u64", scattered(1000000))
        result = self.xorpack("build", "keys.u64", "-o", "set.xpkz", "--slots-per-key", "1.0", "--max-attempts", 3, "--report", "report.json", code=3)
        report = json.loads(self.read("report.json"))
        failed = report["failed_shards"]
        self.assertEqual((report["status"], [entry["shard"] for entry in failed]), ("failed", list(range(32))))
        self.assertEqual(sum(entry["keys"] for entry in failed), 1000000)
        self.assertEqual({len(entry["attempts"]) for entry in failed}, {3})
        self.assertIn("seed {seed}, {slots} slots, {unpeeled} keys unsolved".format(**failed[31]["attempts"][2]), result.stderr)
        self.assertIn("raise --slots-per-key", result.stderr)
        self.assertEqual(self.listing(), ["keys.u64", "report.json"])

    def test_fpr_picks_the_fewest_bits(self):
        for rate, bits in ((0.5, 4), (0.01, 7), (0.004, 8), (1 / 256, 9), (1e-6, 20)):
            self.assertEqual(self.inspect(self.build(keys(9000), "--fpr", rate))["bits"], bits)
        self.refused("build", "keys.txt", "-o", "x", "--fpr", "1e-12", says="out of reach")
        self.refused("plan", "--count", "1e12", "--fpr", "1e-8", says="out of reach")

    def test_plan_predicts_sizes(self):
        self.write("keys.u64", scattered(1200000))
        for layout in ("xor", "fuse"):
            for bits in (4, 8, 13, 32):
                options = ("--layout", layout, "--bits", bits)
                self.xorpack("build", "keys.u64", "-o", "set.xpkz", *options)
                real, planned = self.inspect("set.xpkz"), json.loads(self.xorpack("plan", "--count", "1.2e6", "--json", *options).stdout)
                self.assertAlmostEqual(planned["bundle_bytes"] / real["bytes"], 1, delta=0.02)
                self.assertAlmostEqual(planned["edge_memory"] / real["memory"], 1, delta=0.02)
                self.assertLess(real["bytes"] * 8 / 1200000, bits + (0.9 if layout == "xor" else 0.65))

    def test_bad_options_name_themselves(self):
        for option, value in (("--bits", "3"), ("--bits", "8x"), ("--memory", "1M"), ("--threads", "0"), ("--layout", "bloom"),
                              ("--seed", "-1"), ("--column", "0"), ("--delimiter", ",,"), ("--fpr", "nan"), ("--tmp", "nowhere")):
            self.refused("build", self.write("keys.txt", ["a"]), "-o", "x", option, value, says=option)

    def test_every_command_has_help_with_an_example(self):
        overview = self.xorpack("--help").stdout.decode().split("\n\n")[2]
        self.assertGreater(len(overview.splitlines()), 10)
        for name in (line.split()[0] for line in overview.splitlines()):
            self.assertRegex(self.xorpack(name, "--help").stdout.decode(), rf"(?s)Examples?:.*xorpack {name}")

    def test_a_terminal_gets_progress(self):
        ours, theirs = pty.openpty()
        with subprocess.Popen([XORPACK, "build", "-", "-o", "set.xpkz", "--threads", "1"], cwd=self.dir, stdin=subprocess.PIPE, stderr=theirs) as build:
            for _ in range(3):
                build.stdin.write(b"key\n" * 600000)
                time.sleep(0.2)
        self.assertIn(b"reading: ", os.read(ours, 65536))
        os.close(ours)
        os.close(theirs)


class Replacing(CommandTest):
    def test_an_input_is_never_overwritten(self):
        self.write("keys.txt", ["a"])
        os.link(self.dir / "keys.txt", self.dir / "twin")
        for options in (("-o", "twin"), ("-o", "x", "--report", "keys.txt"), ("-o", "x", "--save-hashes", "./keys.txt")):
            self.refused("build", "keys.txt", "--force", *options, says="also an input")
        self.refused("build", "keys.txt", "-o", "x", "--report", "./x", says="two outputs")
        self.assertEqual(self.read("keys.txt"), b"a\n")

    def test_a_foreign_file_needs_force(self):
        self.write("keys.txt", ["a"])
        for options in (("-o", "notes"), ("-o", "x", "--report", "notes"), ("-o", "x", "--save-hashes", "notes")):
            self.write("notes", "precious")
            self.refused("build", "keys.txt", *options, says="--force")
            self.assertEqual(self.read("notes"), b"precious")
            self.xorpack("build", "keys.txt", *options, "--force")
            self.xorpack("build", "keys.txt", *options)

    def test_emptying_a_set_needs_force(self):
        before = self.read(self.build(["a"]))
        self.refused("build", "-", "-o", "set.xpkz", says="is empty")
        self.assertEqual(self.read("set.xpkz"), before)
        self.xorpack("build", "-", "-o", "set.xpkz", "--force")

    def test_a_private_file_stays_private(self):
        (self.dir / self.build(["a"])).chmod(0o600)
        self.assertEqual((self.dir / self.build(["b"])).stat().st_mode & 0o777, 0o600)

    def test_a_full_disk_leaves_the_old_file(self):
        before = self.read(self.build(["a"]))
        self.write("keys.txt", keys(50000))
        self.refused("build", "keys.txt", "-o", "set.xpkz", says="cannot write", code=4,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
        self.assertEqual((self.read("set.xpkz"), self.listing()), (before, ["keys.txt", "set.xpkz"]))

    def test_a_signal_leaves_the_old_file_and_no_other(self):
        before = self.read(self.build(scattered(10), name="keys.u64"))
        self.write("keys.u64", scattered(4000000))
        slow = [XORPACK, "build", "keys.u64", "-o", "set.xpkz", "--slots-per-key", "1", "--max-attempts", "100", "--threads", "1", "-q"]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen(slow, cwd=self.dir) as build:
                while build.poll() is None and not self.has_growing_temporary():
                    time.sleep(0.002)
                build.send_signal(number)
            self.assertEqual((build.returncode, self.read("set.xpkz")), (-number, before))
            if number == signal.SIGKILL:
                self.xorpack("build", "-", "-o", "set.xpkz", "--force", stdin=b"the-next-run-clears-up")
            self.assertEqual(self.listing(), ["keys.u64", "set.xpkz"])

    def has_growing_temporary(self):
        try:
            return any(path.stat().st_size for path in self.dir.glob(".set.xpkz.*"))
        except FileNotFoundError:
            return False
