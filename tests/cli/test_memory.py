"""The memory cap: kept, enough for ordinary keys, and advised rightly."""
import os
import random
import re
import subprocess

from crafted import scattered, under_prefix
from harness import SANITIZED, CommandTest, keys

LEAST = {"xor": 32, "fuse": 128, "ribbon": 32}
THOROUGH = bool(os.environ.get("XORPACK_THOROUGH"))


class Memory(CommandTest):
    def within(self, megabytes, *arguments):
        self.assertLess(self.peak_memory(*arguments, "--memory", f"{megabytes}M"), megabytes << 20, arguments)

    def in_tasks(self, megabytes, tasks, threads, *arguments):
        self.xorpack("plan", *arguments, "--work", "work", "--tasks", tasks, "--threads", threads, "--force")
        for step in ("partition", "shard"):
            for task in range(tasks):
                self.within(megabytes, step, "--work", "work", "--task", task)
        self.within(megabytes, "merge", "--work", "work", "-o", "tight", "--force")

    def follow_advice(self, megabytes, *arguments):
        said = self.xorpack(*arguments, "--memory", f"{megabytes}M", code=4).stderr
        self.within(int(re.search(r"raise --memory to (\d+)M", said)[1]), *arguments)

    def test_a_seeded_sweep_keeps_the_cap_and_the_bytes(self):
        rng = random.Random(14)
        for number in range(200 if THOROUGH else 3 if SANITIZED else 12):
            layout = list(LEAST)[number % 3]
            count = rng.choice([0, 900, 262000, 1040000, 2090000, 4190000] + [12000000] * THOROUGH)
            members = scattered(count, number)
            self.write("keys.u64", members + members[:8 * rng.choice([0, count // 2])] + members[:8] * rng.choice([0, count]))
            options = ["keys.u64", "--layout", layout, "--bits", rng.choice([4, 8, 13, 32])]
            if rng.random() < 0.5:
                options += ["--exclude", self.write("allow.u64", members[:80] + scattered(rng.choice([1, 1500000]), -1))]
            if rng.random() < 0.4:
                options += ["--universe", self.write("all.u64", scattered(rng.choice([1000, 3500000]), -2))]
            megabytes, threads = LEAST[layout] + rng.choice([0, 0, 7, 32]), rng.choice([1, 2, 5, 64])
            with self.subTest(count=count, options=options, megabytes=megabytes, threads=threads):
                self.xorpack("build", *options, "-o", "roomy", "--force")
                if tasks := rng.choice([0, 0, 3]):
                    self.in_tasks(megabytes, tasks, threads, *options)
                else:
                    self.within(megabytes, "build", *options, "-o", "tight", "--force", "--threads", threads, "--save-hashes", "saved")
                    self.within(megabytes, "patch", "tight", "--old", "saved", "--new", "keys.u64", *options[5:], "-o", "patch", "--force")
                self.assertTrue(self.read("tight") == self.read("roomy"))

    def test_a_short_list_beside_many_keys(self):
        members = scattered(3000000 if SANITIZED else 12000000)
        self.within(32, "build", self.write("keys.u64", members), "--exclude", self.write("allow.u64", members[:80]), "-o", "set.xpkz")
        self.assertEqual(self.inspect("set.xpkz")["keys"], len(members) // 8 - 10)

    def test_a_universe_that_fits_in_memory_makes_way_for_a_shard(self):
        self.within(128, "build", self.write("keys.u64", scattered(2000000)), "--universe", self.write("all.u64", scattered(3500000, 2)),
                    "--layout", "fuse", "-o", "set.xpkz")

    def test_tasks_with_a_list_each_size_their_own_range(self):
        members = scattered(4500000 if SANITIZED else 10000000)
        self.in_tasks(128, 4, 2, self.write("keys.u64", members), "--exclude", self.write("allow.u64", members[:80]), "--layout", "fuse")
        self.xorpack("verify", "tight", "keys.u64", "--exclude", "allow.u64")

    def test_a_long_list_of_text_is_compared_in_parts(self):
        self.within(32, "build", self.write("keys", keys(400000)), "--exclude", self.write("allow", keys(400000, 100000)), "-o", "set.xpkz")
        self.assertEqual(self.inspect("set.xpkz")["keys"], 100000)

    def test_chosen_keys_fail_within_the_cap(self):
        self.write("keys.u64", under_prefix(1500000, 5, 12))
        self.assertLess(self.peak_memory("build", "keys.u64", "-o", "set.xpkz", "--memory", "64M", code=3), 64 << 20)

    def test_the_cap_advised_for_a_large_shard_works(self):
        self.write("keys.u64", scattered(2090000))
        self.follow_advice(32, "build", "keys.u64", "-o", "set.xpkz", "--layout", "fuse", "--bits", 32, "--save-hashes", "saved")
        self.follow_advice(32, "patch", "set.xpkz", "--old", "saved", "--new", "saved", "-o", "patch")

    def test_the_cap_advised_for_a_long_window_works_on_any_threads(self):
        packed = subprocess.run(["zstd", "-q", "--long=27"], input="\n".join(keys(9000)).encode(), stdout=subprocess.PIPE, check=True).stdout
        for name in "abc":
            self.write(f"in/{name}.zst", packed)
        for threads in (2, 32):
            self.follow_advice(64, "build", "in", "-o", "set.xpkz", "--threads", threads)
            self.within(512, "build", "in", "-o", "set.xpkz", "--threads", threads)

    def test_the_cap_advised_for_a_long_allow_list_works(self):
        names = [f"*.host{number}.example" for number in range(200000)]
        self.follow_advice(32, "build", self.write("keys", ["*.example"]), "--keys", "domain", "--exclude", self.write("allow", names), "-o", "set.xpkz")

    def test_peak_memory_is_not_the_parents(self):
        ballast = bytearray(b"x") * (200 << 20)
        report = self.report("build", self.write("keys", ["a"]), "-o", "set.xpkz")
        self.assertLess(report["peak_memory"], len(ballast) // 2)
