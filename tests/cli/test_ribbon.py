"""What the ribbon layout promises of whole files."""
import math
import random

from crafted import number_with_hash, records, scattered
from harness import CommandTest

RIBBON = ("--layout", "ribbon")


class Ribbon(CommandTest):
    def test_bundle_and_image_are_within_a_hundredth_of_the_bound(self):
        # The second count has the smallest shards that a large set gets.
        for count, bits in ((1_000_000, 8), (1_480_000, 8), (1_000_000, 13), (1_000_000, 32)):
            self.build(scattered(count), *RIBBON, "--bits", bits, name="keys.u64")
            self.xorpack("unpack", "set.xpkz", "-o", "set.xpk")
            self.xorpack("verify", "set.xpk", "keys.u64")
            for name in ("set.xpkz", "set.xpk"):
                self.assertLessEqual(8 * len(self.read(name)), 1.01 * bits * count, (name, count, bits))

    def test_exact_on_a_universe_is_near_the_bound(self):
        for members, others, most in ((200_000, 2_000_000, 1.12), (400_000, 1_600_000, 1.13), (4000, 4_000_000, 1.13)):
            self.write("others.u64", scattered(others, seed=2))
            self.build(scattered(members), *RIBBON, "--bits", "auto", "--universe", "others.u64", name="keys.u64")
            bound = (math.lgamma(members + others + 1) - math.lgamma(members + 1) - math.lgamma(others + 1)) / math.log(2)
            self.assertLessEqual(8 * len(self.read("set.xpkz")), most * bound, (members, others))
            self.assertEqual(int(self.xorpack("query", "set.xpkz", "keys.u64", "-c").stdout), members)
            self.assertEqual(int(self.xorpack("query", "set.xpkz", "others.u64", "-c", code=1).stdout), 0)

    def test_the_stated_rate_holds_outside_the_universe(self):
        trials = 400_000
        self.write("asked.u64", scattered(trials, seed=3))
        for others in (10_000, 30_000, 200_000):
            self.write("others.u64", scattered(others, seed=2))
            self.build(scattered(10_000), *RIBBON, "--bits", "auto", "--universe", "others.u64", name="keys.u64")
            expected = trials * self.inspect("set.xpkz")["false_positive_rate"]
            hits = int(self.xorpack("query", "set.xpkz", "asked.u64", "-c").stdout)
            self.assertAlmostEqual(hits, expected, delta=5 * math.sqrt(expected))

    def test_keys_chosen_for_one_start_fail_until_the_seed_changes(self):
        rng = random.Random(1)
        self.write("keys.u64", records(number_with_hash(rng.getrandbits(32) << 32 | 7) for _ in range(500)))
        self.refused("build", "keys.u64", "-o", "set.xpkz", *RIBBON, code=3, says="--seed")
        self.assertEqual(self.listing(), ["keys.u64"])
        self.xorpack("build", "keys.u64", "-o", "set.xpkz", *RIBBON, "--seed", 1)
        self.xorpack("verify", "set.xpkz", "keys.u64")
