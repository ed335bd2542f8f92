#!/usr/bin/env python3
"""Times the Python package beside exact tests and the command: dataframes.py [KEYS [PARQUET_ROWS]]

It prints a Markdown table. Files go under $TMPDIR, and take 2 GB at the defaults of 1e7 and 1e8.
Run nothing else meanwhile.
"""
import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xorpack

XORPACK = Path(os.environ.get("BUILD", "build")).resolve() / "xorpack"


def emails(numbers):
    """Distinct for distinct numbers, of mixed lengths, and in no order."""
    names = pa.array(numbers.astype(np.uint32) * np.uint32(2654435761)).cast(pa.string())
    hosts = pa.array(["@example.com", "@mail.example.org", "@students.university.example"]).take(numbers % 3)
    return pc.binary_join_element_wise("user", names, hosts, "")


def seconds(call, rounds=3):
    return min(timeit.repeat(call, number=1, repeat=rounds))


def row(name, figure):
    print(f"| {name} | {figure} |", flush=True)


def bench_builds(members):
    pl.DataFrame({"key": members}).write_csv("keys.txt", include_header=False)
    command = seconds(lambda: subprocess.run([XORPACK, "build", "keys.txt", "-qo", "command.xpkz"], check=True), 5)
    row("`xorpack build`, from lines", f"{command:.3f} s")
    for name, keys in (("Arrow", members), ("a list of str", members.to_pylist())):
        ours = seconds(lambda: xorpack.build(keys, "set.xpkz", progress=False), 5)
        assert Path("set.xpkz").read_bytes() == Path("command.xpkz").read_bytes()
        row(f"`build`, from {name}", f"{ours:.3f} s, {ours / command:.2f} of the command's")


def bench_contains(members, asked):
    """Each package gets the keys in its own form beforehand, as its user has them."""
    in_polars, in_pandas = ([convert(members), convert(asked)] for convert in (pl.Series, pa.Array.to_pandas))
    as_objects = [series.astype(object) for series in in_pandas]  # where its test is several times as fast
    polars_members = in_polars[0].implode()
    exact = {"polars' `is_in`": seconds(lambda: in_polars[1].is_in(polars_members)),
             "pyarrow's `is_in`": seconds(lambda: pc.is_in(asked, members)),
             "pandas' `isin`": seconds(lambda: as_objects[1].isin(as_objects[0]))}
    for name, taken in exact.items():
        row(name, f"{taken:.3f} s")
    found = xorpack.open("set.xpkz")
    assert pc.all(pc.or_(found.contains(asked), pc.invert(pc.is_in(asked, members)))).as_py()
    for name, keys in (("pyarrow", asked), ("polars", in_polars[1]), ("pandas", in_pandas[1]),
                       ("a list of str", asked.to_pylist())):
        ours = seconds(lambda: found.contains(keys, progress=False), 5)
        row(f"`contains`, on {name}", f"{ours:.3f} s, {min(exact.values()) / ours:.1f} times as fast as the fastest of those")


def bench_one_key():
    for rule, member, stranger in (("text", "alice@example.com", "mallory@example.org"), ("int", 2**40, 2**41),
                                   ("domain", "ads.example.com", "www.example.org")):
        xorpack.build([member, *(range(1000) if rule != "domain" else (f"{n}.example" for n in range(1000)))],
                      "small.xpkz", rule=rule)
        for live in (False, True):
            names = {"found": xorpack.open("small.xpkz", live=live), "member": member, "stranger": stranger}
            # The loop's own cost is included.
            taken = [min(timeit.repeat(f"{key} in found", globals=names, number=10**6, repeat=5)) * 1e3
                     for key in ("member", "stranger")]
            row(f"`key in found`, {rule}{', live' if live else ''}", "{:.0f} ns for a member, {:.0f} ns for a stranger".format(*taken))


def bench_parquet(rows):
    with pq.ParquetWriter("keys.parquet", pa.schema({"key": pa.string()})) as writer:
        for first in range(0, rows, 10**6):
            writer.write_table(pa.table({"key": emails(np.arange(first, min(rows, first + 10**6)))}))
    for cap in ([], ["--memory", "512M"]):
        subprocess.run(["/usr/bin/time", "-f", "%e %M", "-o", "usage", sys.executable, "-m", "xorpack", "build",
                        "keys.parquet", "-qo", "parquet.xpkz", *cap], check=True)
        assert xorpack.open("parquet.xpkz").info.keys == rows
        taken, peak = Path("usage").read_text().split()
        row(f"`{' '.join(['python -m xorpack build', *cap])}`, {rows:.0e} Parquet rows", f"{taken} s, {int(peak) >> 10} MiB at the peak")


def main(count=10**7, parquet_rows=10**8):
    print(f"| {count:.0e} keys, half of those asked are members; {len(os.sched_getaffinity(0))} cores | |\n|---|---|")
    members = emails(np.arange(count))
    bench_builds(members)
    bench_contains(members, emails(np.random.default_rng(1).permutation(count) + count // 2))
    bench_one_key()
    bench_parquet(parquet_rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        main(*(int(float(size)) for size in sys.argv[1:]))
