"""An awkward file gives the very bundle of its clean twin, or a refusal that names the cause."""
import bz2
import gzip
import lzma
import os
import shlex
import subprocess

from crafted import records
from harness import CommandTest, keys

BOM = b"\xef\xbb\xbf"
XY = ["x.test", "y.test"]
ONE, TWO = "ab" * 20, "0c" * 20
PACKED = gzip.compress("\n".join(keys(5000)).encode())


def zstd(data):
    return subprocess.run(["zstd", "-cq"], input=data, capture_output=True, check=True).stdout


TWINS = [
    ("k.txt", BOM + b" x.test \r\n\r\n" + BOM + b"y.test\xc2\xa0", "", XY),
    ("k.txt", b"x.test\ry.test\r", "", XY),
    ("k.txt", b"x.test\ry.test\r\rx.test\n", "", XY),
    ("k.txt", b"x.test\r\r\n\r y.test\r \n", "", XY),
    ("k.txt", b"\xfe\xff" + "x.test\r\nzoë 😀".encode("utf-16-be"), "", ["x.test", "zoë 😀"]),
    ("k.txt", "x.test\ny.test".encode("utf-32"), "", XY),
    ("k.txt", b"#a\nPAR1x\nBZh91AY&SY\nx,y\n\xff\x00\n", "", ["#a", "PAR1x", "BZh91AY&SY", "x,y", b"\xff\x00"]),
    ("k.txt", b"! banner\n  ! more\nx.test\ny.test\n", "--comment !", XY),
    ("k.txt", f"# feed\n#1\n{ONE.upper()}\n0x{TWO}\n".encode(), "--keys hex", [ONE, TWO]),
    ("k.txt", f"{ONE.upper()}:31\r\n{TWO}:1".encode(), "--keys hex --delimiter : --column 1", [ONE, TWO]),
    ("k.csv", f"{ONE}:31\n".encode(), "--format lines", [f"{ONE}:31"]),
    ("hosts", b"# hosts\n  0.0.0.0 \t x.test # ads\n::1\ty.test\r\n", "--delimiter space --column 2 --comment #", XY),
    ("k.csv", b'x.test\n"y.test"\n', "", XY),
    ("k.CSV", b'5" disk,x.test\n "a,b" , "y.test"\n,\n', "--column 2", XY),
    ("k.csv", b"sep=;\n1,5;x.test\n2,5;y.test\n", "--column 2", XY),
    ("k.csv", b"Host\n\nn;HOST\n1,5;x.test\n2;\n3;y.test\n", "--column host", XY),
    ("k.csv", b",host\n0,x.test\n1,host\n", "--column host", ["x.test", "host"]),
    ("k.csv", b"host\nx.test\nhost\n", "--column host", ["x.test", "host"]),
    ("k.csv", b'# Feed, daily\n# "host","n"\n"x.test","1"\n"y.test","2"\n# end\n', "--column host --comment #", XY),
    ("k.csv", b"c,n\n#f00,1\n" + BOM + b"c,n\n# 2 rows, 5\n#0f0,2\n#end\n", "--column n --keys int", ["1", "2"]),
    ("k.csv", b'n,host\r"1\n2",x.test\r3,y.test\r', "--column host", XY),
    ("k.csv", b'n,host\n"1\r2",x.test\n3,y.test\n', "--column host", XY),
    ("k.csv", b'n,host\n1,x.test\n"N","Host"\r\n3,y.test\n', "--column host", XY),
    ("k.csv", b"type,host\nhost,x.test\nhost,host\n,type\n", "--column host", ["x.test", "host", "type"]),
    ("k.csv", b"Report\nmade,today\nn,host\n1,x.test\n2,y.test\n", "--column host", XY),
    ("k.csv", b"made,today\n,\nn,host\n1,x.test\n2,y.test\n", "--column host", XY),
    ("k.csv", b"Blocked hosts\nhost\nx.test\ny.test\n", "--column host", XY),
    ("k.csv", b'host,n\nx.test,1\ny.test\n"a;b"\n', "--column host", [*XY, "a;b"]),
    ("k.csv", b"x.test,1\ny.test,2\na;b\n", "--column 1 --delimiter ,", [*XY, "a;b"]),
    ("k.csv", b'host\n"a\rb\rc\rd"\n', "--column host", ["a\rb\rc\rd"]),
    ("k.csv", b'"n",host\r"1\n2\n3\n4",x.test\r5,y.test\r', "--column host", XY),
    ("k.csv", b"#\n# Feed\n#-----\nhost\nx.test\ny.test\n", "--column host", XY),
    ("k.csv", b"#feed\n#daily\nn,host\n1,x.test\n2,y.test\n", "--column host", XY),
    ("k.csv", b"n|host\n1|x.test\n2|y.test\n", "--column host", XY),
    ("k.csv", b'"x,1\n', "--column 1 --no-quotes", ['"x']),
    ("k.tsv", b'say\thost\n"Hi" he said\tx.test\n"a\tb"\ty.test\n', "--column host", XY),
    ("k.csv.gz", gzip.compress("n\thost\r\n1\tx.test\r\n2\ty.test".encode("utf-16")), "--column host", XY),
    ("k.jsonl", b'{"id": 18446744073709551615}\n{"id":"-2"}\n{"id":null}\n', "--column id --keys int", ["-1", "-2"]),
    ("k.ndjson", b'{"U":"\\u00e9\\ud83d\\ude00\\u20ac"}\r\n', "--column u", ["é😀€"]),
    ("piped", b'{"a":1,"u":"x.test"}\n{"u":"y.test"}\n', "--column u", XY),
    ("k.jsonl", b'{"only":"x.test"}\n"y.test"\n', "", XY),
    ("k", gzip.compress(b"x.te") + gzip.compress(b"st\ny.test"), "", XY),
    ("k", b"\x50\x2a\x4d\x18\0\0\0\0" + zstd(b"x.test\n") + zstd(b"y.test"), "", XY),
    ("k.bin", records([0x88B1F, 10]), "--format u64le --keys int", [str(0x88B1F), "10"]),
    ("k.u64.zst", zstd(records([1, 2])), "--keys int", ["1", "2"]),
]

