"""Each remedy is taken out of the refusal that prints it, and must then give the right set."""
import csv
import io
import json
import re
import shlex
import sqlite3
import struct
import subprocess

from exact_sets import SetTest

KEYS = ['say "hi"', '"q"', "Doe, J", "zoë", "o'neil", "9007199254740993123", None, "CORP\\nancy", "plain"]
WORDS = ['5"', "a,b", "zoë", "o'neil", "9007199254740993123", "plain", "NULL"]
DIGESTS = ["5baa61e4c9b93f3f0682250b6cf8331b7ee68fd8", "b7a875fc1ea228b9061041b7cec4bd3c52ab3ce3"]
NAMES = ["a.example", "b.example"]


def table(rows, **settings):
    text = io.StringIO()
    csv.writer(text, **settings).writerows(rows)
    return text.getvalue()


def lines(cells, form="{}"):
    return "".join(form.format(cell) + "\n" for cell in cells if cell)


NUMBERED = list(enumerate(KEYS))
CSV = table([("n", "key"), *NUMBERED])
COPY = "".join(f"{n}\t" + (key.replace("\\", "\\\\") if key else "\\N") + "\n" for n, key in NUMBERED)

# A file, its options, and the keys that were meant. Then each remedy in turn: as the refusal must word
# it, and the options that the user gives next.
OPTIONS = [
    ("k.txt", lines(KEYS), "", KEYS, [("--format lines", "--format lines")]),
    ("k.txt", table([key] for key in KEYS), "", KEYS, [("--format csv", "--format csv"), ("--escape none", "--format csv --escape none")]),
    ("k.txt", "# list\n" + lines(WORDS, "{} # why"), "", WORDS, [("--comment '#'", "--comment #")]),
    ("k.txt", lines(WORDS, "7 {}"), "", WORDS, [("--delimiter space and a --column", "--delimiter space --column 2")]),
    ("k.txt", lines(WORDS, "7\t{}"), "", WORDS, [("--column", "--column 2")]),
    ("k.txt", lines(WORDS, "7|{}"), "", WORDS, [("--column", "--column 2")]),
    ("k.txt", lines(WORDS) + "oh no\n", "", WORDS, [("--max-bad N", "--max-bad 1")]),
    ("k.txt", "CORP\\\\amy\n\\N\n", "", ["CORP\\amy"], [("--escape backslash", "--escape backslash")]),
    ("k.txt", "CORP\\nancy\n", "", ["CORP\\nancy"], [("--escape none", "--escape none")]),
    ("k.txt", json.dumps(KEYS), "", KEYS, [("--format json", "--format json")]),
    ("k.txt", lines(json.dumps({"k": key}) for key in KEYS), "", KEYS,
     [("--format json", "--format json"), ("--column: k", "--format json --column k")]),
    ("k.txt", "<html>\n", "", ["<html>"], [("--format lines", "--format lines")]),
    ("k.txt", lines(NAMES, "0.0.0.0 {}"), "", NAMES, [("--keys domain", "--keys domain")]),
    ("k.txt", lines(NAMES, "*.{}"), "", NAMES, [("--keys domain", "--keys domain")]),
    ("k.txt", "::1 a.example\n::1 b.example b.example\n", "--delimiter space --column 2", NAMES, [("--keys domain alone", "--keys domain")]),
    ("k.txt", "::1 a.example b.example\n", "--delimiter space --column 2", NAMES, [("--keys domain alone", "--keys domain")]),
    ("k.txt", "::1 a.example b.example\n", "--delimiter space --column 2", NAMES[:1], [("--format csv", "--delimiter space --column 2 --format csv")]),
    ("k.txt", "192.0.2.0/24\n", "", ["192.0.2.9"], [("--keys ip", "--keys ip")]),
    ("k.txt", "192.0.2.1\t9\n", "--keys ip", ["192.0.2.1"], [("--column", "--keys ip --column 1")]),
    ("k.txt", lines(NAMES, "{} CNAME ."), "", NAMES, [("--keys domain", "--keys domain")]),
    ("k.txt", lines(NAMES, "{} 7"), "--keys domain", NAMES, [("--delimiter space", "--keys domain --delimiter space --column 1")]),
    ("k.txt", "192.0.2.1:80\n", "--keys ip", ["192.0.2.1"], [("--delimiter : --column 1", "--keys ip --delimiter : --column 1")]),
    ("k.txt", "192.0.2.0 255.255.255.0\n", "", ["192.0.2.9"], [("--keys ip", "--keys ip")]),
    ("k.txt", "7,a.example\n", "", NAMES[:1], [("--column", "--column 2")]),
    ("k.txt", "a,b\n", "", ["a,b"], [("--format lines", "--format lines")]),
    ("k.txt", "http://a.example/x,spam,2024\n", "", ["http://a.example/x"], [("--column", "--column 1")]),
    ("k.txt", lines(NAMES, "http://{}/x|spam"), "", [f"http://{name}/x" for name in NAMES], [("--column", "--column 1")]),
    ("k.csv", lines(NAMES, "0.0.0.0 {}"), "", NAMES, [("--keys domain", "--keys domain")]),
    ("k.csv", lines(DIGESTS, "{}  a.bin"), "--column 1", DIGESTS, [("--keys hex", "--keys hex --column 1")]),
    ("k.csv", "404: Not Found", "", ["404: Not Found"], [("--format lines", "--format lines")]),
    ("k.csv", "id,n\n1001.00,a\n", "--column id", ["1001"], [("--keys int", "--column id --keys int")]),
    ("k.txt", "http://a.example/\n", "--keys domain", ["http://a.example/"], [("--keys text", "--keys text")]),
    ("k.txt", "id\n9007199254740993123\n", "--keys int", ["9007199254740993123"], [("--skip 1", "--keys int --skip 1")]),
    ("k.txt", lines(DIGESTS, "{}  a b.bin"), "", DIGESTS, [("--keys hex", "--keys hex")]),
    ("k.txt", lines(DIGESTS, "{}:7"), "", DIGESTS, [("--format pwned", "--format pwned")]),
    ("k.txt", lines(DIGESTS, "{}:7"), "", DIGESTS, [("--delimiter : --column 1", "--delimiter : --column 1")]),
    ("5BAA6.txt", f"{DIGESTS[0][5:]}:7", "--delimiter : --column 1", DIGESTS[:1], [("only --format pwned", "--format pwned")]),
    ("k.txt", "a\rb\nc\n", "", ["a\rb", "c"], [("--format lines", "--format lines")]),
    ("k.bin", struct.pack("<2Q", 7, 8), "", ["7", "8"], [("--format u64le", "--format u64le")]),
    ("k.csv", CSV, "", KEYS, [("--column", "--column key"), ("--escape none", "--column key --escape none")]),
    ("k.csv", "made,today\n" + CSV, "--column key --escape none", KEYS, [("--skip 1", "--column key --escape none --skip 1")]),
    ("k.csv", "Title\n" + table(NUMBERED), "--column 2 --escape none", KEYS, [("--skip N", "--column 2 --escape none --skip 1")]),
    ("k.csv", "#end\n" + table(NUMBERED), "--column 2 --escape none", KEYS, [("--comment '#'", "--column 2 --escape none --comment #")]),
    ("k.csv", table([("key", "key"), *NUMBERED]), "--column key --escape none", KEYS, [("--skip 1", "--column 2 --escape none --skip 1")]),
    ("k.csv", lines(WORDS, "1,5;{}"), "--column 2", WORDS, [("--delimiter", "--column 2 --delimiter ;")]),
    ("k.txt", lines(WORDS, "1:{}"), "--column 2", WORDS, [("--delimiter", "--column 2 --delimiter :")]),
    ("k.tsv", lines(WORDS, "{};1"), "--column 1", WORDS, [("--delimiter", "--column 1 --delimiter ;")]),
    ("k.csv", "a\n" * 200 + "b;c\n", "", ["a", "b;c"], [("--delimiter", "--delimiter ,")]),
    ("k.csv", '1,"Weird\n2,zoë\n', "--column 2", ['"Weird', "zoë"], [("--no-quotes", "--column 2 --no-quotes")]),
    ("k.csv", table(NUMBERED, doublequote=False, escapechar="\\"), "--column 2", KEYS, [("--escape backslash", "--column 2 --escape backslash")]),
    ("k.csv", "1,C:\\dir\n", "--column 2 --escape backslash", ["C:\\dir"], [("--escape none", "--column 2 --escape none")]),
    ("k.tsv", table(NUMBERED, delimiter="\t"), "--column 2 --escape none", KEYS, [("--format csv", "--column 2 --escape none --format csv")]),
    ("k.tsv", COPY, "--column 2", KEYS,
     [("--no-quotes", "--column 2 --no-quotes"), ("--escape backslash", "--column 2 --no-quotes --escape backslash")]),
    ("k.csv", "id,n\n1001.0,a\n,b\n", "--column id", ["1001"], [("--keys int", "--column id --keys int")]),
    ("k.csv", "v,n\n1.0,a\n2.5E+10,b\n", "--column v", ["1.0", "2.5E+10"], [("--keys exact", "--column v --keys exact")]),
    ("k.csv", "ip,n\n192.0.2.1,a\n198.51.100.0/24,b\n", "--column ip", ["192.0.2.1", "198.51.100.7"], [("--keys ip", "--column ip --keys ip")]),
    ("k.json", '["a.example","*.b.example"]', "", ["a.example", "x.b.example"], [("--keys domain", "--keys domain")]),
]

