"""A key is the same key in every form that Python's own library has for it."""
import array
import ctypes
import enum
import ipaddress
import os
import random
import uuid
from decimal import Decimal

from python_package import RULES, PackageTest, keys_under, with_nulls, xorpack


def each(convert):
    return lambda keys: [None if key is None else convert(key) for key in keys]


class Index:
    def __init__(self, number):
        self.number = number

    def __index__(self):
        return self.number


class Text(str):
    pass


LISTS = {"objects": list, "str": each(str), "str subclass": each(Text), "bytes": each(lambda key: str(key).encode()),
         "bytearray": each(lambda key: bytearray(str(key).encode())), "tuple": tuple,
         "generator": lambda keys: (key for key in keys)}


class Forms(PackageTest):
    def test_every_rule(self):
        for rule in RULES:
            self.assert_like_the_command(rule, with_nulls(keys_under(rule, 1500, 1)), keys_under(rule, 1500, 2), LISTS)

    def test_objects_under_the_text_rules(self):
        for rule in ("text", "nocase", "exact"):
            members, strangers = ([key for kind in ("uuid", "ip", "int") for key in keys_under(kind, 300, seed)]
                                  for seed in (1, 2))
            self.assert_like_the_command(rule, members + [2**100, -2**63, -2**100, 0], strangers, {"objects": list})

    def test_many_windows(self):
        members = [f"{number:0300}" for number in range(70_000)]
        self.assert_like_the_command("text", members, keys_under("text", 500, 1), {"generator": LISTS["generator"]})

    def test_numbers(self):
        rng = random.Random(1)
        members, strangers = ([rng.randrange(1 - 2**53, 2**53) for _ in range(1500)] for _ in range(2))
        forms = {"int": list, "float": each(float), "Decimal": each(Decimal), "__index__": each(Index)}
        for rule in ("int", "text"):
            self.assert_like_the_command(rule, with_nulls(members) + [2**53 - 1, 0], strangers, forms)

    def test_buffers(self):
        rng = random.Random(2)
        for code in "bBhHiIlLqQfd":
            bits = {"f": 24, "d": 53}.get(code, 8 * array.array(code).itemsize)
            low = -2 ** (bits - 1) if code.islower() else 0
            members, strangers = ([rng.randrange(low, low + 2**bits) for _ in range(count)] for count in (60, 1500))
            forms = {code: lambda keys: array.array(code, keys),
                     "strided": lambda keys: memoryview(array.array(code, keys[::-1]))[::-1]}
            if code == "q":
                forms["ctypes"] = lambda keys: (ctypes.c_int64 * len(keys))(*keys)
                forms["big-endian"] = lambda keys: (ctypes.c_int64.__ctype_be__ * len(keys))(*keys)
                forms["unaligned"] = lambda keys: memoryview(b"x" + array.array("q", keys).tobytes())[1:].cast("q")
            for rule in ("int", "exact"):
                self.assert_like_the_command(rule, members + [low, low + 2**bits - 1], strangers, forms)

    def test_an_enum_is_its_value(self):
        found = self.opened(["7", "red"], bits=32)
        self.assertIn(enum.IntEnum("Number", {"SEVEN": 7}).SEVEN, found)
        self.assertIn(enum.Enum("Colour", {"RED": "red"}, type=str).RED, found)

    def test_a_file_name_that_is_not_utf8_is_its_bytes(self):
        self.assertIn(b"caf\xe9", self.opened([os.fsdecode(b"caf\xe9")], bits=32))

    def test_wildcards_and_networks_cover(self):
        names = self.opened(["*.bücher.example"], rule="domain", exclude=["ok.bücher.example"], bits=32)
        asked = ["a.BÜCHER.example", "a.xn--bcher-kva.example", "ok.bücher.example", "bucher.example"]
        self.assertEqual(names.contains(asked), [True, True, False, False])
        self.assertEqual([name in names for name in asked], [True, True, False, False])
        addresses = self.opened([ipaddress.ip_network("192.0.2.0/25")], rule="ip", bits=32)
        self.assertEqual(addresses.contains([ipaddress.ip_address("192.0.2.127"), "192.0.2.128"]), [True, False])

    def test_options_give_the_commands_bytes(self):
        members, others = [f"m{n}" for n in range(3000)], [f"o{n}" for n in range(9000)]
        excluded = self.write("excluded.txt", members[:50] + others[:50])
        universe = self.write("universe.txt", others)
        for options, flags in (
                ({"layout": "fuse", "seed": 2**64 - 1}, ["--layout", "fuse", "--seed", 2**64 - 1]),
                ({"fpr": 1e-4, "slots_per_key": 1.5}, ["--fpr", "1e-4", "--slots-per-key", 1.5]),
                ({"exclude": members[:50] + others[:50]}, ["--exclude", excluded]),
                ({"universe": others, "layout": "ribbon", "bits": "auto"},
                 ["--universe", universe, "--layout", "ribbon", "--bits", "auto"])):
            with self.subTest(flags):
                self.build(members, *flags, "--save-hashes", "set.hashes")
                self.built(members, save_hashes=self.dir / "python.hashes", **options)
                self.assertTrue(self.read("python.xpkz") == self.read("set.xpkz"))
                self.assertTrue(self.read("python.hashes") == self.read("set.hashes"))