REFUSALS = [
    ("k.csv", b"id,host\n1,x.test\n", "", "several columns: id, host"),
    ("k.csv", b"id;host\n1;x.test\n", "--column url", "its columns are: id, host"),
    ("k.csv", b"host,host\n1,2\n", "--column host", "2 columns named"),
    ("k.csv", b"1,5;x\n2,5;y\n", "--column 2", "--delimiter"),
    ("k.csv", b"note,host\nok,x.test\nhello, world,y.test\n", "--column host", "k.csv:3: 3 cells where the header has 2"),
    ("k.csv", b'a,host\n"1\n2",x.test\nlonely\n', "--column host", "k.csv:4: the row 'lonely' has no column host"),
    ("k.csv", b'a,host\n1,"x\n2,y\n', "--column host", "k.csv:2: a quote is never closed"),
    ("k.csv", b'a,host\n1,"x\n' + b"2,y\n" * 400000, "--column host", "k.csv:2: a quote is not closed within 1 MiB"),
    ("k.csv", b'a,host\n1,"x"y\n', "--column host", "k.csv:2: text follows a closing quote"),
    ("k.csv", b"a.test,1\nhost,n\nx.test,2\n", "--column host", "k.csv:2: the rows above this header look like data"),
    ("k.csv", b"a.test\nb.test\nhost\nx.test\n", "--column host", "k.csv:3: the rows above"),
    ("k.csv", "#art,1\n#été,2\ntag,n\n".encode(), "--column tag", "k.csv:3: the rows above"),
    ("k.csv", b"#0f0\n#f00\ncolour\n", "--column colour", "k.csv:3: the rows above"),
    ("k.csv", b"Al B\n" * 6 + b"name\nZoe C\n", "--column name", "k.csv:7: the rows above"),
    ("k.csv", b"n,host\n1,x.test\nHost,N\ny.test,2\n", "--column host", "k.csv:3: a second header"),
    ("k.csv", b"host,n\nx.test,1\ny.test,2\rz.test\n", "--column host", "k.csv:3: a carriage return"),
    ("k.csv", b"host,n\rx.test,1\ny.test,2\n", "--column host", "k.csv:1: a carriage return"),
    ("k.txt", b"a\n" * 200000 + b"x.test\ry.test\r", "", "k.txt:200001: a carriage return"),
    ("k.txt", b"a\nb\n# note\rx.test\n", "--comment #", "k.txt:3: a carriage return"),
    ("k.csv", b"host,n\nx.test,1\ny.test;2\n", "--column host", "k.csv:3: the row seems to have another delimiter"),
    ("k.tsv", b"x.test\t1\ny.test,2\n", "--column 1", "k.tsv:2: the row seems to have another delimiter"),
    ("k.txt", b"x.test\r\n" * 9 + "y.test\r\n".encode("utf-16-le"), "", "k.txt:10: UTF-16 in the middle"),
    ("k.txt", f"# banner\n{ONE}:31\r\n".encode(), "", "--delimiter : --column 1"),
    ("k.txt", f"{ONE}:31\n".encode(), "--column 1", "--delimiter :"),
    ("k.txt", f"{ONE}\n\n{TWO[:32]}\n".encode(), "--keys hex", "k.txt:3"),
    ("k.txt", b"1\n\x1b[2J\xff\n", "--keys int", r"k.txt:2: '\x1b[2J\xff' is not"),
    ("k.txt", b"a\n" + b"b" * (2**20 + 1) + b"\nc\n", "", "k.txt:2: a line is longer than 1 MiB"),
    ("k.txt", "x.test\ny.test\n".encode("utf-16-le"), "", "UTF-16"),
    ("k.txt", "x.test\n".encode("utf-16")[:-1], "", "cut short"),
    ("k.jsonl", b'{"u":"a"}\n{"v":1,"w":2}\n', "--column u", "k.jsonl:2: no field 'u'; mend the line, or give --column one of: v, w"),
    ("k.jsonl", b'{"u":"a","v":"b\n', "--column u", "k.jsonl:1: broken JSON"),
    ("k.jsonl", b'{"u":"a"}{"u":"b"}\n', "--column u", "broken JSON"),
    ("k.jsonl", b'{"u":"a","u":"b"}\n', "--column u", "more than one field"),
    ("k.jsonl", b'{"u":["a"]}\n', "--column u", "object or array"),
    ("k.json", b'[{"u":"a"}]\n', "--column u", "jq -c '.[]'"),
    ("k.gz", PACKED[:-1], "", "k.gz: bad gzip data (cut short)"),
    ("k.gz", PACKED[:-8] + bytes(4) + PACKED[-4:], "", "incorrect data check"),
    ("k.gz", b"", "", "cut short"),
    ("k.zst", zstd(PACKED)[:-1], "", "cut short"),
    ("k.u64", bytes(9), "", "1 bytes into an 8-byte record"),
    ("k", lzma.compress(b"a"), "", "xz -dc"),
    ("k", bz2.compress(b"a"), "", "bzip2 -dc"),
    ("k", b"PK\3\4\x14\0", "", "unzip -p"),
    ("k", b"SQLite format 3\0", "", "sqlite3"),
    ("k", b"PAR1\x15\4", "", "Parquet"),
]


