"""Seeded random tables, written by real programs. The right options give the exact set, and fewer
give that or a refusal."""
import csv
import hashlib
import io
import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from exact_sets import SetTest

PIECES = ['"', '""', "'", ",", ";", "|", "\t", "\n", "\r", "\r\n", "\\", "\\\\", "\\N", "\\n", '\\"', " ", "#", "é", "😀",
          "NULL", "\x01", "\x08", "{", "[", "9007199254740993", "a", "n", "example.com"]
SEEDS = range(int(os.environ.get("XORPACK_SEEDS", 15)))


def random_rows(seed):
    """Three columns, of which the middle one has the keys. Few kinds of hostility at a time, so that
    one refusal does not hide the next misreading."""
    dice = random.Random(seed)
    pieces, share = dice.sample(PIECES, dice.choice([1, 2, 3, 8])), dice.choice([0.05, 0.2, 0.4])

    def cell():
        if dice.random() > share:
            return f"w{dice.randrange(1000)}"
        return dice.choice([None, ""] + 6 * ["".join(dice.choice([*pieces, "x"]) for _ in range(dice.randint(1, 4)))])

    return [[cell() for _ in range(3)] for _ in range(dice.choice([12, 40, 300]))]


class ProducerTest(SetTest):
    def check(self, name, content, keys, right, *fewer):
        self.write(name, content)
        with self.subTest(content=content[:300], options=right):
            self.assert_built(name, *right.split())
            self.assert_set(keys)
        for options in fewer:
            with self.subTest(content=content[:300], options=options):
                result = self.try_build(name, *options.split())
                if result.returncode:
                    self.assert_refused(result)
                else:
                    self.assert_set(keys)


class Python(ProducerTest):
    def test_csv(self):
        dialects = [({}, "--format csv"), ({"quoting": csv.QUOTE_ALL, "delimiter": ";"}, "--format csv"),
                    ({"dialect": "excel-tab"}, "--format csv"), ({"delimiter": "|"}, "--format csv"),
                    ({"doublequote": False, "escapechar": "\\"}, "--escape backslash")]
        for seed in SEEDS:
            rows = random_rows(seed)
            keys = [row[1] for row in rows]
            settings, right = dialects[seed % len(dialects)]
            right += "" if "escape" in right else " --escape none"

            def written(rows):
                text = io.StringIO()
                csv.writer(text, **settings).writerows(rows)
                return text.getvalue()

            self.check("named", written([["a", "key", "b"], *rows]), keys, f"--column key {right}", "--column key", "")
            delimiter = "tab" if "dialect" in settings else settings.get("delimiter", ",")
            self.check("numbered", written(rows), keys, f"--column 2 --delimiter {delimiter} {right}", "--column 2")
            self.check("alone", written([key] for key in keys), keys, f"--delimiter {delimiter} {right}", "")

    def test_json(self):
        for seed in SEEDS:
            rows = random_rows(seed)
            keys, ascii_only = [row[1] for row in rows], seed % 2 == 0
            objects = [{"a": {"key": [a, 1.5e300, True]}, "key": key, str(b): -0.0} for a, key, b in rows]
            lines = "".join(json.dumps(each, ensure_ascii=ascii_only) + "\n" for each in objects)
            self.check("lines", lines, keys, "--column key", "")
            self.check("array", json.dumps(objects, indent=seed % 3 or None, ensure_ascii=ascii_only), keys, "--column key", "")
            self.check("strings", json.dumps(keys, indent=seed % 3 or None, ensure_ascii=ascii_only), keys, "--format json", "")

    def test_json_integers_stay_exact(self):
        dice = random.Random(1)
        ids = [dice.randrange(-2**63, 2**63) for _ in range(200)]
        self.check("ids.json", json.dumps(ids), map(str, ids), "--keys int")
        self.check("ids.json", json.dumps([{"id": each} for each in ids]), map(str, ids), "--column id")


