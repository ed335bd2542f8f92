import json
import random
import uuid

from crafted import scattered
from harness import CommandTest, keys

SPELLINGS = {
    "text": lambda n: f"key/{n}",
    "nocase": lambda n: f"Key{n}",
    "exact": lambda n: f" {n}\r",
    "hex": lambda n: f"{n:040X}",
    "uuid": lambda n: str(uuid.UUID(int=n)),
    "int": lambda n: str(n - 5000),
    "serial": lambda n: f"0{n:X}",
}


class Promises(CommandTest):
    def check_night(self, rule, layout, rng, change):
        def draw():
            return set(rng.sample(range(20000), rng.choice((0, 3, 500, 8000))))

        def listed(name, numbers):
            return self.write(name, [SPELLINGS[rule](n) for n in numbers])

        def lists():
            exclude, universe = draw() if with_exclude else set(), draw() if with_universe else set()
            options = ["--exclude", listed("exclude", exclude)] * with_exclude + ["--universe", listed("universe", universe)] * with_universe
            return exclude, universe, options + ["--allow-empty"]

        def check(name, maybe, no):
            self.assertEqual(self.inspect(name)["keys"], len(maybe))
            self.assertEqual(self.matches(name, map(SPELLINGS[rule], maybe)), len(maybe))
            self.assertEqual(self.matches(name, map(SPELLINGS[rule], no)), 0)

        with_exclude, with_universe = rng.random() < 0.6, rng.random() < 0.5
        old = draw()
        new = {"empty": set(), "same": old, "replaced": draw() - old, "overlapping": draw() | set(list(old)[::2])}[change]
        exclude, universe, options = lists()
        self.xorpack("build", listed("old", old), "-o", "base", "--keys", rule, "--layout", layout, "--bits", rng.choice((4, 8, 13, 30)),
                     "--save-hashes", "saved", "--force", *options)
        check("base", old - exclude, exclude | universe - old)

        exclude, universe, options = lists()
        report = json.loads(self.xorpack("patch", "base", "--old", rng.choice(("old", "saved")), "--new", listed("new", new), "-o", "patch",
                                         "--force", "--report", "-", *options).stdout)
        self.assertEqual([report[name] for name in ("added", "removed", "excluded")], [len(new - old), len(old - new), len(new & exclude)])
        self.xorpack("unpack", "base", "patch", "-o", "image", "--force")
        check("image", new - exclude, exclude | (universe | old) - new)

    def test_promises_hold_against_an_exact_set(self):
        for rule in SPELLINGS:
            for layout in ("xor", "fuse", "ribbon"):
                for change in ("empty", "same", "replaced", "overlapping"):
                    with self.subTest(rule=rule, layout=layout, change=change):
                        self.check_night(rule, layout, random.Random(rule + layout + change), change)


class Patches(CommandTest):
    def test_a_patch_is_small_and_the_same_under_any_cap(self):
        numbers = scattered(3003000)
        self.build(numbers[:8 * 3000000], "--layout", "fuse", name="old.u64")
        patch = ("patch", "set.xpkz", "--old", "old.u64", "--new", self.write("new.u64", numbers[8 * 3000:]))
        self.xorpack(*patch, "-o", "roomy", "--save-hashes", "roomy.hashes")
        self.assertLess(self.peak_memory(*patch, "-o", "tight", "--save-hashes", "tight.hashes", "--memory", "64M", "--threads", 7), 64 << 20)
        self.assertEqual((self.read("tight"), self.read("tight.hashes")), (self.read("roomy"), self.read("roomy.hashes")))
        self.assertLess(len(self.read("tight")) * 200, len(self.read("set.xpkz")))
        self.xorpack("verify", "tight")
        self.xorpack("unpack", "set.xpkz", "tight", "-o", "image")
        self.xorpack("verify", "image", "new.u64")
        self.assertEqual(self.xorpack("query", "image", "-c", "--format", "u64le", stdin=numbers[:8 * 3000], code=1).stdout, b"0\n")
        self.assertAlmostEqual(self.inspect("image")["false_positive_rate"], 2**-8 + 2**-14, delta=1e-9)

    def test_one_urgent_key_joins_saved_hashes(self):
        self.build(keys(1000), "--keys", "nocase", "--seed", 9, "--save-hashes", "saved")
        self.xorpack("patch", "set.xpkz", "--old", "saved", "--new", "saved", "--new", self.write("urgent", ["Bad.Example"]), "-o", "patch")
        self.xorpack("unpack", "set.xpkz", "patch", "-o", "image")
        self.assertEqual(self.matches("image", keys(1000) + ["bad.example"]), 1001)
        self.assertEqual(json.loads(self.xorpack("diff", "--old", "saved", "--new", "urgent").stdout), {"old": 1000, "new": 1, "added": 1, "removed": 1000})

    def test_saved_hashes_rebuild_the_bundle_or_are_refused(self):
        self.build([f"{n:032x}" for n in range(50000)], "--keys", "hex", "--seed", 9, "--save-hashes", "saved")
        self.xorpack("build", "saved", "-o", "again")
        self.assertEqual(self.read("again"), self.read("set.xpkz"))
        self.refused("build", "saved", "-o", "x", "--seed", 1, says="was saved with another --seed")
        saved = self.read("saved")
        for damaged in (saved[:-8], saved[:64], saved[:100] + bytes([saved[100] ^ 1]) + saved[101:], saved[:30] + b"\1" + saved[31:]):
            self.refused("build", self.write("damaged", damaged), "-o", "x", says="damaged")

    def test_the_wrong_files_are_refused(self):
        self.build(keys(100), "--exclude", self.write("allow", keys(2)))
        self.xorpack("verify", "set.xpkz", "keys.txt", "--exclude", "allow")
        patch = ("patch", "set.xpkz", "--new", self.write("new", keys(100, 50)), "-o", "patch")
        self.refused(*patch, "--old", "keys.txt", says="built with --exclude")
        self.refused(*patch, "--old", "new", "--exclude", "allow", says="--old is not the set")
        self.assertIn("full bundle is the better choice", self.xorpack(*patch, "--old", "keys.txt", "--exclude", "allow").stderr)
        self.assertEqual(self.inspect("patch")["base_id"], self.inspect("set.xpkz")["content_id"])
        self.refused("query", "patch", "-k", "a", says="is a patch")
        self.refused("unpack", self.build(["other"], output="other", name="o"), "patch", "-o", "image", says="another base")
        self.xorpack("unpack", "set.xpkz", "patch", "-o", "image")
        self.refused("patch", "image", "--old", "new", "--new", "new", "-o", "x", says="against a full bundle")

    def test_side_lists_are_plain_lines_unless_told(self):
        self.write("top.csv", "1,b\n2,c\n")
        self.refused("build", self.write("k.csv", "id,key\n1,a\n2,b\n"), "--column", "key", "--exclude", "top.csv", "-o", "x", says="--list-column")
        self.xorpack("build", "k.csv", "--column", "key", "--exclude", "top.csv", "--list-column", 2, "--universe", "top.csv", "-o", "x")
        self.assertEqual(self.xorpack("query", "x", stdin=b"a\nb\nc\n").stdout, b"a\n")