# A file and its options. Then the options for what the printed command makes of it, and keys that it must hold.
RANGE = ["192.0.2.16", "192.0.2.25", "192.0.2.31"]
COMMANDS = [
    ("k.txt", "# feed\nStart\tEnd\tNetmask\n192.0.2.0\t192.0.2.255\t24\n", "--keys ip --column 1", "--keys ip", RANGE),
    ("k.csv", 'start,end\r\n"192.0.2.16","192.0.2.31"\r\n\r\n', "--keys ip --column start", "--keys ip", RANGE),
    ("k.csv", "n;first_ip;last_ip\n1;192.0.2.16;192.0.2.31\n", "--keys ip --column 3 --skip 1", "--keys ip", RANGE),
    ("k.csv", "192.0.2.0,192.0.2.255,NL\n", "--column 1", "--keys ip", RANGE),
    ("k.csv", "network,prefix\n192.0.2.16,28\n2001:db8::,32\n", "--keys ip --column 1", "--keys ip", [*RANGE, "2001:db8::9"]),
    ("k.csv", "192.0.2.16,/28\n", "--keys ip --column 1", "--keys ip", RANGE),
    ("k.txt", "192.0.2.16 255.255.255.240\n", "--keys ip --delimiter space --column 1", "--keys ip", RANGE),
    *((name, mark.join(NAMES) + "\n", rule, rule, NAMES)
      for name in ("k.txt", "k.csv") for mark in (",", ", ", ";", "|", "\t", " ") for rule in ("", "--keys domain")),
    ("k.txt", ",".join(RANGE), "--keys ip", "--keys ip", RANGE),
    ("k.txt", "a@x.test,\r\nb@x.test,\r\nc@x.test\r\n", "", "", ["a@x.test", "b@x.test", "c@x.test"]),
    ("k.csv", "7;\n8\n", "--keys int", "--keys int", ["7", "8"]),
    ("k.csv", 'id,n\n="007",a\n"=""008""",b\n', "--column id", "--column id", ["007", "008"]),
]


