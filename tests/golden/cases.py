"""What each golden file was made of, and what it must answer. Add cases; never change one."""
import hashlib
import uuid
from dataclasses import dataclass
from typing import Callable


def email(number):
    return f"user{number}@example.com"


def sha1(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def dashed(number):
    return str(uuid.UUID(sha1(number)[:32]))


def host(number):
    return f"host{number}.example"


def address(number):
    return f"10.{number >> 8}.{number & 255}.1" if number % 2 else f"2001:db8:{number:x}::1"


def serial(number):
    return f"{(number + 1) * 0x9e3779b97f4a7c15:x}"


@dataclass
class Case:
    """Keys are key(0), key(1)... The first `count` are built in, and 2,000 more are asked."""
    name: str
    options: str
    count: int
    key: Callable = email
    listed: tuple = ()      # more members
    spellings: tuple = ()   # other ways to write members, and keys that members cover
    absent: tuple = ()      # near misses that the rule tells from members
    rejected: tuple = ("",)
    exclude: range = range(0)
    allowed: tuple = ()     # more lines for the exclude list
    wide: tuple = ()        # members that are wildcards or ranges, which no query may be
    universe: range = range(0)
    later: range = range(0)  # the members after a patch
    image: bool = False
    hashes: bool = False

    def asked(self):
        return range(max(self.count, len(self.universe)) + 2000)

    def commands(self, write):
        """The command lines that make the files. write(name, lines) returns the name."""
        def keys(name, numbers, more=()):
            return write(name, [*map(self.key, numbers), *more])

        name, members = self.name, keys("members.txt", range(self.count), self.listed + self.wide)
        lists = f" --exclude {keys('exclude.txt', self.exclude, self.allowed)}" if self.exclude else ""
        lists += f" --universe {keys('universe.txt', self.universe)}" if self.universe else ""
        save = f" --save-hashes {name}.hashes" if self.hashes else ""
        yield f"build {members} -o {name}.xpkz {self.options}{lists}{save}"
        if self.later:
            later = keys("later.txt", self.later, self.listed + self.wide)
            yield f"patch {name}.xpkz --old {members} --new {later} -o {name}.patch{lists}"
        if self.image:
            yield f"unpack {name}.xpkz {name + '.patch' if self.later else ''} -o {name}.xpk"


LONG = "Long-Key/" * 300  # past every length at which XXH3 or case folding changes its method
BLANK = ("", " \t\r", "\ufeff\u00a0")

CASES = [
    Case("text", "--format lines", 500, image=True, hashes=True, rejected=BLANK,
         listed=("a", "Bob", "grüße", "two words", LONG, LONG[:17], LONG[:129], LONG[:241], sha1(1), sha1(2)[:33],
                 sha1(3)[:31], dashed(1), "{%s}" % dashed(2), "{%s}" % sha1(4)[:32]),
         spellings=(" a ", "\ufeffBob\r", "\u00a0\t grüße\v\f\u00a0", sha1(1).upper(), sha1(2)[:33].upper(),
                    dashed(1).upper(), "{%s}" % dashed(2).upper()),
         absent=("A", "bob", "two  words", LONG.lower(), sha1(3)[:31].upper(), dashed(2),
                 "{%s}" % sha1(4)[:32].upper())),
    Case("nocase", "--keys nocase --bits 13 --seed 77", 300, rejected=BLANK, listed=("Example.COM", "É", LONG),
         spellings=("example.com", " EXAMPLE.com\r", email(7).upper(), LONG.upper(), LONG.lower()), absent=("é",)),
    Case("exact", "--keys exact --bits 16 --format lines", 300, listed=(" padded ", "cr\r", " ", sha1(1)),
         absent=("padded", "cr", "  ", sha1(1).upper())),
    Case("hex", "--keys hex --bits 21", 300, sha1, image=True,
         spellings=(sha1(1).upper(), "0x" + sha1(2), " 0X%s\r" % sha1(3)),
         rejected=(*BLANK, "0x", sha1(1)[:38], sha1(1)[:39], sha1(1) + "00", "g" + sha1(1)[1:])),
    Case("uuid", "--keys uuid --bits 32 --seed 18446744073709551615", 300, dashed,
         spellings=(dashed(1).upper(), "{%s}" % dashed(2), sha1(3)[:32], "{%s}" % sha1(4)[:32],
                    "urn:uuid:" + dashed(5), "URN:Uuid:{%s}" % sha1(6)[:32]),
         rejected=(*BLANK, "urn:uuid:", dashed(1)[:35], "{" + dashed(1), dashed(1).replace("-", "_"), sha1(1),
                   "{urn:uuid:%s}" % dashed(1))),
    Case("int", "--keys int", 500, str, listed=("-1", str(2**63), "1234567890123456"),
         spellings=("+7", "1.0", "-0", "0" * 30 + "42", " 9\r", str(2**64 - 1), str(-2**63)),
         rejected=(*BLANK, "-", "+", "+-1", "1.5", "1e3", "0x10", "1 2", str(2**64), str(-2**63 - 1))),
    Case("frames", "--keys int --bits 4 --seed 1", 270_000, str),
    Case("fuse", "--layout fuse --bits 7 --seed 2", 60_000, image=True),
    Case("empty", "", 0, image=True),
    Case("empty-hex", "--keys hex", 0, sha1, absent=("00", "ab" * 128), rejected=("", "abc", "zz", "ab" * 129)),
    Case("exclude", "--bits 5", 1000, exclude=range(980, 2000), image=True),
    Case("universe", "--bits 4", 3000, universe=range(15_000)),
    Case("patched", "--bits 6", 3000, later=range(1000, 4000), exclude=range(3990, 4500), image=True),

    # Format version 2.
    Case("ribbon", "--layout ribbon", 47_000, image=True),
    Case("ribbon-empty", "--layout ribbon", 0, image=True),
    Case("ribbon-smallest", "--layout ribbon --bits auto --keys int", 1000, str, universe=range(40_000),
         later=range(20, 1030), image=True),
    Case("ribbon-one-bit", "--layout ribbon --bits auto --keys int --seed 4", 1500, str, universe=range(3000)),
    Case("serial", "--keys serial --layout ribbon --bits 21 --seed 3", 300, serial, listed=("0", "0f:ff", "f" * 256),
         spellings=("00:00", "FFF", "0x000fff", "0" * 300 + serial(1).upper(), " 0X%s\r" % serial(2)), absent=("fff0",),
         rejected=(*BLANK, "0x", ":", "-1", "g", "1 2", "1" + "0" * 256)),
    Case("domain", "--keys domain", 300, host, hashes=True, wide=("*.ads.test", "*.a.b.c.test", "*.zip"),
         listed=("_dmarc.x-y.test", "a" * 63 + ".test"),
         spellings=("HOST1.Example.", " ads.test\r", "x.y.ADS.test", "a.b.c.test", "z.a.b.c.test.", "zip", "x.zip"),
         absent=("x.host1.example", "xads.test", "b.c.test", "test", "zip.x"),
         rejected=(*BLANK, ".", "a..b", ".a", "a..", "*.ads.test", "a b", "é.test", "a." * 127 + "a")),
    Case("domain-allowed", "--keys domain --layout ribbon --seed 5", 300, host, wide=("*.ads.test",),
         exclude=range(290, 310), allowed=("good.ads.test", "*.cdn.ads.test"), later=range(20, 330), image=True,
         spellings=("ads.test", "x.good.ads.test", "xcdn.ads.test"),
         absent=("good.ads.test", "GOOD.ads.test.", "cdn.ads.test", "x.y.cdn.ads.test")),
    Case("ip", "--keys ip --bits 20", 300, address, image=True, exclude=range(290, 310),
         wide=("192.0.2.0/23", "172.16.0.0/14", "198.51.100.7-198.51.100.40", "2001:db9::/33", "fe80::/126"),
         allowed=("192.0.2.64/28", "172.17.0.1", "2001:db9:1::/48"),
         spellings=("010.000.001.001", "::ffff:10.0.3.1", "::FFFF:a00:501", "[2001:DB8:2:0:0:0:0:1]", "10.0.7.1/32",
                    "10.0.9.1-10.0.9.1", "192.0.3.255", "192.0.2.63", "192.0.2.80", "172.19.255.255", "198.51.100.7",
                    "198.51.100.32", "198.51.100.40", "2001:db9:7fff::1", "fe80::3"),
         absent=("::10.0.3.1", "192.0.4.0", "192.0.2.64", "192.0.2.79", "172.17.0.1", "172.20.0.0", "198.51.100.6",
                 "198.51.100.41", "2001:db9:8000::", "2001:db9:1::5", "fe80::4"),
         rejected=(*BLANK, "1.2.3", "1.2.3.256", "1.2.3.4.5", "0001.2.3.4", "[1.2.3.4]", "1::2::3", "fe80::1%eth0",
                   "192.0.2.0/23", "1.2.3.4-1.2.3.5", "1.2.3.4/33")),
]
