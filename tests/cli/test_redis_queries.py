"""The Redis module's queries, and how it is loaded."""
import hashlib
import subprocess
import uuid

from harness import keys
from redis_server import RedisTest

SPELLINGS = {
    "text": lambda n: f"Key{n}@example.com",
    "nocase": lambda n: f"Key{n}@Example.COM",
    "exact": lambda n: f"key{n}",
    "hex": lambda n: hashlib.sha1(b"%d" % n).hexdigest().upper(),
    "uuid": lambda n: str(uuid.UUID(int=n * 3**60)),
    "int": lambda n: str(n * 7919 - 10**6),
    "domain": lambda n: f"Host{n}.zone{n % 50}.example.",
    "ip": lambda n: f"10.{n % 50}.{n >> 8}.{n & 255}" if n % 2 else f"2001:db8:{n % 50:x}::{n:x}",
    "serial": lambda n: f"00:{n >> 8:02X}:{n & 255:02X}",
}
WIDE = {"domain": ["*.zone7.example"], "ip": ["10.7.0.0/16", "2001:db8:8::/47"]}


class Queries(RedisTest):
    def test_answers_are_the_commands_under_every_rule_and_layout(self):
        """With 4 bits many strangers match, and they must be the same ones."""
        sets = {f"{rule}-{layout}": rule for rule in SPELLINGS for layout in ("xor", "fuse", "ribbon")}
        for name, rule in sets.items():
            members = [SPELLINGS[rule](n) for n in range(300)] + WIDE.get(rule, [])
            self.build(members, "--keys", rule, "--layout", name.split("-")[1], "--bits", 4, output=name)
        redis = self.serve(*(f"{name}={name}" for name in sets))
        for name, rule in sets.items():
            with self.subTest(name):
                asked = [SPELLINGS[rule](n) for n in range(1000)]
                maybes = set(self.xorpack("query", name, self.write("asked", asked)).stdout.decode().split())
                self.assertTrue(set(asked[:300]) < maybes < set(asked))
                expected = [int(key in maybes) for key in asked]
                self.assertEqual(redis("XP.MEXISTS", name, *asked), expected)
                self.assertEqual([redis("XP.EXISTS", name, key) for key in asked[280:340]], expected[280:340])

    def test_binary_keys(self):
        members = [b"a\0b", b"\xff\xfe\x80", b"\0", b"x" * 70000]
        self.build(b"first line\n" + b"\n".join(members), "--keys", "exact", "--format", "lines", "--bits", 32)
        redis = self.serve("s=set.xpkz")
        self.assertEqual(redis("XP.MEXISTS", "s", *members, b"a", b"a\0c", b"a\r\nb"), [1, 1, 1, 1, 0, 0, 0])
        self.assertEqual(redis("XP.ADD", "s", b"a\r\nb", b"a\0c"), 2)
        self.assertEqual(redis("XP.DEL", "s", members[3]), 1)
        self.assertEqual(redis("XP.MEXISTS", "s", *members, b"a", b"a\0c", b"a\r\nb"), [1, 1, 1, 0, 0, 1, 1])

    def test_a_rejected_key_is_an_error_for_that_key(self):
        self.build(["1", "2"], "--keys", "int", "--bits", 32)
        redis = self.serve("s=set.xpkz")
        one, word, three, blank = redis("XP.MEXISTS", "s", "1", "two", "3", "")
        self.assertEqual((one, three), (1, 0))
        for reply in word, blank, redis("XP.EXISTS", "s", "two"):
            self.assert_error(reply, "the int rule rejects")

    def test_wrong_calls(self):
        self.build(["a"])
        redis = self.serve("s=set.xpkz")
        self.assert_error(redis("XP.EXISTS", self.dir / "set.xpkz", "a"), "no xorpack set")
        self.assert_error(redis("XP.EXISTS", b"s\0", "a"), "no xorpack set")
        for words in ("XP.EXISTS s", "XP.EXISTS s a b", "XP.MEXISTS s", "XP.INFO", "XP.INFO s a", "XP.ADD s",
                      "XP.DEL", "XP.RESET s"):
            self.assert_error(redis(*words.split()), "wrong number of arguments")
        self.assert_error(redis("BF.EXISTS", "s", "a"), "unknown command")

    def test_resp2_and_resp3(self):
        self.build(keys(100), "--bits", 16, "--seed", 987654321)
        redis = self.serve("--bf", "s=set.xpkz")
        for protocol, bloom_type, info_type in (2, int, list), (3, bool, dict):
            redis("HELLO", protocol)
            asked = ("s", keys(1)[0], "stranger")
            for reply, kind in (redis("XP.MEXISTS", *asked), int), (redis("BF.MEXISTS", *asked), bloom_type):
                self.assertEqual([(answer, type(answer)) for answer in reply], [(1, kind), (0, kind)])
            self.assertIs(type(redis("BF.EXISTS", *asked[:2])), bloom_type)
            self.assertIsInstance(redis("XP.INFO", "s"), info_type)
            info = redis.info("s")
            self.assertAlmostEqual(float(info.pop("false_positive_rate")), 2**-16)
            self.assertGreater(info.pop("memory"), 200)
            self.assertEqual(info, {"keys": 100, "rule": "text", "layout": "xor", "bits": 16, "changes": 0,
                                    "reloads": 0, "error": None, "content_id": self.inspect("set.xpkz")["content_id"]})

    def test_redis_cli_and_scripts(self):
        self.build(["ant"], "--bits", 32)
        redis = self.serve("s=set.xpkz")
        self.assertEqual(subprocess.check_output(["redis-cli", "-s", self.server.path, "XP.MEXISTS", "s", "ant", "bee"]),
                         b"1\n0\n")
        self.assertEqual(redis("EVAL_RO", "return redis.call('XP.EXISTS', KEYS[1], 'ant')", 1, "s"), 1)

    def test_acls_take_a_sets_name_for_its_key(self):
        self.build(["ant"], "--bits", 32)
        admin = self.serve("open=set.xpkz", "shut=set.xpkz")
        commands = [f"+xp.{name}" for name in ("exists", "mexists", "info", "add", "del", "reset")]
        for user, rights in ("reader", ["%R~open", *commands]), ("writer", ["~open", *commands]), ("asker", ["~*", commands[0]]):
            self.assertEqual(admin("ACL", "SETUSER", user, "on", ">secret", *rights), "OK")
        redis = self.server.connect()
        redis("AUTH", "reader", "secret")
        self.assertEqual(redis("XP.MEXISTS", "open", "ant", "bee"), [1, 0])
        for words in "XP.EXISTS shut ant", "XP.INFO shut", "XP.ADD open bee", "XP.DEL open ant", "XP.RESET open ant":
            self.assert_error(redis(*words.split()), "NOPERM")
        redis("AUTH", "writer", "secret")
        self.assertEqual(redis("XP.ADD", "open", "bee"), 1)
        self.assert_error(redis("XP.ADD", "shut", "bee"), "NOPERM")
        redis("AUTH", "asker", "secret")
        self.assertEqual(redis("XP.EXISTS", "open", "bee"), 1)
        self.assert_error(redis("XP.RESET", "open", "bee"), "NOPERM")

    def test_acl_categories_where_the_server_has_them_for_modules(self):
        self.build(["ant"], "--bits", 32)
        redis = self.serve("s=set.xpkz")
        has_them = "redis_version:7.0." not in redis("INFO", "server")
        for category, commands in ("read", {"xp.exists", "xp.mexists", "xp.info"}), ("write", {"xp.add", "xp.del", "xp.reset"}):
            ours = {name for name in redis("ACL", "CAT", category) if name.startswith("xp.")}
            self.assertEqual(ours, commands if has_them else set())

    def test_bloom_commands_of_the_servers_own_are_not_replaced(self):
        self.build(["a"])
        server = self.launch("--bf", "s=set.xpkz", settings=["rename-command sismember bf.exists"])
        self.assertFalse(server.started())
        self.assertIn("cannot add bf.exists", server.logged())

    def test_a_bad_loadmodule_line_stops_the_server_and_says_why(self):
        self.build(["a"])
        for arguments, says in (([], "no set is named"), (["--bf"], "no set is named"), (["set.xpkz"], "NAME=PATH"),
                                (["--fb", "s=set.xpkz"], "--fb: write"), (["s=set.xpkz", "t=gone"], "No such file"),
                                (["s=keys.txt"], "keys.txt"), (["s=set.xpkz", "s=set.xpkz"], "another set has")):
            with self.subTest(arguments):
                server = self.launch(*arguments)
                self.assertFalse(server.started())
                self.assertIn(says, server.logged())
                self.assertEqual(server.stop(), 1)
