"""SIGKILL before each call that changes the disk."""
import itertools
import shutil
import signal
import sys

from faults import fault_environment
from harness import ROOT

sys.path.append(str(ROOT / "tests/release"))
from releases import ReleaseTest


class Killed(ReleaseTest):
    def setUp(self):
        super().setUp()
        for night in 0, 1:
            self.publish(self.bundle(night), "--keep", 2)
            self.old = self.sync()["content_id"]
        self.bundle(2)
        self.files = self.patch(2, 3)
        self.xorpack("unpack", *self.files, "-o", "new.xpk")
        self.new = self.inspect("new.xpk")["content_id"]

    def each_kill(self, command):
        """Yields after each kill, having started from the same release and node."""
        for name in "rel", "node":
            shutil.copytree(self.dir / name, self.dir / f"{name}.before")
        for call in itertools.count(1):
            for name in "rel", "node":
                shutil.rmtree(self.dir / name)
                shutil.copytree(self.dir / f"{name}.before", self.dir / name)
            code = self.xorpack(*command, env=fault_environment("change", "error", call), code=None).returncode
            if code == 0:
                return self.assertGreater(call, 12)
            self.assertEqual(code, -signal.SIGKILL)
            yield

    def assert_no_strays(self, name):
        self.assertEqual([file for file in self.listing(name) if file[0] == "." or file.endswith(".part")], [".lock"])

    def test_publish(self):
        command, seen = ["publish", *self.files, "--to", "rel", "--secret-key", "a.key", "--keep", 2], set()
        for _ in self.each_kill(command):
            seen.add(self.sync()["content_id"])
            self.xorpack(*command)
            self.assertEqual(self.sync()["content_id"], self.new)
            self.assert_no_strays("rel")
        self.assertEqual(seen, {self.old, self.new})

    def check_sync(self, source):
        self.publish(*self.files)
        seen = set()
        for _ in self.each_kill(["sync", source, "--into", "node", "--public-key", "a.pub"]):
            seen.add(self.served())
            self.sync(source=source)
            self.assertEqual(self.read("node/current.xpk"), self.read("new.xpk"))
            self.assert_no_strays("node")
        self.assertEqual(seen, {self.old, self.new})

    def test_sync_from_a_directory(self):
        self.check_sync("rel")

    def test_sync_over_http(self):
        self.check_sync(self.start_nginx())
