"""The usual lines of hosts files and adblock lists take a short cut, which must change nothing."""
import random

from harness import CommandTest

LABELS = ["a", "Ads", "x-1", "_dmarc", "localhost", "local", "ip6-x", "broad", "0", "xn--bcher-kva", "bücher", "l" * 63]


class Spellings(CommandTest):
    def setUp(self):
        super().setUp()
        chance = random.Random(1)
        self.names = [".".join(chance.choices(LABELS, k=chance.randint(1, 3)) + ["example"]) + chance.choice(["", "", "."])
                      for _ in range(3000)]

    def bundle(self, pattern, extra=()):
        return self.read(self.build([pattern.format(name) for name in (*self.names, *extra)], "--keys", "domain"))

    def test_hosts_lines_give_the_bundle_of_their_names(self):
        for pattern in "0.0.0.0 {}", "127.0.0.1 {}", "0.0.0.0\t{}  # why", ":: {}":
            self.assertEqual(self.bundle(pattern, ["localhost", "LocalHost", "ip6-loopback"]), self.bundle("{}"), pattern)

    def test_adblock_rules_give_one_bundle_in_every_spelling(self):
        self.names = [name.rstrip(".") for name in self.names]
        for pattern in "||{}^", "||{}^$important":
            self.assertEqual(self.bundle(pattern), self.bundle("*.{}"), pattern)
        asked = self.names + [f"under.{name}" for name in self.names if len(name) < 200]
        self.assertEqual(self.matches("set.xpkz", asked), len(asked))
