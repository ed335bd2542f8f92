#!/usr/bin/env python3
"""Times every command and library call, and prints Markdown tables: run.py [SIZE]...

Files go under $TMPDIR, and take 25 GB at 1e8 keys. Run nothing else meanwhile.
"""
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
os.environ["PATH"] = f"{BUILD}:{BUILD}/tests/bench:{os.environ['PATH']}"
commands, calls = defaultdict(dict), defaultdict(dict)


def shell(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(name, count, command, before=":", rounds=3):
    runs = []
    for _ in range(rounds):
        shell(before)
        wall, cpu = time.perf_counter(), cpu_seconds()
        shell(command)
        runs.append((time.perf_counter() - wall, cpu_seconds() - cpu))
    commands[name][count] = min(runs)
    print(f"{count:.0e} {name}: {min(runs)[0]:.3f} s", file=sys.stderr)


def time_calls(label, count, command, only=None):
    for name, nanoseconds in (line.split("\t") for line in shell(command).splitlines()):
        if only is None or name in only:
            calls[f"{name}{label}"][count] = float(nanoseconds)


def make_keys(shape, count, path, distinct=""):
    """Writes the keys, and queries of which half are members."""
    asked = min(count, 4000000)
    shell(f"generate {shape} 0 {count} {distinct} >{path} && generate {shape} {count - asked // 2} {asked} >asked && sync")


def cpu_paths():
    flags = Path("/proc/cpuinfo").read_text().split()
    return [path for path, flag in (("avx512", "avx512bw"), ("avx2", "avx2"), ("neon", "asimd")) if flag in flags] + ["portable"]


def bench_builds(count):
    for name, options in (("", ""), (", 1 thread", "--threads 1"), (", spilling", "--memory 128M"), (", seeded", "--seed 7"),
                          (", nocase", "--keys nocase"), (", domain", "--keys domain"), (", fuse", "--layout fuse"),
                          (", ribbon", "--layout ribbon"), (", ribbon of 16 bits", "--layout ribbon --bits 16"), (", 12 bits", "--bits 12"),
                          (", 16 bits", "--bits 16"), (", 32 bits", "--bits 32"), (", saving hashes", "--save-hashes saved")):
        timed(f"build{name}", count, f"xorpack build keys -qo set {options}")
        if name not in ("", ", 1 thread", ", spilling", ", saving hashes"):
            time_calls(name, count, "calls set asked", ("may_contain", "many"))
    for path in cpu_paths():
        for layout in ("xor", "ribbon"):
            timed(f"build, {layout} on {path}", count, f"XORPACK_CPU={path} xorpack build keys -qo set --layout {layout}")
            time_calls(f", {layout} on {path}", count, f"XORPACK_CPU={path} calls set asked", ("many",))
    timed("build, pipe", count, "cat keys | xorpack build - -qo set")
    shell(f"mkdir parts && split -a 5 -l {max(count // 10000, 100)} keys parts/ && zstd -q keys && gzip -1k keys && sync")
    for name, path in (("many files", "parts"), ("zstd", "keys.zst"), ("gzip", "keys.gz")):
        timed(f"build, {name}", count, f"xorpack build {path} -qo set", rounds=2)
    shell("rm -r parts keys.zst keys.gz")


def bench_updates(count):
    changed = count // 1000
    shell(f"xorpack build keys -qo set && generate domains {changed} {count} >new && generate domains {count} {changed} >allow && sync")
    timed("build, exclude", count, "xorpack build keys --exclude allow -qo other", rounds=2)
    timed("build, universe", count, "xorpack build keys --universe new -qo other", rounds=2)
    timed("build, domain with an allow-list", count, "xorpack build keys --keys domain --exclude allow -qo other", rounds=2)
    shell(f"head -n {count // 10} keys >tenth")
    timed("build, a tenth exact on all", count, "xorpack build tenth --universe keys --layout ribbon --bits auto -qo other", rounds=2)
    timed("snapshot", count, "xorpack snapshot keys -qo night", before="rm -rf night", rounds=2)
    timed("diff", count, "xorpack diff --old saved --new new", rounds=2)
    timed("patch", count, "xorpack patch set --old saved --new new -qo patch", rounds=2)
    timed("unpack", count, "xorpack unpack set patch -o patched")
    time_calls(", patched", count, "calls patched asked", ("may_contain", "many"))
    shell("rm -r new saved tenth night && xorpack keypair --secret-key secret --public-key public")
    timed("publish", count, "xorpack publish set --to site --secret-key secret", before="rm -rf site")
    timed("sync", count, "xorpack sync site --into node --public-key public", before="rm -rf node")
    timed("rollback", count, "xorpack rollback --to site --secret-key secret", rounds=1, before="xorpack publish set patch --to site --secret-key secret")
    tasks = "for step in partition shard; do for task in 0 1 2 3; do xorpack $step --work work --task $task -q; done; done"
    timed("cluster steps, 4 tasks", count, f"xorpack plan keys --work work --tasks 4 -q && {tasks} && xorpack merge --work work -qo other",
          before="rm -rf work", rounds=2)
    shell("rm -rf work site node")


def bench_reads(count):
    shell("xorpack unpack set -o image")
    for name, command in (("query -c", "query set keys -c"), ("query", "query set keys >/dev/null"), ("verify with keys", "verify set keys -q"),
                          ("verify", "verify set -q"), ("query -k", 'query set -k "$(head -n 1 keys)"'), ("inspect", "inspect set"),
                          ("plan --count", f"plan --count {count}")):
        timed(name, count, f"xorpack {command}")
    time_calls("", count, "calls set asked", ("open", "may_contain", "many", "packed", "key_valid"))
    time_calls(", image", count, "calls image asked", ("open", "open trusted", "many", "live_refresh", "live_acquire and release"))
    time_calls("", count, "peers keys asked")
    timed("DCSO bloom, create", count, f"bloom create -p 0.0039 -n {count} peer <keys", rounds=1)


def bench_shapes(count):
    for name, shape, path, options, asked in (
            ("long keys", "long", "k", "", ("many",)), ("sorted", "sorted", "k", "", ()), ("100 of each key", "domains", "k", "", ()),
            ("hex", "hex", "k", "--keys hex", ("many", "digest")), ("digests as text", "hex", None, "", ("many",)),
            ("uuid", "uuids", "k", "--keys uuid", ("many",)), ("int", "ints", "k", "--keys int", ("many", "may_contain_u64", "many_u64")),
            ("u64le", "raw", "k.u64", "", ()), ("CSV", "csv", "k.csv", "--column 2", ()), ("quoted CSV", "quoted", "k.csv", "--column 2", ()),
            ("JSON Lines", "jsonl", "k.jsonl", "--column key", ()), ("Pwned Passwords", "pwned", "k", "--format pwned", ()),
            ("hosts file", "blocked", "k", "--keys domain", ()), ("a tenth wildcards", "wildcards", "k", "--keys domain", ("many",)),
            ("IPv4", "4", "k", "--keys ip", ("many",)), ("IPv6", "6", "k", "--keys ip", ("many",))):
        if path:
            shell("rm -f k k.*")
            make_keys(shape, count, path, count // 100 if shape == "domains" else "")
        timed(f"build, {name}", count, f"xorpack build {path or 'k'} -qo set {options}")
        if asked:
            time_calls(f", {name}", count, "calls set asked", asked)


def print_table(title, rows, sizes, cell):
    print(f"\n| {title} | " + " | ".join(f"1e{len(str(size)) - 1} keys" for size in sizes) + " |\n|---|" + "--:|" * len(sizes))
    for name, row in rows.items():
        print(f"| {name} | " + " | ".join(cell(row[size]) for size in sizes) + " |")


def main():
    sizes = [int(float(size)) for size in sys.argv[1:] or ("1e3", "1e6", "1e8")]
    for count in sizes:
        with tempfile.TemporaryDirectory(prefix="xorpack-bench-") as directory:
            os.chdir(directory)
            make_keys("domains", count, "keys")
            for bench in (bench_builds, bench_updates, bench_reads, bench_shapes):
                bench(count)
            os.chdir("/")
    print_table("command: ms (CPU ms)", commands, sizes, lambda run: f"{1000 * run[0]:,.0f} ({1000 * run[1]:,.0f})")
    print_table("call: ns", calls, sizes, lambda nanoseconds: f"{nanoseconds:,.{int(nanoseconds < 100)}f}")


main()
