"""An awkward file gives the very bundle of its clean twin, or a refusal that names the cause."""
import gzip
import io
import os
import shlex
import subprocess
import zlib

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
    ("k.txt", b"\xfe\xff" + "x.test\r\nzoë😀".encode("utf-16-be"), "", ["x.test", "zoë😀"]),
    ("k.txt", "x.test\ny.test".encode("utf-32"), "", XY),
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
    ("k.csv", b"Blocked hosts\nhost\nx.test\ny.test\n", "--column host", XY),
    ("k.csv", b'host\n"a\rb\rc\rd"\n', "--column host", ["a\rb\rc\rd"]),
    ("k.csv", b'"n",host\r"1\n2\n3\n4",x.test\r5,y.test\r', "--column host", XY),
    ("k.csv", b"#\n# Feed\n#-----\nhost\nx.test\ny.test\n", "--column host", XY),
    ("k.csv", b"n|host\n1|x.test\n2|y.test\n", "--column host", XY),
    ("k.csv", b'"x,1\n', "--column 1 --no-quotes", ['"x']),
    ("k.tsv", b'say\thost\n"Hi" he said\tx.test\n"a\tb"\ty.test\n', "--column host", XY),
    ("k.csv.gz", gzip.compress("n\thost\r\n1\tx.test\r\n2\ty.test".encode("utf-16")), "--column host", XY),
    ("k.jsonl", b'{"id": 18446744073709551615}\n{"id":"-2"}\n{"id":null}\n', "--column id --keys int", ["-1", "-2"]),
    ("k.ndjson", b'{"U":"\\u00e9\\ud83d\\ude00\\u20ac"}\r\n', "--column u", ["é😀€"]),
    ("piped", b'{"a":1,"u":"x.test"}\n{"u":"y.test"}\n', "--column u", XY),
    ("k", gzip.compress(b"x.te") + gzip.compress(b"st\ny.test"), "", XY),
    ("k", b"\x50\x2a\x4d\x18\0\0\0\0" + zstd(b"x.test\n") + zstd(b"y.test"), "", XY),
    ("k.bin", records([0x88B1F, 10]), "--format u64le --keys int", [str(0x88B1F), "10"]),
    ("k.txt", b"#a\nPAR1x\nBZh91AY&SY\nx,y\n\xff\nx^y\nORCA\n", "", ["#a", "PAR1x", "BZh91AY&SY", "x,y", b"\xff", "x^y", "ORCA"]),
    ("k.txt", b"o'neil\nCORP\\amy\nwow!\n5\"\n[::1]\n", "", ["o'neil", "CORP\\amy", "wow!", '5"', "[::1]"]),
    ("k.txt", b"http://x.test/a,b\nhttp://y.test/c,d\n", "", ["http://x.test/a,b", "http://y.test/c,d"]),
    ("k.txt", b"x.test // why\ny.test\t//\nhttp://z\n", "--comment //", [*XY, "http://z"]),
    ("k.txt", b"a\\\\b\n\\N\nc\\td\n", "--escape backslash", ["a\\b", "c\td"]),
    ("k.txt", b"x.test\ntwo words\ny.test\n", "--max-bad 34%", XY),
    ("k.txt", b"Blocked hosts\n" * 9000 + b"x.test\ny.test", "--skip 9000", XY),
    ("k.txt", b"x.test\ny.test\n", "--column 1", XY),
    ("k.csv", b"Report\nmade:,today\nhost,n,m\nx.test,1,\ny.test,2,\n", "--column host", XY),
    ("k.csv", b"Blocked hosts,\n,\nhost,n\nx.test,1\ny.test,2\n", "--column host", XY),
    ("k.csv", b"#feed\n#daily\nhost,n\nx.test,1\ny.test,2\n", "--column host", XY),
    ("k.csv", b"made,today\nn,id\n1,7\n", "--column id --keys int", ["7"]),
    ("k.csv", b'1,x.test # why, and how\n2,"y.test" # no\n"3 # 4",x.test\n', "--column 2 --comment #", XY),
    ("k.csv", b'1,x.test\n2,"a"b\n3\n4,y.test\n', "--column 2 --max-bad 2", XY),
    ("k.csv", b'"C:\\dir\\",x.test\nC:\\new,y.test\n', "--column 2", XY),
    ("k.tsv", b'"n"\t"host"\n1\t"x.test"\n2\t"y.test"\n', "--column host", XY),
    ("k.tsv", b"n,host\n1,x.test\n2,y.test\n", "--column host", XY),
    ("000000_0", b"1\x01x.test\n2\x01y.test\n", "--column 2", XY),
    ("k.json", BOM + b'[\r\n  "x.test",\r\n  null,\r\n  "y.test"\r\n]', "", XY),
    ("k.json", b"[" + b'{"u":"x.test"},' * 200000 + b'{"u":"y.test"}]', "--column u", XY),
    ("k.json", b" [ ]\n", "", []),
    ("k.gz", gzip.compress(b"x.test\n") + bytes(100000) + gzip.compress(b"y.test\n") + bytes(3), "", XY),
    ("k", b"\x1f\x8bx\n\xff\xfey\n", "--keys exact --format lines", [b"\xff\xfey", b"\x1f\x8bx"]),
    ("k.csv", b"src,dst\n192.0.2.0,192.0.2.9\n192.0.2.1,255.255.255.255\n", "--keys ip --column src", ["192.0.2.0", "192.0.2.1"]),
    ("k.csv", b"ip,netmask\n192.0.2.5,255.255.255.0\n", "--keys ip --column ip", ["192.0.2.5"]),
    ("k.csv", b"ip,count\n192.0.2.0,24\n", "--keys ip --column ip", ["192.0.2.0"]),
    ("k.csv", b"404 Main Street\nJo Doe\n", "", ["404 Main Street", "Jo Doe"]),
    ("k.csv", b"id;n\n1000.000;a\n7.0;b\n", "--column id --keys int", ["1000", "7"]),
    *(("k.txt", f"\ufeff{first}\n{last}".encode(order), "", [first, last])
      for order in ("utf-16-le", "utf-16-be") for first, last in (("上海", "晚上"), ("北京", "ਪੰਜਾਬੀਪੰਜਾਬ"))),
    ("k.u64.zst", zstd(records([1, 2])), "--keys int", ["1", "2"]),
]

