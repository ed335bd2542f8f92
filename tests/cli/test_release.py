"""keypair, publish, rollback, and sync from a directory."""
import fcntl
import hashlib
import shlex
import shutil
import subprocess
import sys

from harness import ROOT, XORPACK, keys

sys.path.append(str(ROOT / "tests/release"))
from releases import COUNT, ReleaseTest


class Keys(ReleaseTest):
    def test_secret_key_is_private_and_nothing_is_overwritten(self):
        self.assertEqual((self.dir / "a.key").stat().st_mode & 0o777, 0o600)
        before = self.snapshot(".")
        for secret, public, says in [("a.key", "b.pub", "never overwritten"), ("b.key", "a.pub", "never overwritten"),
                                     ("b", "./b", "two outputs"), ("b.key", "no/b.pub", "no/b.pub")]:
            self.refused("keypair", "--secret-key", secret, "--public-key", public, says=says)
            self.assertEqual(self.snapshot("."), before)

    def test_minisign_and_xorpack_take_each_others_keys_and_signatures(self):
        self.tool("minisign", "-G", "-W", "-s", "m.key", "-p", "m.pub")
        for key in "am":
            self.publish(self.bundle(0), "--public-key", "a.pub", key=key)
            self.tool("minisign", "-V", "-H", "-p", f"{key}.pub", "-x", "rel/release.minisig", "-m", self.manifest_name())
        self.sign(self.manifest())
        self.assertTrue(self.sync()["changed"])

    def test_wrong_and_damaged_key_files(self):
        bundle = self.bundle(0)
        self.refused("publish", bundle, "--to", "rel", "--secret-key", "a.pub", says="not a secret key")
        self.refused("sync", "rel", "--into", "node", "--public-key", "a.key", says="not a public key")
        self.flip_base64("a.key", 1, 70)
        self.assertIn("damaged", self.publish(bundle, code=2).stderr)

    def test_rotation_needs_the_old_key_to_vouch_for_the_history(self):
        self.keypair("b")
        self.publish(self.bundle(0))
        self.sync()
        before = self.snapshot()
        for refused in self.publish(self.bundle(1), key="b", code=2), self.rollback(key="b", code=2):
            self.assertIn("no --public-key holds", refused.stderr)
        self.assertEqual(self.snapshot(), before)
        self.publish("1.xpkz", "--public-key", "a.pub", key="b")
        self.assertEqual(len(self.manifest()["earlier"]), 1)
        self.sync_fails(says="no --public-key holds")
        self.sync("--public-key", "b.pub")
        self.assert_serves(1)


