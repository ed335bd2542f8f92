import gzip
import json
import os
import subprocess

from crafted import scattered, under_prefix
from harness import XORPACK, CommandTest, keys


class Cluster(CommandTest):
    def plan(self, tasks, *arguments):
        self.tasks = tasks
        self.xorpack("plan", *arguments, "--work", "work", "--tasks", tasks, "--force")

    def step(self, name):
        return "".join(self.xorpack(name, "--work", "work", "--task", task).stderr for task in range(self.tasks))

    def assert_same_as_build(self, tasks, *arguments):
        self.plan(tasks, *arguments)
        self.step("partition")
        self.step("shard")
        self.assert_merges_as_build(*arguments)

    def assert_merges_as_build(self, *arguments):
        reports = [json.loads(self.xorpack(*command, "--force", "--report", "-").stdout)
                   for command in (("merge", "--work", "work", "-o", "merged"), ("build", *arguments, "-o", "built"))]
        self.assertEqual(self.read("merged"), self.read("built"))
        for name in ("keys_read", "duplicates", "excluded", "retries"):
            self.assertEqual(reports[0][name], reports[1][name])

    def test_any_number_of_tasks_gives_the_bytes_of_build(self):
        self.write("keys.u64", scattered(2500000))
        for layout in ("xor", "fuse"):
            for tasks in (1, 3, 16):
                self.assert_same_as_build(tasks, "keys.u64", "--layout", layout)

    def test_more_tasks_than_keys(self):
        for lines in ([], ["a", "b", "a"]):
            self.assert_same_as_build(7, self.write("keys.txt", lines))

    def test_mixed_files_and_lists(self):
        self.write("in/a.txt", keys(500000))
        self.write("in/b.gz", gzip.compress("\n".join(keys(50000, 480000)).encode()))
        self.write("in/c.csv", ['"two\nlines"'] * 9000)
        self.write("in/empty", "")
        self.assert_same_as_build(3, "in", "--exclude", self.write("allow", keys(900, 529500)), "--universe", self.write("all", keys(99999, 500000)), "--fpr", 0.001)

    def test_keys_that_mislead_the_estimate(self):
        for prefix in (0, 9):
            self.assert_same_as_build(3, self.write("keys.u64", under_prefix(100000, prefix, 6)))

    def test_under_gnu_parallel_with_every_task_twice(self):
        self.plan(4, self.write("keys.txt", keys(600000)))
        for name in ("partition", "shard"):
            subprocess.run(["parallel", "-j4", "--halt", "now,fail=1", "-q", XORPACK, name, "--work", "work", "-q", "--task", "{}", ":::", *"00112233"],
                           cwd=self.dir, check=True, env={**os.environ, "HOME": str(self.dir)})
        self.assert_merges_as_build("keys.txt")
        self.assertEqual(len(self.listing("work")), 9)

    def test_bad_pieces_name_their_task_and_a_rerun_mends_them(self):
        self.assert_same_as_build(2, self.write("keys.txt", keys(600000)))
        self.assertEqual((self.step("partition") + self.step("shard")).count("already done"), 4)
        for name, next_step in (("partition", ("shard", "--task", 0)), ("shard", ("merge", "-o", "x"))):
            path = f"work/{name}-0001"
            whole = self.read(path)
            flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
            for content, fault in ((None, "missing"), (whole[:-1], "damaged"), (flipped, "damaged"), (self.read(f"work/{name}-0000"), "another plan or task")):
                self.write(path, content) if content else (self.dir / path).unlink()
                if name == "partition":
                    (self.dir / "work/shard-0000").unlink()
                self.refused(*next_step, "--work", "work", says=f"{fault}; rerun 'xorpack {name} --task 1'")
                self.assertEqual((self.step("partition") + self.step("shard")).count("already done"), 2 if name == "partition" else 3)
        self.assert_merges_as_build("keys.txt")

    def test_changed_inputs_are_refused(self):
        self.write("in/a", keys(10))
        self.assert_same_as_build(2, "in")
        self.xorpack("plan", "in", "--work", "work", "--tasks", 2)
        self.write("in/late", ["b"])
        self.refused("merge", "--work", "work", "-o", "x", says="changed since the plan")
        (self.dir / "in/late").unlink()
        self.write("in/a", keys(11))
        self.refused("partition", "--work", "work", "--task", 1, says="changed since the plan")
        self.refused("plan", "in", "--work", "work", "--tasks", 2, says="--force")
        self.refused("plan", "-", "--work", "other", "--tasks", 2, says="not a regular file")

    def test_tasks_must_agree_on_the_digest_length(self):
        self.plan(2, self.write("keys.txt", ["aaaa"] * 3 + ["bb"] * 5), "--keys", "hex")
        self.step("partition")
        self.refused("shard", "--work", "work", "--task", 0, says="task 1 read keys of 2 hex digits")

    def test_merge_gathers_every_failed_shard(self):
        self.plan(3, self.write("keys.u64", scattered(1000000)), "--slots-per-key", 1, "--max-attempts", 2, "--report", "report.json")
        self.step("partition")
        self.step("shard")
        self.xorpack("merge", "--work", "work", "-o", "merged", code=3)
        self.assertEqual([entry["shard"] for entry in json.loads(self.read("report.json"))["failed_shards"]], list(range(32)))
        self.assertNotIn("merged", self.listing())
