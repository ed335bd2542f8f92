"""python -m xorpack, as the command's refusal of Parquet tells a user to run it."""
import os
import re
import shlex
import subprocess
import sys

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from python_package import PackageTest, xorpack

NAMES = ['"quoted"', 'say "hi", then go', "a,b", "O'Brien", "Zoë Ångström", "漢字", None, "NULL", "\\N", "back\\slash",
         "tab\there", "# no comment", "<html>", "x;y|z", None, " padded ", "name"]
IDS = [1234567890123456789, 1234567890123456788, None, 9223372036854775807, -9223372036854775808, 0, 7]


class Parquet(PackageTest):
    def table(self, name, **columns):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), self.dir / name, row_group_size=4)
        return name

    def module(self, *arguments, code=0):
        return self.python("-m", "xorpack", *arguments, code=code)

    def remedies(self, file):
        message = self.xorpack("build", file, "-o", "refused.xpkz", code=2).stderr
        build = re.search(r"python -m xorpack build \S+ --column NAME -o \w+", message)
        keys = re.search(r"python -m xorpack keys \S+ --column NAME", message)
        self.assertTrue(build and keys and "format = lines" in message, message)
        return (re.sub(r"-o \w+", "-o remedy.xpkz", remedy[0]).replace("FILE", file).replace("NAME", "key")
                for remedy in (build, keys))

    def test_the_printed_remedies_give_exactly_the_set(self):
        path = {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
        writers = {"pyarrow": lambda table, file: pq.write_table(table, file, row_group_size=4),
                   "polars": lambda table, file: pl.DataFrame(table).write_parquet(file),
                   "DuckDB": lambda table, file: duckdb.from_arrow(table).write_parquet(file)}
        for writer, write in writers.items():
            for keys, rule in ((NAMES, "text"), (NAMES, "exact"), (IDS, "text"), (IDS, "int")):
                with self.subTest(writer=writer, rule=rule, first=keys[0]):
                    write(pa.table({"row": range(len(keys)), "key": keys}), str(self.dir / "data.parquet"))
                    listed = [key for key in keys if key is not None]
                    expected = self.read(self.build(listed, "--format", "lines", "--keys", rule))
                    self.assertEqual(xorpack.open(self.dir / "set.xpkz").info.keys, len(listed))

                    build, command = self.remedies("data.parquet")
                    subprocess.run([*shlex.split(build), "--keys", rule, "-q"], cwd=self.dir, env={**os.environ, **path},
                                   check=True)
                    self.assertTrue(self.read("remedy.xpkz") == expected)
                    self.write("set.ini", f"[set]\nkeys = {rule}\n[members data]\ncommand = {command}\nformat = lines\n")
                    self.xorpack("build", "--set", "set.ini", "-o", "from-set.xpkz", env=path)
                    self.assertTrue(self.read("from-set.xpkz") == expected)

    def test_a_directory_whose_files_differ(self):
        self.table("data/day=1/a.parquet", key=pa.array([1, None], pa.int8()))
        self.table("data/day=2/b.parquet", other=["x", "y"], key=[2**62 + 1, 1])
        self.table("data/day=3/c.parquet", key=[3.0])
        self.table("data/day=3/empty.parquet", key=pa.array([], pa.string()))
        self.write("data/_SUCCESS", "")
        self.write("data/day=1/.a.parquet.crc", "crc")
        self.assertEqual(self.module("keys", "data", "--column", "key").stdout, f"1\n\n{2**62 + 1}\n1\n3\n")
        summary = self.module("build", "data", "--column", "key", "-o", "python.xpkz", "--bits", 9, "--memory", "64M")
        self.assertRegex(summary.stderr, "3 keys .* 1 duplicates and 1 null")
        self.assertTrue(self.read("python.xpkz") == self.read(self.build([1, 2**62 + 1, 3], "--bits", 9)))

    def test_refusals_name_the_file_and_write_nothing(self):
        self.table("data/a.parquet", key=[1])
        self.table("data/b.parquet", other=["x"], more=["y"])
        self.write("cut.parquet", self.read("data/a.parquet")[:-20])
        (self.dir / "empty").mkdir()
        for arguments, says in (
                (["data", "--column", "key"], "data/b.parquet: no single column is named 'key'; its columns are 'other'"),
                (["data"], "data/b.parquet: name the keys' column"), (["empty"], "holds no files"),
                (["cut.parquet"], "cut.parquet: "), (["missing"], "missing"),
                ([self.table("f.parquet", key=[1, 1.5])], "f.parquet: the key at index 1: the float 1.5")):
            for command in (["keys"], ["build", "-o", "out.xpkz"]):
                with self.subTest(command=command, says=says):
                    self.assertIn(says, self.module(*command, *arguments, code=2).stderr)
        self.assertIn("--keys uuid", self.module("build", "data/a.parquet", "-o", "out.xpkz", "--keys", "uuid", code=2).stderr)
        self.assertNotIn("out.xpkz", self.listing())

    def test_a_line_break_is_refused_in_a_list_and_kept_in_a_build(self):
        for key in ("a\nb", "a\r"):
            file = self.table("data.parquet", key=["ok", key])
            self.assertIn("index 1 holds a line break", self.module("keys", file, code=2).stderr)
            self.module("build", file, "-o", "python.xpkz", "--keys", "exact", "--bits", 32)
            self.assertEqual(xorpack.open(self.dir / "python.xpkz").contains([key, "a"]), [True, False])