REFUSALS = [
    ("k.csv", b"id,host\n1,x.test\n", "", "several columns: id, host"),
    ("k.csv", b"id;host\n1;x.test\n", "--column url", "its columns are: id, host"),
    ("k.csv", b"host,host\n1,2\n", "--column host", "2 columns are named"),
    ("k.csv", b"1,5;x\n2,5;y\n", "--column 2", "--delimiter"),
    ("k.csv", b"note,host\nok,x.test\nhello, world,y.test\n", "--column host", "k.csv:3: 'hello, world,y.test' has 3 cells"),
    ("k.csv", b'a,host\n"1\n2",x.test\nlonely\n', "--column host", "k.csv:4: 'lonely' has 1 cell where the header has 2"),
    ("k.csv", b'a,host\n1,"x\n2,y\n', "--column host", "k.csv:2: a quote is never closed"),
    ("k.csv", b'a,host\n1,"x\n' + b"2,y\n" * 400000, "--column host", "k.csv:2: a quote is not closed within 1 MiB"),
    ("k.csv", b'a,host\n1,"x"y\n', "--column host", "k.csv:2: text follows a closing quote"),
    ("k.csv", b"a.test,1\nhost,n\nx.test,2\n", "--column host", "k.csv:1: 'a.test,1' is above the header"),
    ("k.csv", b"a.test\nb.test\nhost\nx.test\n", "--column host", "is above the header"),
    ("k.csv", "#art,1\n#été,2\ntag,n\n".encode(), "--column tag", "is above the header"),
    ("k.csv", b"#0f0\n#f00\ncolour\n", "--column colour", "is above the header"),
    ("k.csv", b"Al B\n" * 6 + b"name\nZoe C\n", "--column name", "--skip 6"),
    ("k.csv", b"n,host\n1,x.test\nHost,N\ny.test,2\n", "--column host", "k.csv:3: a second header"),
    ("k.csv", b"host,n\nx.test,1\ny.test,2\rz.test\n", "--column host", "k.csv:3: a carriage return"),
    ("k.csv", b"host,n\rx.test,1\ny.test,2\n", "--column host", "carriage return"),
    ("k.txt", b"a\n" * 200000 + b"x.test\ry.test\r", "", "k.txt:200001: a carriage return"),
    ("k.txt", b"a\nb\n# note\rx.test\n", "--comment #", "k.txt:3: a carriage return"),
    ("k.csv", b"host,n\nx.test,1\ny.test;2\n", "--column host", "k.csv:3: 'y.test;2' has 1 cell"),
    ("k.tsv", b"x.test\t1\ny.test,2\n", "--column 1", "k.tsv:2: 'y.test,2' has 1 cell"),
    ("k.txt", b"x.test\r\n" * 9 + "y.test\r\n".encode("utf-16-le"), "", "k.txt:10: UTF-16 in the middle"),
    ("k.txt", f"# banner\n{ONE}:31\r\n".encode(), "", "--delimiter : --column 1"),
    ("k.txt", f"{ONE}:31\n".encode(), "--column 1", "--delimiter :"),
    ("k.txt", f"{ONE}\n\n{TWO[:32]}\n".encode(), "--keys hex", "k.txt:3"),
    ("k.txt", b"1\n\x1b[2J\xff\n", "--keys int", r"k.txt:2: '\x1b[2J\xff' is not"),
    ("k.txt", b"a\n" + b"b" * (2**20 + 1) + b"\nc\n", "", "k.txt:2: a line is longer than 1 MiB"),
    ("k.txt", "x.test\ny.test\n".encode("utf-16-le"), "", "UTF-16"),
    ("k.txt", "x.test\n".encode("utf-16")[:-1], "", "cut short"),
    *(("k.txt", "\ufeffa\r\n".encode(order) + tail, "", "line 2 is 8-bit text")
      for order in ("utf-16-le", "utf-16-be") for tail in (b"bob@x.com\n", b"amy@x.test\r\n", b"amy@x.test\nbob@x.net")),
    ("k.txt", "a\n".encode("utf-16") + b"bob@x.com\n" + "c\n".encode("utf-16-le"), "", "line 2 is 8-bit text"),
    ("k.csv", b"id;n\n7;a\n1.000;b\n", "--column id --keys int", "k.csv:3: the dot in '1.000' may mark thousands"),
    ("k.txt", b"x\ny\n", "--keys int --max-bad 5", "k.txt:1: 'x' is a bad row, and no row is good"),
    ("k.txt", b"".join(b"https://x.test/%d,spam\n" % n for n in range(3)), "", "split at ','"),
    ("k.jsonl", b'{"u":"a"}\n{"v":1,"w":2}\n', "--column u", "k.jsonl:2: no field 'u' for --column among: v, w"),
    ("k.jsonl", b'{"u":"a","v":"b\n', "--column u", "k.jsonl:1: "),
    ("k.jsonl", b'{"u":"a"}{"u":"b"}\n', "--column u", "is not one JSON value"),
    ("k.jsonl", b'{"u":"a","u":"b"}\n', "--column u", "more than one field"),
    ("k.jsonl", b'{"u":["a"]}\n', "--column u", "an object or an array"),
    ("k.gz", PACKED[:-1], "", "k.gz: bad gzip data (cut short)"),
    ("k.gz", PACKED[:-8] + bytes(4) + PACKED[-4:], "", "a wrong checksum"),
    ("k.gz", b"", "", "cut short"),
    ("k.zst", zstd(PACKED)[:-1], "", "cut short"),
    ("k.txt", b"a\n" * 200000 + b"b\x7fc\n", "", r"k.txt:200001: 'b\x7fc' has a control byte"),
    ("k.txt", b"a\n'b',\n", "--keys nocase", "k.txt:2: ''b',' is in quotes"),
    ("k.txt", b"url,tag\nhttp://x.test/,a\nhttp://y.test/,b\n", "", "split at ','"),
    ("k.txt", b"Feed\n1|a\n2|b\n3|c\n", "", "split at '|'"),
    ("k.txt", b"192.0.2.1\n" * 500 + b"192.0.2.8-192.0.2.9\n", "", "k.txt:501: '192.0.2.8-192.0.2.9' is a range"),
    ("k.txt", b"x.test\n.y.test\n", "", "k.txt:2: '.y.test' is a wildcard"),
    ("k.txt", b"192.0.2.1 9\n", "--column 1", "--delimiter space"),
    ("k.txt", b"1\nx\n2\n3\n", "--keys int --max-bad 24%", "k.txt:2: 'x' is the first of 1 bad rows among 4"),
    ("k.txt", b"a\nb\\nc\n", "--max-bad 5", "k.txt:2: a backslash"),
    ("k.txt", b"a\n", "--min-count 2", "--format pwned"),
    ("k.txt", b"a,b\n", "--format lines --column 2", "has no columns"),
    ("k.txt", b"a\n", "--max-bad 100%", "--max-bad takes"),
    ("k.txt", b"a\n", "--column 0", "--column takes"),
    ("k.csv", b"<!DOCTYPE html>\n<p>Gone\n", "--column 1", "is HTML"),
    ("k.csv", b'{"error":"slow down"}\n', "", "starts like JSON"),
    ("k.json", b'{"error":"slow down"}\n', "", "choose one of its fields with --column: error"),
    ("k.csv", b"made,today\n,\nn,host\n1,x.test\n", "--column host", "--skip 2"),
    ("k.csv", b"a.test\nhost,n\nx.test,1\n", "--column host", "k.csv:1: 'a.test' is above the header"),
    ("k.csv", b"amy\nbob\nuser,note\nzoe,1\n", "--column user", "k.csv:2: 'bob' is above the header"),
    ("k.txt", b"https://x.test,phish\nhttps://y.test,spam\n", "", "split at ','"),
    ("k.csv", b"a,b\n1,2\n", "--column 3", "has no column 3"),
    ("k.csv", b"a\n" * 200 + b"1;b\n", "", "k.csv:201: '1;b' may have several cells"),
    ("k.csv", b'1,a\n2,"b\n3,c\n4,d",e\n5,f\n6,g\n', "--column 2 --max-bad 2", "k.csv:2: "),
    ("k.csv", b"1,C:\\dir\n", "--column 2 --escape backslash", "starts no escape"),
    ("k.csv", b"n,id\n" + b"1,100\n" * 90000 + b"2,1.5E+17\n", "--column id", "k.csv:90002: '1.5E+17' is a number that was rounded"),
    ("k.json", b'["a","b"', "", "cut short"),
    ("k.json", b'["a",', "", "cut short"),
    ("k.json", b"[", "", "cut short"),
    ("k.json", b'["a",]', "", "is not a JSON value"),
    ("k.json", b'["a"]\n["b"]\n', "--max-bad 5", "k.json:1: text follows the JSON array"),
    ("k.json", b'{\n  "u": "a"\n}\n', "--column u", "several lines"),
    ("k.jsonl", b'{"u":"a","n":NaN}\n', "--column u", "is not one JSON value"),
    ("k.jsonl", b'{"u":"a","n":' + b"[" * 100000 + b"\n", "--column u", "is not one JSON value"),
    ("k.gz", PACKED + b"junk after the end", "", "bad gzip data"),
    ("k.gz", gzip.compress(gzip.compress(PACKED)), "", "several times over"),
    ("k", zlib.compress(b"a\nb\n"), "", "a deflate stream"),
    ("k.snappy", b"\0\0\0\4\0\0\0\6\4\x0ca\nb\n", "", "snappy"),
    ("k", b"\xff\6\0\0sNaPpY\1", "", "snappy"),
    ("k", b"ORC\x11\0\0\n", "", "an ORC file"),
    ("k.u64", bytes(9), "", "1 bytes into an 8-byte record"),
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
            with self.subTest(content=content[:80]):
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

    def test_bgzip_needs_its_end_block(self):
        packed = subprocess.run(["bgzip"], input="\n".join(keys(20000)).encode(), capture_output=True, check=True).stdout
        self.assertEqual(self.read(self.build(packed)), self.clean_bundle(keys(20000)))
        self.refused("build", self.write("cut.gz", packed[:-28]), "-o", "x", says="bgzip's end block is missing")

    def test_gzip_members_whose_names_cross_any_boundary(self):
        packed = io.BytesIO()
        for number, key in enumerate(keys(3000)):
            with gzip.GzipFile("n" * (number % 200), "wb", number % 10, packed) as member:
                member.write(f"{key}\n".encode())
        self.assertEqual(self.read(self.build(packed.getvalue())), self.clean_bundle(keys(3000)))

    def test_long_zstd_windows_take_turns_under_the_cap(self):
        for part in range(6):
            packed = subprocess.run(["zstd", "--long=27", "-cq"], input="\n".join(keys(9, 9 * part)).encode(), capture_output=True, check=True)
            self.write(f"in/{part}.zst", packed.stdout)
        self.xorpack("build", "in", "-o", "set.xpkz", "--threads", 32, "--memory", "512M")
        self.assertEqual(self.read("set.xpkz"), self.clean_bundle(keys(54)))

    def test_query_judges_only_its_first_lines(self):
        bundle = self.build(["a", "b c"], "--format", "lines", "--bits", 32)
        self.assertEqual(self.xorpack("query", bundle, "-c", stdin=b"x\n" * 100 + b'b c\n"q"\n*.x.test\n').stdout, b"1\n")
        self.refused("query", bundle, stdin=b"a\nb c\n", says="stdin:2")

    def test_the_summary_counts_and_shows_what_was_skipped(self):
        self.write("in/_SUCCESS", "")
        self.write("in/k.csv", "My list\nn,host\n# note\n1,x.test\nbad\n2,\nworse\n")
        arguments = ("build", "in", "--column", "host", "--comment", "#", "--max-bad", 2, "-o", "set.xpkz")
        summary = self.xorpack(*arguments).stderr
        for note in ("2 bad rows, such as in/k.csv:5: 'bad'", "and in/k.csv:7: 'worse'", "1 line at the top, in/k.csv:1: 'My list'",
                     "1 header, in/k.csv:2", "1 comment, in/k.csv:3", "1 name that starts with _ or ., in/_SUCCESS"):
            self.assertIn(note, summary)
        source = self.report(*arguments)["sources"][0]
        self.assertEqual([source[count] for count in ("keys", "empty", "skipped", "bad")], [1, 1, 3, 2])

    def test_a_command_that_is_refused_is_not_waited_for(self):
        self.write("set.ini", "[members feed]\ncommand = yes two words\n")
        self.refused("build", "--set", "set.ini", "-o", "set.xpkz", says="white space")

    def test_a_failed_command_is_blamed_for_its_cut_output(self):
        self.write("cut.gz", PACKED[:-9])
        self.write("set.ini", "[members feed]\ncommand = (cat cut.gz && exit 7) | cat\n")
        self.refused("build", "--set", "set.ini", "-o", "set.xpkz", says="exit status 7")

    def test_many_files_fit_the_smallest_cap(self):
        """Links to a few files, which are quicker to make than as many files."""
        (self.dir / "in").mkdir()
        for number in range(150000):
            if number % 50000 == 0:
                target = self.dir / self.write(f"part{number}", keys(1, number))
            os.link(target, f"{self.dir}/in/part-{number:06}-3f2a9c1e-7b4d-4e8a-9c21-5d6e7f8a9b0c-c000.txt")
        self.assertLess(self.peak_memory("build", "in", "--memory", "32M", "-o", "set.xpkz"), 32 << 20)
        self.assertEqual(self.inspect("set.xpkz")["keys"], 3)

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
