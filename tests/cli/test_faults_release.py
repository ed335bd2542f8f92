from faults import FaultTest
from harness import keys


class Faults(FaultTest):
    def setUp(self):
        super().setUp()
        self.xorpack("keypair", "--secret-key", "secret", "--public-key", "public")
        self.build(keys(3000))
        self.xorpack("patch", "set.xpkz", "--old", "keys.txt", "--new", self.write("new", keys(3000, 5)), "-o", "patch")

    def test_publish(self):
        """What counts is what a new node would serve, since every release has its own time."""
        def served():
            self.xorpack("sync", "out", "--into", node := f"node-{len(self.listing())}", "--public-key", "public")
            return {"image": self.read(f"{node}/current.xpk")}

        self.xorpack("publish", "set.xpkz", "--to", "out", "--secret-key", "secret")
        self.sweep("publish", "set.xpkz", "patch", "--to", "out", "--secret-key", "secret", outcome=served)

    def test_sync(self):
        sync = ("sync", "site", "--into", "out", "--public-key", "public", "--retries", 0)
        self.xorpack("publish", "set.xpkz", "--to", "site", "--secret-key", "secret")
        self.xorpack(*sync)
        self.xorpack("publish", "set.xpkz", "patch", "--to", "site", "--secret-key", "secret")
        self.sweep(*sync, outcome=lambda: {"image": self.read("out/current.xpk")})
