"""Measures the Redis module beside a Redis set, and how long a reload holds up a command."""
import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import XORPACK
from redis_server import Server, encode

BATCH = 100
ROUNDS = 3


def build_image(path, count, *options):
    """The keys are the numbers below `count` in 12 digits, as redis-benchmark writes them."""
    numbers = f"seq {10**12} {10**12 + count - 1} | cut -c2-"
    subprocess.run(["bash", "-o", "pipefail", "-c", f'{numbers} | "$@"', "build",
                    XORPACK, "build", "-", "-q", "-o", f"{path}z", *options], check=True)
    subprocess.run([XORPACK, "unpack", f"{path}z", "-q", "-o", path], check=True)
    os.unlink(f"{path}z")


def statistic(redis, section, name):
    fields = dict(line.split(":", 1) for line in redis("INFO", section).split() if ":" in line)
    return float(fields[name])


def server_seconds(redis):
    return statistic(redis, "cpu", "used_cpu_user") + statistic(redis, "cpu", "used_cpu_sys")


def load(server, redis, requests, key_range, *command):
    """Commands a second, and the server's CPU microseconds for each: the best of some rounds."""
    rates, costs = [], []
    for _ in range(ROUNDS):
        before = server_seconds(redis)
        report = subprocess.run(["redis-benchmark", "-s", server.path, "--csv", "-c", "4", "-P", "16", "-n", str(requests),
                                 "-r", str(key_range), *command], check=True, capture_output=True, text=True).stdout
        rates.append(float(report.splitlines()[-1].split('","')[1]))
        costs.append((server_seconds(redis) - before) * 1e6 / requests)
    return max(rates), min(costs)


def compare_rates(directory, options):
    build_image(directory / "rate.xpk", options.keys, "--layout", options.layout)
    server = Server(directory / "rate", [f"filter={directory}/rate.xpk"])
    try:
        assert server.started(), server.logged()
        redis = server.connect()
        empty = statistic(redis, "memory", "used_memory")
        for first in range(0, options.set_keys, 10000):
            redis("SADD", "exact", *(f"{number:012}" for number in range(first, min(first + 10000, options.set_keys))))
        set_memory = statistic(redis, "memory", "used_memory") - empty

        def row(title, command, name, members, memory):
            """Half of the keys that it asks are members."""
            rate, cost = load(server, redis, options.requests, 2 * members, command, name, *["__rand_int__"] * BATCH)
            print(f"| {title} | {members:.0e} | {memory / 1e6:.0f} | {rate:.0f} | {cost:.1f} |")
            return rate, cost

        print(f"| {BATCH} keys a command | members | MB | commands a second | server CPU, us a command |\n|---|--:|--:|--:|--:|")
        memory = redis.info("filter")["memory"]
        exact_rate, exact_cost = row("SMISMEMBER", "SMISMEMBER", "exact", options.set_keys, set_memory)
        rate, cost = row("XP.MEXISTS", "XP.MEXISTS", "filter", options.keys, memory)
        lookup = load(server, redis, options.requests, 1, "EXISTS", *["filter"] * BATCH)[1] / BATCH
        redis("XP.ADD", "filter", *(f"added{number}" for number in range(1000)))
        row("XP.MEXISTS, with 1,000 changes", "XP.MEXISTS", "filter", options.keys, memory)
        print(f"\nXP.MEXISTS has {rate / exact_rate:.2f} times the rate of SMISMEMBER, and {exact_cost / cost:.2f} by the server's CPU.")
        print(f"An empty tier is one look-up of a missing key, which costs EXISTS {lookup / cost:.1%} of an XP.MEXISTS.")
    finally:
        server.stop()


def longest_round_trip(redis, finished):
    """In milliseconds."""
    command, longest = encode("XP.EXISTS", "big", "000000000001"), 0
    while not finished():
        for _ in range(200):
            began = time.perf_counter()
            redis.socket.sendall(command)
            assert redis.read() == 1
            longest = max(longest, time.perf_counter() - began)
    return longest * 1000


def measure_stalls(directory, options):
    live, spare = directory / "big.xpk", directory / "next.xpk"
    build_image(live, int(options.image_bytes / 4 / 1.23), "--bits", "32")
    server = Server(directory / "stall", [f"big={live}"], ["slowlog-log-slower-than 100", "slowlog-max-len 100000"])
    try:
        assert server.started(), server.logged()
        redis = server.connect()
        quiet, reloading, seconds = [], [], []
        for reloads in range(1, 2 * ROUNDS):
            shutil.copy(live, spare)
            with open(spare, "rb") as copy:
                os.fsync(copy.fileno())
            began = time.monotonic()
            quiet.append(longest_round_trip(redis, lambda: time.monotonic() > began + 1))
            began = time.monotonic()
            os.replace(spare, live)
            # The count rises once the old version is freed too.
            reloading.append(longest_round_trip(redis, lambda: redis.info("big")["reloads"] == reloads))
            seconds.append(time.monotonic() - began)
        slowest = max((entry[2] for entry in redis("SLOWLOG", "GET", -1)), default=100)
        print(f"\nReplacing an image of {live.stat().st_size / 1e6:.0f} MB took {statistics.median(seconds):.2f} s.")
        print("Longest round trip in ms, during each reload:", *(f"{value:.2f}" for value in reloading))
        print("The same in a second with no reload:", *(f"{value:.2f}" for value in quiet))
        print(f"By the server's slow log, no command ran for more than {slowest / 1000:.2f} ms.")
    finally:
        server.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("keys", 10**8), ("set-keys", 10**7), ("image-bytes", 10**9), ("requests", 50000):
        parser.add_argument(f"--{name}", type=lambda text: int(float(text)), default=default)
    parser.add_argument("--layout", default="xor")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="xorpack-bench-") as directory:
        compare_rates(Path(directory), options)
        measure_stalls(Path(directory), options)


main()