class Publish(ReleaseTest):
    def test_files_are_named_by_digest_and_only_the_signature_is_replaced(self):
        self.publish(self.bundle(0), "--name", "keys")
        inodes = lambda: {path.name: path.stat().st_ino for path in (self.dir / "rel").iterdir()}
        before = inodes()
        self.publish(*self.patch(0, 1))
        self.assertEqual([name for name in before if inodes()[name] != before[name]], ["release.minisig"])
        for name, content in self.snapshot().items():
            if name not in (".lock", "release.minisig"):
                self.assertEqual(name.split(".")[0], hashlib.blake2b(content, digest_size=32).hexdigest())
        self.assertEqual((self.manifest()["name"], self.manifest()["keys"]), ("keys", COUNT))

    def test_unchanged_content_renews_the_time_and_moves_no_data(self):
        self.publish(self.bundle(0))
        self.sign({**self.manifest(), "time": 1000})
        old = self.sync()
        self.sync_fails("--max-age", "36h", says="--max-age")
        self.publish("0.xpkz")
        new = self.sync("--max-age", "36h")
        self.assertEqual((new["generation"], new["changed"]), (old["generation"], False))
        self.assertLess(new["bytes"], 1000)

    def test_generations_rise_when_the_directory_is_lost_or_the_clock_is_behind(self):
        for night in range(3):
            self.publish(self.bundle(night))
        before = self.sync()["generation"]
        shutil.rmtree(self.dir / "rel")
        self.publish("0.xpkz")
        self.assertGreater(self.sync()["generation"], before)
        self.sign({**self.manifest(), "generation": 2**50})
        self.publish("1.xpkz")
        self.assertEqual(self.manifest()["generation"], 2**50 + 1)

    def test_pruning_spares_a_base_in_use_and_other_peoples_files(self):
        self.write("rel/index.html", "mine")
        self.publish(self.bundle(0))
        for night in range(1, 5):
            self.publish(*self.patch(0, night), "--keep", 2)
        self.assertEqual(sorted(name.split(".")[1] for name in self.listing("rel")),
                         ["html", "json", "json", "lock", "minisig", "patch", "patch", "xpkz"])

    def test_a_second_publisher_waits(self):
        self.publish(self.bundle(0))
        before = self.snapshot()
        with open(self.dir / "rel/.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with subprocess.Popen([XORPACK, "publish", self.bundle(1), "--to", "rel", "--secret-key", "a.key"],
                                  cwd=self.dir, stderr=subprocess.PIPE) as second:
                said, during = second.stderr.readline(), self.snapshot()
                lock.close()
                second.communicate()
        self.assertIn(b"waiting", said)
        self.assertEqual((during, second.returncode, len(self.manifest()["earlier"])), (before, 0, 1))

    def test_what_is_not_a_sound_bundle_is_not_signed(self):
        self.publish(self.bundle(0))
        before = self.snapshot()
        self.patch(0, 1)
        self.xorpack("unpack", "0.xpkz", "-o", "image")
        self.flip(self.bundle(3))
        for arguments, says in [(["image"], "is an image"), (["1.patch"], "patch"), (["3.xpkz"], "damaged"),
                                ([self.bundle(2), "1.patch"], "another base"), (["0.txt"], "not an xorpack"),
                                (["2.xpkz", "--name", "other"], "holds the set 'default'"),
                                (["2.xpkz", "--name", 'a"b'], "--name takes")]:
            self.assertIn(says, self.publish(*arguments, code=2).stderr)
            self.assertEqual(self.snapshot(), before)

    def test_the_examples_of_patch_keep_what_changed_since_the_base(self):
        self.build(keys(1000), "--save-hashes", "base.hashes", output="base.xpkz")
        self.write("tonight.txt", keys(1000, 20))
        self.write("urgent.txt", ["urgent"])
        examples = self.xorpack("patch", "--help").stdout.decode().split("Examples:")[1]
        self.tool("bash", "-ec", examples.replace("xorpack", shlex.quote(str(XORPACK))))
        self.publish("base.xpkz", "urgent.patch")
        self.sync()
        self.assertEqual(self.matches("node/current.xpk", [*keys(1000, 20), "urgent"]), 1001)

    def test_publishing_again_repairs_a_damaged_file(self):
        self.publish(self.bundle(0))
        self.flip("rel/" + self.manifest()["bundle"]["file"])
        self.publish("0.xpkz")
        self.sync()
        self.assert_serves(0)


class Gates(ReleaseTest):
    def setUp(self):
        super().setUp()
        self.publish(self.bundle(0, 1000))

    def gate(self, *arguments, says, override=None):
        before = self.snapshot()
        message = self.publish(*arguments, code=2).stderr
        self.assertEqual(self.snapshot(), before)
        for words in says + [override or ""]:
            self.assertIn(words, message)
        if override:
            self.publish(*arguments, *override.split())

    def test_shrinking_and_growing_to_the_limit_and_past_it(self):
        self.gate(self.bundle(0, 949), says=["shrink gate", "1,000", "949"], override="--max-shrink 6")
        self.gate(self.bundle(0, 1899), says=["growth gate", "949", "1,899"], override="--max-growth 101")
        for count in 2000, 1900, 3800:
            self.publish(self.bundle(0, count))

    def test_empty(self):
        self.gate(self.bundle(0, 0), says=["empty gate", "0 keys"], override="--allow-empty")

    def test_key_rule(self):
        self.gate(self.build(keys(1000), "--keys", "nocase"), says=["key rule gate", "text", "nocase"],
                  override="--allow-rule-change")
        self.publish(self.build([f"{i:040x}" for i in range(1000)], "--keys", "hex"), "--allow-rule-change")
        self.gate(self.build([f"{i:064x}" for i in range(1000)], "--keys", "hex"), says=["hex/40", "hex/64"])

    def test_size(self):
        size = len(self.read(self.bundle(1, 1000)))
        self.gate("1.xpkz", "--max-size", size - 1, says=["size gate"], override=f"--max-size {size}")

    def test_lists_are_put_to_the_patched_set(self):
        files = "0.xpkz", "1.patch"
        self.xorpack("patch", "0.xpkz", "--old", "0.txt", "--new", self.write("1.txt", keys(1000, 20)), "-o", "1.patch")
        self.write("gone.txt", keys(20))
        self.gate(*files, "--must-match", "gone.txt", says=["must-match gate", "20 of 20", "key0@"])
        self.gate("0.xpkz", "--must-not-match", "gone.txt", says=["must-not-match gate", "20 of 20", "--exclude"])
        self.gate(*files, "--must-match", self.write("none.txt", ""), says=["0 keys"])
        self.publish(*files, "--must-match", "1.txt", "--must-not-match", "gone.txt")