class Inputs(CommandTest):
    def clean_bundle(self, lines, options=()):
        rule = options[options.index("--keys"):][:2] if "--keys" in options else []
        content = b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
        bundle = self.build(content, "--format", "lines", *rule, output="clean.xpkz")
        self.assertEqual(self.inspect(bundle)["keys"], len(lines))
        return self.read(bundle)

    def test_awkward_files_equal_their_clean_twins(self):
        for name, content, options, lines in TWINS:
            with self.subTest(content=content):
                options = shlex.split(options)
                self.assertEqual(self.read(self.build(content, *options, name=name)), self.clean_bundle(lines, options))

    def test_refusals_name_place_and_cause(self):
        for name, content, options, message in REFUSALS:
            with self.subTest(content=content[:60]):
                self.refused("build", self.write(name, content), "-o", "set.xpkz", *shlex.split(options), says=message)
                self.assertNotIn("set.xpkz", self.listing())

    def test_exact_keeps_every_byte(self):
        self.assertEqual(self.inspect(self.build(b"a\na\r\n a\nA\n", "--keys", "exact"))["keys"], 4)

    def test_format_lines_keeps_a_carriage_return_in_a_key(self):
        self.xorpack("query", self.build(b"a\rb\rc\n", "--format", "lines"), "-k", "a\rb\rc")

    def test_a_line_of_exactly_the_limit_is_a_key(self):
        self.assertEqual(self.inspect(self.build(["a", "z" * 2**20, "b"]))["keys"], 3)

    def test_an_endless_line_is_refused(self):
        self.refused("build", "/dev/zero", "--format", "lines", "-o", "set.xpkz", says="longer than 1 MiB")

    def test_a_bundle_is_not_keys(self):
        self.refused("build", self.build(["a"]), "-o", "x", says="is an xorpack bundle")

    def test_compressed_stdin(self):
        self.xorpack("build", "-", "-o", "set.xpkz", stdin=zstd("\n".join(keys(200000)).encode()))
        self.assertEqual(self.read("set.xpkz"), self.clean_bundle(keys(200000)))

    def test_a_directory_of_parts(self):
        for part in range(300):
            text = "\n".join(["n,key"] + [f"1,{key}" for key in keys(10, 10 * part)]).encode()
            self.write(f"in/day={part % 7}/part-{part}.csv.gz", gzip.compress(text))
        for name, content in (("_SUCCESS", "x"), (".part-0.crc", b"\0"), (".hidden/part.csv", "x"), ("empty.csv", "")):
            self.write(f"in/{name}", content)
        self.xorpack("build", "in", "--column", "key", "-o", "set.xpkz", "--threads", 4)
        self.assertEqual(self.read("set.xpkz"), self.clean_bundle(keys(3000)))
        os.symlink("gone", self.dir / "in/link.csv")
        self.refused("build", "in", "--column", "key", "-o", "set.xpkz", says="link.csv")
