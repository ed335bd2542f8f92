"""The Redis module follows its files."""
import os
import shutil
from pathlib import Path

from harness import SANITIZED, keys
from redis_server import MODULE, RedisTest, encode, wait_until


class Reload(RedisTest):
    def replace(self, source):
        shutil.copy(self.dir / source, self.dir / "next")
        os.replace(self.dir / "next", self.dir / "live")

    def holdings(self):
        """Mappings of the test's files, descriptors, threads, and resident bytes."""
        process = Path(f"/proc/{self.server.process.pid}")
        return ((process / "maps").read_text().count(f"{self.dir}/live"), len(os.listdir(process / "fd")),
                len(os.listdir(process / "task")), int((process / "statm").read_text().split()[1]) * 4096)

    def test_200_reloads_under_pipelined_load(self):
        """Every reply is wholly that of one version. Bundles and images take turns."""
        versions = [self.build(keys(50000, first), "--bits", 32, output=f"{first}.xpkz") for first in (0, 25000)]
        self.xorpack("unpack", versions[0], "-o", "0.xpk")
        versions[0] = "0.xpk"
        asked = keys(10, 0) + keys(10, 30000) + keys(10, 60000) + keys(10, 90000)
        answers = [[1] * 20 + [0] * 20, [0] * 10 + [1] * 20 + [0] * 10]
        self.replace(versions[0])
        redis = self.serve("s=live")
        load, pipeline = self.server.connect(), encode("XP.MEXISTS", "s", *asked) * 20

        def reloaded_under_load(count):
            load.socket.sendall(pipeline)
            for _ in range(20):
                self.assertIn(load.read(), answers)
            return redis.info("s")["reloads"] >= count

        held = []
        for count in range(1, 201):
            self.replace(versions[count % 2])
            wait_until(lambda: reloaded_under_load(count), "a reload")
            wait_until(lambda: redis("XP.MEXISTS", "s", *asked) == answers[count % 2], "the new answers")
            if count in (20, 200):
                wait_until(lambda: self.holdings()[0] == 1, "the old versions to be freed")
                held.append(self.holdings())
        self.assertEqual(held[0][:3], held[1][:3])
        if not SANITIZED:  # its allocator holds freed memory back
            self.assertLess(held[1][3] - held[0][3], 4 << 20, "leaked bundles would take 22 MB")

    def test_a_bad_file_leaves_the_old_one_serving(self):
        self.replace(self.build(["ant"], "--bits", 32))
        redis = self.serve("s=live")
        self.replace(self.write("cut", self.read("set.xpkz")[:-5]))
        error = wait_until(lambda: redis.info("s")["error"], "a refusal")
        self.assertIn(f"{self.dir}/live", error)
        (self.dir / "live").unlink()
        wait_until(lambda: "No such file" in redis.info("s")["error"], "another refusal")
        self.assertEqual(redis("XP.MEXISTS", "s", "ant", "bee"), [1, 0])
        self.assertEqual(self.server.logged().count(f"s keeps its old version: {error}"), 1)
        self.replace(self.build(["bee"], "--bits", 32))
        wait_until(lambda: redis.info("s")["error"] is None, "a reload")
        self.assertEqual(redis("XP.MEXISTS", "s", "ant", "bee"), [0, 1])

    def test_it_follows_sync(self):
        self.xorpack("keypair", "--secret-key", "release.key", "--public-key", "release.pub")

        def release(members):
            self.xorpack("publish", self.build(members, "--bits", 32), "--to", "mirror", "--secret-key", "release.key", "--name", "s")
            self.xorpack("sync", "mirror", "--into", "node", "--public-key", "release.pub", "--name", "s")

        release(keys(100))
        redis = self.serve("s=node/current.xpk")
        release(keys(100, 1))
        wait_until(lambda: redis("XP.MEXISTS", "s", keys(1)[0], keys(1, 100)[0]) == [0, 1], "the new release")

    def test_a_copied_image_survives_its_file_being_emptied(self):
        self.xorpack("unpack", self.build(["ant"], "--bits", 32), "-o", "live")
        redis = self.serve("--copy", "s=live")
        os.truncate(self.dir / "live", 0)
        self.assertEqual(redis("XP.MEXISTS", "s", "ant", "bee"), [1, 0])

    def test_unloading_lets_go_of_everything(self):
        self.xorpack("unpack", self.build(["ant"], "--bits", 32), "-o", "live")
        redis = self.serve("s=live", settings=["enable-module-command yes"])
        redis("XP.ADD", "s", "bee")
        mappings, _, threads, _ = self.holdings()
        self.assertEqual(redis("MODULE", "UNLOAD", "xorpack"), "OK")
        wait_until(lambda: self.holdings()[:3:2] == (mappings - 1, threads - 1), "the file and thread to go")
        self.assertEqual(redis("MODULE", "LOAD", MODULE, f"s={self.dir}/live"), "OK")
        self.assertEqual(redis("XP.MEXISTS", "s", "ant", "bee", "cat"), [1, 1, 0])