class Refusals(PackageTest):
    def assert_refused(self, keys, kind, says, rule="text"):
        """In a build, which then writes nothing, and in a query."""
        with self.subTest(keys=keys):
            with self.assertRaisesRegex(kind, says):
                xorpack.build(keys, self.dir / "refused.xpkz", rule=rule)
            self.assertNotIn("refused.xpkz", self.listing())
            with self.assertRaisesRegex(kind, says):
                self.opened(keys_under(rule, 5, 1), rule=rule).contains(keys)

    def test_floats_that_are_not_exact(self):
        for number in (1.5, 2.0**53, -2.0**53, float("nan"), float("inf")):
            for keys in ([1.0, number], array.array("d", [1, number])):
                self.assert_refused(keys, ValueError, r"index 1: the float \S+ is not a whole number below 2\^53")
        self.assert_refused(array.array("f", [2**24]), ValueError, r"below 2\^24")
        for number in ("0.5", "NaN", "1e999999999"):
            self.assert_refused([Decimal(number)], ValueError, "not a whole number")

    def test_what_is_no_key(self):
        for key in (True, ("a", "b"), ["a"], object(), ipaddress.ip_interface("192.0.2.1/24")):
            self.assert_refused(["a", key], TypeError, "index 1")
            with self.assertRaises(TypeError):
                key in self.opened(["a"])

    def test_what_is_no_collection(self):
        for keys in ("alice", b"alice", bytearray(b"alice"), memoryview(b"alice"), self.dir / "keys.txt"):
            self.assert_refused(keys, TypeError, "a lone .* is not a collection")
        for keys in (7, None, uuid.uuid4()):
            self.assert_refused(keys, TypeError, "not iterable")
        self.assert_refused(memoryview(array.array("q", range(4))).cast("B").cast("q", (2, 2)), TypeError, "dimensions")

    def test_a_number_is_no_serial(self):
        for keys in ([255], array.array("q", [255])):
            self.assert_refused(keys, TypeError, "hex text", rule="serial")
        found = self.opened(["00:FF"], rule="serial", bits=32)
        with self.assertRaisesRegex(TypeError, r"hex\(serial\)"):
            255 in found
        self.assertIn(hex(255), found)

    def test_the_first_rejected_key_is_named(self):
        keys = [f"{number:>200}" for number in range(100_000)]
        keys[90_000], keys[70_001], keys[70_000] = "z", "y", "x"
        with self.assertRaisesRegex(ValueError, "index 70000: 'x' .* rule=\"int\""):
            self.built(keys, rule="int", threads=4)
        with self.assertRaisesRegex(ValueError, "index 70000: 'x' .* rule=\"int\""):
            self.opened([1], rule="int").contains(keys, threads=4)

    def test_the_caller_of_a_query_chooses(self):
        for rule, bad in (("int", 2**64), ("int", "x"), ("hex", "abcd"), ("hex", bytes(range(20))), ("uuid", 5),
                          ("domain", "a b"), ("domain", "*.a.com"), ("ip", "1.2.3"), ("serial", "xyz")):
            with self.subTest(rule=rule, bad=bad):
                good = keys_under(rule, 1, 1)[0]
                path = self.built([good], rule=rule)
                with xorpack.open(path) as strict, xorpack.open(path, strict=False) as lenient:
                    self.assertRaises(ValueError, strict.__contains__, bad)
                    self.assertRaises(ValueError, strict.contains, [good, bad])
                    self.assertRaises(ValueError, lenient.contains, [good, bad], strict=True)
                    self.assertNotIn(bad, lenient)
                    self.assertEqual(lenient.contains([good, bad]), [True, False])
                    self.assertEqual(strict.contains([bad, good], strict=False), [False, True])
                    self.assertEqual(strict.contains([None, "", " "]), [False] * 3)
                    self.assertEqual([key in strict for key in (None, "", " ")], [False] * 3)