class Remedies(SetTest):
    def shell(self, command):
        subprocess.run(["bash", "-ec", command], cwd=self.dir, check=True, capture_output=True)

    def run_printed_command(self, name, *options):
        result = self.try_build(name, *options)
        self.assert_refused(result)
        command = re.search("`(.*?)`", result.stderr)[1]
        for placeholder, word in (("FILE", name), ("DIR", "out"), ("NEW", "new.txt"), ("NAME", "key"), ("TABLE", "t")):
            command = re.sub(rf"\b{placeholder}\b", word, command)
        self.shell(command)

    def test_options(self):
        for name, content, options, keys, steps in OPTIONS:
            with self.subTest(content=content[:80], options=options):
                self.write(name, content)
                for remedy, next_options in steps:
                    result = self.try_build(name, *shlex.split(options))
                    self.assert_refused(result)
                    self.assertIn(remedy, result.stderr)
                    options = next_options
                self.assert_built(name, *shlex.split(options))
                self.assert_set(keys)

    def test_commands(self):
        for name, content, options, next_options, keys in COMMANDS:
            with self.subTest(name=name, content=content, options=options):
                self.run_printed_command(self.write(name, content), *shlex.split(options))
                self.assert_built("new.txt", *shlex.split(next_options))
                self.assertEqual(self.count_maybes(keys), len(keys))

    def test_edits_by_hand(self):
        for name, content, options, says, cut, key in (
                ("k.txt", "a.example.rpz.test. CNAME .\n", "--keys domain", "without that", ".rpz.test.", "a.example"),
                ("k.csv", "id;n\n1.000;a\n", "--keys int --column id", "plain digits", ".", "1000")):
            self.assertIn(says, self.try_build(self.write(name, content), *options.split()).stderr)
            self.assert_built(self.write(name, content.replace(cut, "")), *options.split())
            self.assert_set([key])

    def test_no_quotes_is_not_offered_to_a_file_that_quotes(self):
        result = self.try_build(self.write("k.csv", CSV + '9,"a"b\n'), "--column", "key", "--escape", "none")
        self.assertIn("text follows a closing quote", result.stderr)
        self.assertNotIn("--no-quotes", result.stderr)

    def test_archives(self):
        """Their files end without a newline, so a pipe would join two keys."""
        for archive, command in (("k.zip", "python3 -m zipfile -c k.zip a.csv b.csv"), ("k.tgz", "tar -czf k.tgz a.csv b.csv")):
            with self.subTest(archive):
                self.write("a.csv", CSV.rstrip())
                self.write("b.csv", "key,n\nlast,1")
                self.shell(f"rm -rf out; {command}")
                self.run_printed_command(archive)
                self.assert_built("out", "--column", "key", "--escape", "none")
                self.assert_set([*KEYS, "last"])

    def test_other_compression(self):
        for extension, command in (("xz", "xz"), ("bz2", "bzip2"), ("lz4", "lz4 -m --rm")):
            with self.subTest(extension):
                self.shell(f"{command} {self.write('k.csv', CSV)}")
                self.run_printed_command(f"k.csv.{extension}")
                self.assert_built("k.csv", "--column", "key", "--escape", "none")
                self.assert_set(KEYS)

    def test_sqlite(self):
        with sqlite3.connect(self.dir / "k.db") as database:
            database.execute("CREATE TABLE t (key)")
            database.executemany("INSERT INTO t VALUES (?)", [(int(key) if key and key.isdigit() else key,) for key in KEYS])
        self.run_printed_command("k.db")
        self.assert_built("keys.csv", "--column", "key", "--escape", "none")
        self.assert_set(KEYS)

    def test_conversions(self):
        for content in (lines(WORDS).encode("utf-16-le"), lines(WORDS).encode("utf-16-be"), lines(WORDS).replace("\n", "\r", 2)):
            with self.subTest(content):
                self.run_printed_command(self.write("k.txt", content))
                self.assert_built("new.txt")
                self.assert_set(WORDS)
