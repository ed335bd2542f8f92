import gzip

from crafted import scattered
from faults import FaultTest
from harness import keys


class Faults(FaultTest):
    def test_build(self):
        self.build(["old"], "--save-hashes", "out/saved", output="out/set")
        self.write("in/a.txt", keys(3000))
        self.write("in/b.csv.gz", gzip.compress(b"x\ny\n"))
        self.sweep("build", "in", "-o", "out/set", "--save-hashes", "out/saved", "--exclude", self.write("allow", keys(2)), "--threads", 2)

    def test_patch_and_unpack(self):
        self.build(keys(3000))
        self.sweep("patch", "set.xpkz", "--old", "keys.txt", "--new", self.write("new", keys(3000, 5)), "-o", "out/patch", "--threads", 1)
        self.xorpack("unpack", "set.xpkz", "-o", "out/image")
        self.sweep("unpack", "set.xpkz", "out/patch", "-o", "out/image")

    def test_a_full_or_damaged_spill_file_is_caught(self):
        self.write("keys.u64", scattered(2000000))
        command = ("build", "keys.u64", "-o", "out/set", "--memory", "32M")
        for call, nth, message in (("spill", 1, "is damaged"), ("spill", 2, "is damaged"), ("write", 1, "cannot write a spill file")):
            result, _ = self.inject(command, call, nth=nth)
            self.assertEqual((result.returncode, self.files()), (4, {}))
            self.assertIn(message, result.stderr)
        for call in ("read", "write"):
            self.assertEqual(self.inject(command, call, "short", 2 if call == "write" else 200)[0].returncode, 0)
            self.xorpack("verify", "out/set", "keys.u64")

    def test_a_damaged_table_is_caught(self):
        self.write("keys.u64", scattered(1000000))
        for nth in (1, 4):
            result, _ = self.inject(("build", "keys.u64", "-o", "out/set"), "table", nth=nth)
            self.assertEqual((result.returncode, self.files()), (4, {}))
            self.assertIn("failed the check of its keys", result.stderr)
