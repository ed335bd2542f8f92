"""Wrong answers and leaks that default settings must not allow."""
import json
import os
import subprocess

from harness import XORPACK, CommandTest, keys

SECRET = 0x5EC2E75EED5EC2E7
XXH3_SECRET = bytes.fromhex("b8fe6c3923a44bbe")


def forged_pair():
    """Two keys with one XXH3 under seed 0. Where a word equals the hash's secret, its partner is multiplied by 0."""
    return [XXH3_SECRET + middle + b"-and-the-same-16" for middle in (b"a-member", b"excluded")]


class Safety(CommandTest):
    def test_a_member_with_an_excluded_keys_hash_is_named(self):
        member, excluded = forged_pair()
        self.write("members", b"\n".join([member] + [key.encode() for key in keys(3000)]))
        self.write("allow", excluded + b"\nkey1@example.com\n")
        lines = ("--format", "lines", "--list-format", "lines")
        self.assertEqual(self.inspect(self.build(member + b"\n" + excluded, "--format", "lines"))["keys"], 1)

        for says in ("a-member-and-the-same-16", "excluded-and-the-same-16", "--seed"):
            self.refused("build", "members", "--exclude", "allow", *lines, "-o", "x", says=says)
        self.xorpack("build", "members", "--exclude", "allow", *lines, "-o", "parted", "--seed", 1)
        self.xorpack("verify", "parted", "members", "--exclude", "allow", *lines)

        self.xorpack("build", self.write("old", keys(3000)), "--exclude", "allow", *lines, "-o", "base")
        self.refused("patch", "base", "--old", "old", "--new", "members", "--exclude", "allow", *lines, "-o", "x", says="same hash")
        self.refused("verify", "base", "members", "--exclude", "allow", *lines, says="same hash", code=1)
        self.xorpack("plan", "members", "--exclude", "allow", *lines, "--work", "work", "--tasks", 2)
        self.refused("partition", "--work", "work", "--task", 0, says="same hash")

    def test_an_excluded_key_in_another_spelling_is_no_forgery(self):
        report = self.report("build", self.write("k", ["Ann", "bob"]), "--keys", "nocase", "--exclude", self.write("e", [" ANN"]), "-o", "x")
        self.assertEqual((report["keys"], report["excluded"]), (1, 1))

    def test_an_empty_side_list_must_be_asked_for(self):
        self.write("k", ["a"])
        self.write("empty", "\n")
        for flag in ("--exclude", "--universe"):
            self.refused("build", "k", flag, self.write("full", ["b"]), flag, "empty", "-o", "x", says=f"{flag} empty has no keys")
            self.xorpack("build", "k", flag, "empty", "-o", "x", "--allow-empty")

    def test_a_pipe_that_gives_under_half_needs_force(self):
        def piped(count):
            return "\n".join(keys(count)).encode()
        before = self.read(self.build(keys(1000), "--save-hashes", "saved"))
        self.refused("build", "-", "-o", "set.xpkz", stdin=piped(499), says="--force")
        self.refused("build", "-", "-o", "other", "--save-hashes", "saved", stdin=piped(499), says="--force")
        self.refused("patch", "set.xpkz", "--old", "saved", "--new", "-", "-o", "patch", stdin=piped(499), says="--force")
        self.assertEqual(self.read("set.xpkz"), before)
        self.xorpack("build", "-", "-o", "set.xpkz", stdin=piped(500))
        self.xorpack("build", "-", "-o", "set.xpkz", "--force", stdin=piped(9))
        self.xorpack("build", self.write("few", keys(1)), "-o", "set.xpkz")

    def test_a_failed_report_does_not_fail_a_build_that_is_in_place(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([XORPACK, "build", self.write("k", ["a"]), "-o", "set.xpkz", "--report", "-"], cwd=self.dir,
                                  stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual((done.returncode, self.matches("set.xpkz", ["a"])), (0, 1))
        self.assertIn(b"the report is missing", done.stderr)

    def test_racing_builds_leave_a_bundle_with_its_own_hashes(self):
        for _ in range(8):
            builds = [subprocess.Popen([XORPACK, "build", self.write(f"k{number}", keys(50, number)), "-o", "set.xpkz", "--save-hashes", "saved", "-q"],
                                       cwd=self.dir) for number in range(4)]
            self.assertEqual([build.wait() for build in builds], [0] * 4)
            self.xorpack("patch", "set.xpkz", "--old", "saved", "--new", "saved", "-o", "patch")
        self.assertEqual(self.listing(), ["k0", "k1", "k2", "k3", "patch", "saved", "set.xpkz"])

    def test_a_secret_seed_stays_secret(self):
        self.addCleanup(os.umask, os.umask(0o022))
        self.write("seed", f"{SECRET}\n")
        self.build(["a"], "--seed-file", "seed", "--save-hashes", "saved")
        self.assertEqual(self.inspect("set.xpkz")["seed"], str(SECRET))
        self.xorpack("plan", "keys.txt", "--seed-file", "seed", "--work", "work", "--tasks", 1)
        self.xorpack("snapshot", "keys.txt", "--seed-file", "seed", "-o", "night")
        (self.dir / "set.xpkz").chmod(0o640)
        self.xorpack("unpack", "set.xpkz", "-o", "image")
        modes = {name: (self.dir / name).stat().st_mode & 0o777 for name in ("saved", "work/plan", "night/set.ini", "night/members.hashes", "image")}
        self.assertEqual(modes, {**dict.fromkeys(modes, 0o600), "image": 0o440})
        for command in (("build", "saved", "--seed", 1), ("build", "keys.txt", "--seed-file", self.write("typo", f"{SECRET}x"))):
            self.assertNotIn(str(SECRET), self.xorpack(*command, "-o", "x", code=2).stderr)

    def test_a_replaced_file_keeps_its_group(self):
        others = [group for group in ([1] if os.geteuid() == 0 else os.getgroups()) if group != os.getegid()]
        if not others:
            self.skipTest("this user has one group")
        os.chown(self.dir / self.build(["a"]), -1, others[0])
        self.assertEqual((self.dir / self.build(["b"])).stat().st_gid, others[0])

    def test_users_text_stays_text_in_the_report(self):
        name = 'a"b\\c\x1b[31m\xe9'
        self.xorpack("build", self.write(name, ["a"]), "-o", "x", "--report", "report.json")
        self.assertEqual(json.loads(self.read("report.json"))["sources"][0]["name"], r'a"b\x5cc\x1b[31m\xc3\xa9')