class Checksums(ProducerTest):
    def test_sha256sum_and_its_kin(self):
        names = sorted({row[1] for seed in range(9) for row in random_rows(seed)[:40] if row[1]})
        for number, name in enumerate(names):
            self.write(f"files/{name}", str(number))
        for kind, style in (("sha256", []), ("sha256", ["--binary"]), ("sha256", ["--tag"]), ("md5", []), ("sha1", ["--tag"])):
            listing = subprocess.run([f"{kind}sum", *style, "--", *names], cwd=self.dir / "files", capture_output=True, check=True)
            digests = [hashlib.new(kind, str(number).encode()).hexdigest() for number in range(len(names))]
            self.check("SUMS", listing.stdout, digests, "--keys hex", "")


class PostgreSQL(ProducerTest):
    """A server of the test's own, which listens on a socket in its folder and nowhere else."""

    @classmethod
    def setUpClass(cls):
        cls.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
        cls.home = tempfile.mkdtemp(prefix="xorpack-postgres-")
        cls.addClassCleanup(shutil.rmtree, cls.home)
        if os.geteuid() == 0:  # PostgreSQL does not run as root
            shutil.chown(cls.home, "nobody")
        cls.postgres("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--no-locale", "--username=test", "data")
        cls.postgres("pg_ctl", "-D", "data", "-l", "log", "-o", f"-F -k {cls.home} -p 5432 -c listen_addresses=", "-w", "start")
        cls.addClassCleanup(cls.postgres, "pg_ctl", "-D", "data", "-m", "immediate", "stop")

    @classmethod
    def postgres(cls, program, *arguments, stdin=b""):
        environment = {"PGHOST": cls.home, "PGUSER": "test", "PGDATABASE": "postgres", "PGCLIENTENCODING": "UTF8", "HOME": cls.home}
        return subprocess.run([cls.programs / program, *arguments], cwd=cls.home, env=environment, input=stdin, capture_output=True,
                              check=True, user="nobody" if os.geteuid() == 0 else None).stdout

    def copy(self, rows, *requests):
        """What COPY writes for each (columns, options). The rows go in as hex, so no quoting is ours."""
        def literal(cell):
            return "NULL::text" if cell is None else f"convert_from('\\x{cell.encode().hex()}', 'UTF8')"

        values = ",".join(f"({','.join(map(literal, row))})" for row in rows)
        script = f"CREATE TEMP TABLE t (a, key, b) AS VALUES {values};" + "".join(
            f"COPY t ({columns}) TO STDOUT ({options});\n\\echo THE END\n" for columns, options in requests)
        return self.postgres("psql", "-Xq", "-v", "ON_ERROR_STOP=1", stdin=script.encode()).split(b"THE END\n")

    def test_copy(self):
        for seed in SEEDS:
            rows = random_rows(1000 + seed)
            keys = [row[1] for row in rows]
            text, piped, lone_text, named_csv, bare_csv, lone_csv, _ = self.copy(
                rows, ("a, key, b", "FORMAT text"), ("a, key, b", "FORMAT text, DELIMITER '|'"), ("key", "FORMAT text"),
                ("a, key, b", "FORMAT csv, HEADER"), ("a, key, b", "FORMAT csv, FORCE_QUOTE *"), ("key", "FORMAT csv"))
            self.check("t.tsv", text, keys, "--column 2 --escape backslash", "--column 2", "")
            self.check("t", piped, keys, "--column 2 --escape backslash --delimiter | --no-quotes", "")
            self.check("t", lone_text, keys, "--format lines --escape backslash", "", "--column 1", "--format tsv")
            self.check("t.csv", named_csv, keys, "--column key --escape none", "--column key", "")
            self.check("t", bare_csv, keys, "--column 2 --escape none", "--column 2", "")
            self.check("t", lone_csv, keys, "--format csv --delimiter , --escape none", "", "--format csv")
