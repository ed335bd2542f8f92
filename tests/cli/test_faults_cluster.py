from faults import FaultTest
from harness import keys


class Faults(FaultTest):
    def test_every_step(self):
        """Few keys, so that few buckets are read."""
        self.sweep("plan", self.write("keys.txt", keys(12)), "--work", "out", "--tasks", 2)
        for step in ("partition", "shard"):
            self.xorpack(step, "--work", "out", "--task", 0)
            self.sweep(step, "--work", "out", "--task", 1, "--threads", 1)
        self.sweep("merge", "--work", "out", "-o", "out/merged")
        self.assertEqual(self.read("out/merged"), self.read(self.build(keys(12))))
