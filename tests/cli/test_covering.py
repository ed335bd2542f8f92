"""The domain and ip rules from list to answer, against a model that compares a key with each entry."""
import ipaddress
import math
import random

from harness import CommandTest

LAYOUTS = ("xor", "fuse", "ribbon")


class Names:
    """An entry is a name, and whether it is a wildcard."""
    rule = "domain"

    def __init__(self, chance):
        self.chance = chance

    def key(self):
        return ".".join(self.chance.choices(["a", "b", "ab", "a-b", "_c"], k=self.chance.randint(2, 5)))

    def entry(self):
        return self.key(), self.chance.random() < 0.3

    def near(self, entry):
        name = entry[0]
        return [name, f"x.{name}", f"x{name}", name.partition(".")[2], f"{name}.a"]

    def spell_key(self, name):
        return self.chance.choice([name, name.upper(), name + "."])

    def spell(self, entry):
        name, wildcard = entry
        return self.chance.choice(["*.{}", ".{}", "||{}^"] if wildcard else ["{}", "0.0.0.0 {}"]).format(name)

    @staticmethod
    def covers(entry, name):
        return name == entry[0] or (entry[1] and name.endswith("." + entry[0]))

    def stranger(self):
        """No two share an ancestor of two labels, or one chance match would count many times."""
        return f"a.b.c.d.{self.chance.getrandbits(64):x}.example"


class Addresses:
    """An entry is its first and last address."""
    rule = "ip"

    def __init__(self, chance):
        self.chance = chance

    def key(self):
        start = ipaddress.ip_address(self.chance.choice(["10.0.0.0", "2001:db8::"]))
        return start + self.chance.getrandbits(self.chance.choice([8, 14, 20, 24]))

    def entry(self):
        first, kind = self.key(), self.chance.randrange(3)
        if kind == 0:
            network = ipaddress.ip_network((first, first.max_prefixlen - self.chance.randint(1, 6 if int(first) % 2**24 < 2**14 else 18)), False)
            return network[0], network[-1]
        return first, first + (kind == 1 and self.chance.getrandbits(self.chance.choice([3, 6, 9])))

    def near(self, entry):
        first, last = entry
        return [first - 1, first, first + self.chance.randint(0, int(last) - int(first)), last, last + 1]

    def spell_key(self, address):
        if address.version == 6:
            return self.chance.choice([str(address), address.exploded.upper()])
        return self.chance.choice([str(address), f"::ffff:{address}", ".".join(f"{byte:03}" for byte in address.packed)])

    def spell(self, entry):
        networks = list(ipaddress.summarize_address_range(*entry))
        if entry[0] == entry[1]:
            return self.spell_key(entry[0])
        return str(networks[0]) if len(networks) == 1 else "-".join(map(str, entry))

    @staticmethod
    def covers(entry, address):
        return entry[0].version == address.version and entry[0] <= address <= entry[1]

    def stranger(self):
        return ipaddress.ip_address(self.chance.randrange(2**127, 2**128) if self.chance.random() < 0.5 else
                                    self.chance.randrange(2**31, 2**32))


class Covering(CommandTest):
    def listed(self, name, kind, entries):
        return self.write(name, [kind.spell(entry) for entry in entries])

    def check(self, file, kind, members, allowed, asked, exact):
        """A covered key that is not allowed matches, and an allowed key never does."""
        spelled = {kind.spell_key(key): key for key in asked}
        maybes = set(self.xorpack("query", file, self.write("asked", list(spelled)), code=None).stdout.decode().split())
        outcomes = set()
        for text, key in spelled.items():
            covered, spared = (any(kind.covers(entry, key) for entry in entries) for entries in (members, allowed))
            outcomes.add((covered, spared))
            if covered or spared or exact:
                self.assertEqual(text in maybes, covered and not spared, f"{file}: {text}")
        self.assertLessEqual({(True, False), (False, False), (True, bool(allowed))}, outcomes)
        singly = self.xorpack("query", file, *(word for text in list(spelled)[::5] for word in ("-k", text)), code=None)
        self.assertEqual(set(singly.stdout.decode().split()), maybes & set(list(spelled)[::5]))

    def test_builds_and_patches_follow_the_model(self):
        """With 32 bits nothing matches by chance. With 4 much does, and the promises must still hold."""
        for seed in range(24):
            chance = random.Random(seed)
            kind, bits, layout = (Names, Addresses)[seed % 2](chance), (32, 4)[seed // 2 % 2], LAYOUTS[seed % 3]
            with self.subTest(seed=seed, rule=kind.rule, bits=bits, layout=layout):
                old = [kind.entry() for _ in range(40)]
                new = old[15:] + [kind.entry() for _ in range(15)]
                allowed = [[kind.entry() for _ in range(12)] + members[:2] for members in (old, new)]
                if seed >= 16:  # the patch gains or loses the allow-list
                    allowed[seed // 4 % 2] = []
                excludes = [["--exclude", self.listed("allowed0", kind, allowed[0])] if allowed[0] else [],
                            ["--exclude", self.listed("allowed1", kind, allowed[1]), "--allow-empty"]]
                asked = [key for entry in old + new + allowed[0] + allowed[1] for key in kind.near(entry)]
                asked += [kind.key() for _ in range(200)] + [kind.stranger()]

                self.xorpack("build", self.listed("old", kind, old), "--keys", kind.rule, "--bits", bits, "--layout", layout,
                             "--seed", seed, *excludes[0], "-o", "base", "--save-hashes", "hashes", "--force")
                self.check("base", kind, old, allowed[0], asked, bits == 32)
                self.xorpack("verify", "base", "old", *excludes[0])
                self.xorpack("patch", "base", "--old", "hashes", "--new", self.listed("new", kind, new), *excludes[1],
                             "-o", "patch", "--force")
                self.xorpack("unpack", "base", "patch", "-o", "patched", "--force")
                self.check("patched", kind, new, allowed[1], asked, bits == 32)
                self.xorpack("verify", "patched", "new", *(excludes[1][:2] if allowed[1] else []))

    def test_the_measured_rate_is_within_the_reported_one(self):
        """These strangers make every probe that there is, so it must come close, too."""
        wide = {"domain": ["*.a.b", "*.a.b.c", "*.a.b.c.d.e"],
                "ip": ["9.0.0.0/20", "9.1.0.0/24", "9.2.0.0/28", "2001:db8::/32", "2001:db9::/48", "2001:dba::/64"]}
        for kind in Names(random.Random(1)), Addresses(random.Random(2)):
            strangers = [kind.stranger() for _ in range(60000)]
            members = [kind.key() for _ in range(20000)] + wide[kind.rule]
            for layout in LAYOUTS:
                with self.subTest(rule=kind.rule, layout=layout):
                    self.build(members, "--keys", kind.rule, "--bits", 7, "--layout", layout)
                    expected = self.inspect("set.xpkz")["false_positive_rate"] * len(strangers)
                    self.assertAlmostEqual(self.matches("set.xpkz", strangers), expected, delta=5 * math.sqrt(expected))
