"""What the tests of the Python package share: the built package, and seeded keys under every rule."""
import ipaddress
import os
import random
import subprocess
import sys
import uuid

from harness import BUILD, SANITIZED, CommandTest

# AddressSanitizer must be the first library in a process, and Python leaks on purpose at exit.
if SANITIZED and "XORPACK_PRELOADED" not in os.environ:
    runtime = subprocess.check_output([os.environ.get("CC", "cc"), "-print-file-name=libasan.so"], text=True)
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]],
              {**os.environ, "XORPACK_PRELOADED": "1", "LD_PRELOAD": runtime.strip(), "PYTHONMALLOC": "malloc",
               "ASAN_OPTIONS": "detect_leaks=0"})

os.environ["PYTHONPATH"] = str(BUILD / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])
import xorpack

RULES = ("text", "nocase", "exact", "hex", "uuid", "int", "domain", "ip", "serial")


def _word(rng):
    letters = "abcXYZ019 ,\"'\\é漢🙂"
    return "k" + "".join(rng.choices(letters, k=rng.choice((3, 11, 12, 40, 200)))) + rng.choice(("z", "Z", "z "))


def _name(rng):
    label = "".join(rng.choices("abcdefXYZ019", k=rng.randint(5, 20)))
    return rng.choice(("", "www.", "bücher.", "例え.")) + label + rng.choice((".com", ".org.", ".рф"))


def _address(rng):
    return rng.choice((ipaddress.IPv4Address(rng.getrandbits(32)), ipaddress.IPv6Address(rng.getrandbits(128))))


_MAKERS = {
    "text": _word, "nocase": _word, "exact": _word, "domain": _name, "ip": _address,
    "hex": lambda rng: rng.choice((str.lower, str.upper))(rng.randbytes(20).hex()),
    "uuid": lambda rng: uuid.UUID(bytes=rng.randbytes(16)),
    "int": lambda rng: rng.choice((rng.getrandbits(64), rng.getrandbits(63) - 2**62, rng.getrandbits(30))),
    "serial": lambda rng: rng.randbytes(rng.randint(4, 20)).hex(rng.choice(":0")).lstrip("0"),
}


def keys_under(rule, count, seed):
    """As objects where Python has a class for them. str() gives what a file would hold."""
    rng = random.Random(f"{rule} {seed}")
    return [_MAKERS[rule](rng) for _ in range(count)]


def with_nulls(keys):
    return [None if number % 7 == 3 else key for number, key in enumerate(keys)]


class PackageTest(CommandTest):
    def built(self, keys, name="python.xpkz", **options):
        xorpack.build(keys, self.dir / name, force=True, **options)
        return self.dir / name

    def opened(self, keys, **options):
        return self.enterContext(xorpack.open(self.built(keys, **options)))

    def python(self, *arguments, code=0):
        result = subprocess.run([sys.executable, *map(str, arguments)], cwd=self.dir, capture_output=True, text=True,
                                timeout=240, check=False)
        self.assertEqual(result.returncode, code, result.stderr)
        return result

    def assert_like_the_command(self, rule, members, strangers, forms):
        """Each form turns a list of keys and Nones into a collection, which must give the bytes and the
        answers that the command gives for their lines. With 4 bits, strangers get both answers."""
        def lines(keys):
            return [str(key) for key in keys if key is not None]

        bundle = self.build(lines(members), "--keys", rule, "--format", "lines", "--bits", 4)
        asked = members[::2] + strangers
        selected = self.xorpack("query", bundle, self.write("asked.txt", lines(asked)), "--format", "lines").stdout
        selected = set(selected.decode().split("\n"))
        expected = [key is not None and str(key) in selected for key in asked]
        self.assertTrue(all(answer for key, answer in zip(members[::2], expected) if key is not None))
        self.assertIn(False, expected)

        with xorpack.open(self.dir / bundle) as found:
            for name, form in forms.items():
                with self.subTest(rule=rule, form=name):
                    summary = xorpack.build(form(members), self.dir / "python.xpkz", rule=rule, bits=4)
                    self.assertTrue(self.read("python.xpkz") == self.read(bundle))
                    self.assertEqual(summary.empty, members.count(None))
                    answers = found.contains(form(asked))
                    self.assertTrue(getattr(answers, "to_pylist", lambda: list(answers))() == expected)
                    if isinstance(form(asked[:1]), list):
                        self.assertTrue([key in found for key in form(asked)] == expected)