class Rollback(ReleaseTest):
    def setUp(self):
        super().setUp()
        self.numbers = []
        for night in range(3):
            self.publish(self.bundle(night))
            self.numbers.append(self.sync()["generation"])

    def test_it_needs_no_download_and_it_sticks(self):
        self.rollback()
        result = self.sync()
        self.assertGreater(result["generation"], self.numbers[2])
        self.assertLess(result["bytes"], 3000)
        self.assert_serves(1)
        for same_keys in ["2.xpkz"], self.patch(1, 2):
            self.assertIn("--allow-withdrawn", self.publish(*same_keys, code=2).stderr)
        self.rollback()
        self.sync()
        self.assert_serves(0)
        self.assertIn("no generation to roll back to", self.rollback(code=2).stderr)
        self.publish("2.xpkz", "--allow-withdrawn")
        self.publish("2.xpkz")

    def test_generations_that_are_passed_over_are_withdrawn(self):
        self.assertIn(str(self.numbers[1]), self.rollback("--generation", 7, code=2).stderr)
        self.rollback("--generation", self.numbers[0])
        self.rollback(code=2)
        self.rollback("--generation", self.numbers[1], code=2)
        self.rollback("--generation", self.numbers[1], "--allow-withdrawn")
        self.sync()
        self.assert_serves(1)

    def test_a_set_of_domains_with_a_mended_allow_list_is_another_set(self):
        def publish(allowed, **options):
            bundle = self.build(["*.a.test", "*.b.test"], "--keys", "domain", "--exclude", self.write("allow.txt", [allowed]))
            self.publish(bundle, "--allow-rule-change", "--allow-newer-format", "--max-shrink", 100, **options)

        publish("*.a.test")
        self.rollback()
        publish("*.a.test", code=2)
        publish("ours.a.test")

    def test_it_does_not_return_to_a_damaged_file(self):
        self.flip("rel/" + self.manifest()["earlier"][0]["bundle"]["file"])
        self.assertIn("damaged", self.rollback(code=2).stderr)


class Sync(ReleaseTest):
    def setUp(self):
        super().setUp()
        self.publish(self.bundle(0))
        self.sync()

    def test_another_set(self):
        self.publish(self.bundle(1), "--name", "other", to="other")
        self.sync_fails(source="other", says="another set")
        self.sync_fails("--name", "other", source="other", says="another set")
        self.refused("sync", "other", "--into", "new", "--public-key", "a.pub", "--name", "keys", says="another set")

    def test_signed_manifests_that_are_wrong(self):
        good = self.manifest()
        pointing = lambda file: {"generation": good["generation"] + 1, "bundle": {**good["bundle"], "file": file}}
        for change, says in [(pointing("../0.xpkz"), "not a file of the release"),
                             (pointing(str(self.dir / "0.xpkz")), "not a file of the release"),
                             (pointing(good["bundle"]["file"] + "/../x"), "not a file of the release"),
                             ({"version": 2}, "upgrade"), ({"keys": -1}, "out of range"),
                             ({"generation": "1"}, "not a valid manifest"), ({"earlier": [good] * 100}, "too long"),
                             ({"content_id": "0" * 32}, "other content")]:
            self.sign({**good, **change})
            self.sync_fails(says=says)
        self.sign(good, names="../a.pub")
        self.sync_fails(says="does not name a manifest")

    def test_both_signatures_are_checked(self):
        good = self.read("rel/release.minisig")
        for line in 1, 3:
            self.flip_base64(self.write("rel/release.minisig", good), line, 20)
            self.sync_fails(says="damaged or forged")
        for cut in 0, 40, len(good) - 10:
            self.write("rel/release.minisig", good[:cut])
            self.sync_fails(says="not a signature file")

    def test_damage_on_the_node_is_repaired(self):
        self.flip("node/current.xpk")
        self.assertLess(self.sync()["bytes"], 1000)
        self.assert_serves(0)
        self.flip("node/" + self.manifest()["bundle"]["file"])
        self.publish(*self.patch(0, 1))
        self.sync()
        self.assert_serves(1)

    def test_the_node_keeps_two_generations(self):
        for night in 1, 2, 3:
            self.publish(self.bundle(night))
            self.sync()
        self.assertEqual(sum(name.endswith(".xpkz") for name in self.listing("node")), 2)

    def test_a_release_and_a_node_are_not_mistaken_for_each_other(self):
        self.refused("sync", "rel", "--into", "rel", "--public-key", "a.pub", says="is a release directory")
        self.assertIn("node's directory", self.publish("0.xpkz", to="node", code=2).stderr)
        self.sync_fails(source="file:///rel", says="does not start with http://")
