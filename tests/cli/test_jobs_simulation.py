"""200 nights of seeded mishaps. After each step a node must answer exactly as a plain model does."""
import collections
import dataclasses
import os
import random
import signal
import sys
import time

from harness import ROOT, SANITIZED

sys.path.append(str(ROOT / "tests/release"))
from jobs import JobTest
from releases import YEAR, clock_ahead

NIGHTS = 40 if SANITIZED else 200  # a sanitizer slows every command, and sees nothing of the scripts
SEED = int(os.environ.get("SIMULATION_SEED", 1))
SIZES = {"big": 900, "small": 30, "ours": 10}
SECTIONS = {"big": "members", "small": "members", "ours": "exclude"}

# Read by bash before the job. It sends SIGKILL before the job's Nth command that may change the disk.
KILLER = """set -T; unset BASH_ENV
trap '[[ $BASHPID != $$ || ! $BASH_COMMAND =~ ^(mv|rm|sync|exec|\\"\\$XORPACK) ]] || ((--KILL_AT)) || kill -9 $$' DEBUG
"""


@dataclasses.dataclass
class Model:
    """The rules of docs/operations.md, on sets."""
    nights: list = dataclasses.field(default_factory=list)  # of (feeds, seed); the last is live
    overrides: dict = dataclasses.field(default_factory=dict)
    held: bool = False

    def answers(self, feeds=None):
        feeds = feeds or self.nights[-1][0]
        blocked, allowed = ({key for key, kind in self.overrides.items() if kind == wanted} for wanted in ("block", "allow"))
        return ((feeds["big"] | feeds["small"]) - feeds["ours"] | blocked) - allowed

    def refusal(self, feeds, seed):
        """Words from the message with which a night is refused, or None."""
        live, live_seed = self.nights[-1]
        old, new = (night["big"] | night["small"] for night in (live, feeds))
        if not all(feeds.values()):
            return "keys"
        if any(5 * (len(live[name]) - len(feeds[name])) > len(live[name]) for name in feeds):
            return "source gate"
        if seed != live_seed or 20 * len(old ^ new) > len(old):
            return "change gate"
        return None

    def publish(self, feeds, seed):
        if self.nights[-1:] != [(feeds, seed)]:
            self.nights = [*self.nights[-2:], (feeds, seed)]


class Simulation(JobTest):
    def setUp(self):
        super().setUp()
        self.random, self.model, self.seen = random.Random(SEED), Model(), collections.Counter()
        self.ever, self.hash_seed, self.signer = [], 0, "a"
        self.feeds = {name: {self.new_key() for _ in range(SIZES[name])} for name in ("big", "small")}
        self.feeds["ours"] = set(self.random.sample(self.ever, SIZES["ours"]))
        self.write("killer", KILLER)
        self.settle()

    def new_key(self):
        self.ever.append(f"key{len(self.ever)}")
        return self.ever[-1]

    def pick(self, keys):
        return self.random.choice(sorted(keys))

    def settle(self, *more):
        sources = "".join(f"[{kind} {name}]\npath = {name}.txt\n" for name, kind in SECTIONS.items())
        self.write("set.ini", f"[set]\nbits = 32\nseed = {self.hash_seed}\n{sources}")
        self.configure("EXPORT= BUILD_OPTIONS=() SET_FILE=set.ini MAX_PATCH_PERCENT=30",
                       f"SECRET_KEY={self.signer}.key PUBLIC_KEYS=({self.signer}.pub)", *more)

    def deliver(self, feeds):
        for name, keys in feeds.items():
            self.write(f"{name}.txt", sorted(keys))
        self.mark()

    def drift(self):
        self.feeds = {name: set(keys) for name, keys in self.feeds.items()}
        for name in "big", "big", "small", "ours":
            self.feeds[name].remove(self.pick(self.feeds[name]))
            self.feeds[name].add(self.pick(self.feeds["big"] - self.feeds["ours"]) if name == "ours" else self.new_key())

    def served(self):
        self.sync("--public-key", f"{self.signer}.pub")
        return self.matching(self.ever)

    def check(self):
        self.assertEqual(self.served(), self.model.answers())

    def kill(self, *command):
        result = self.job(*command, code=None, env={"BASH_ENV": "killer", "KILL_AT": str(self.random.randint(1, 30))})
        self.assertIn(result.returncode, (0, -signal.SIGKILL), result.stderr)
        self.seen["kills"] += result.returncode != 0
        return result.returncode != 0

    def run_night(self, feeds):
        """An operator accepts what the gates refuse only if it is the true state of the feeds."""
        self.deliver(feeds)
        refusal = "held by a rollback" if self.model.held else self.model.refusal(feeds, self.hash_seed)
        self.job("nightly", code=2 if refusal else 0, says=refusal or "")
        self.seen[refusal] += 1
        if refusal and feeds is self.feeds and not self.model.held:
            self.check()
            self.job("nightly", "--accept-change", "--accept-shrink", "--max-shrink", "100")
        elif refusal:
            return
        self.model.publish(feeds, self.hash_seed)

    def calm(self):
        return not self.model.held and not self.model.refusal(self.feeds, self.hash_seed)

    def night_ordinary(self):
        self.run_night(self.feeds)

    def night_late(self):
        """The exporter is half way, under the marker of its last run."""
        self.deliver(self.feeds)
        os.utime(self.dir / "done", (time.time() - 3600,) * 2)
        self.write("big.txt", sorted(self.feeds["big"])[10:])
        self.job("nightly", code=2, says="held" if self.model.held else "not complete")

    def night_cut(self):
        name = self.pick(self.feeds)
        kept = self.random.choice([0.5, 0.7] if name != "big" else [0.5, 0.9, 0.99])
        self.run_night({**self.feeds, name: set(sorted(self.feeds[name])[:int(kept * SIZES[name])])})

    def night_emptied(self):
        self.run_night({**self.feeds, self.pick(self.feeds): set()})

    def night_killed(self):
        if not self.calm():
            return self.night_ordinary()
        self.deliver(self.feeds)
        if not self.kill("nightly") or self.served() != self.model.answers():
            self.model.publish(self.feeds, self.hash_seed)

    def night_under_a_wrong_clock(self):
        """Exporter and builder are both a year ahead, so only the node can tell."""
        if not self.calm():
            return self.night_ordinary()
        self.deliver(self.feeds)
        os.utime(self.dir / "done", (time.time() + YEAR,) * 2)
        self.job("nightly", code=2, says="from the future")
        self.job("nightly", env=clock_ahead(YEAR))
        self.job("edge", code=2, says="in the future")
        self.assertEqual(self.matching(self.ever), self.model.answers())
        self.model.publish(self.feeds, self.hash_seed)
        self.run_night(self.feeds)
        self.seen["wrong clocks"] += 1

    def night_with_a_new_seed(self):
        self.hash_seed += 1
        self.settle()
        self.night_ordinary()

    def night_with_a_new_signing_key(self):
        if not self.calm():
            return self.night_ordinary()
        old, self.signer = self.signer, f"signer{len(self.ever)}"
        self.keypair(self.signer)
        self.settle()
        self.deliver(self.feeds)
        self.job("nightly", code=2, says="no --public-key holds")
        self.settle(f"PUBLISH_OPTIONS=(--public-key {old}.pub)")
        self.night_ordinary()
        self.settle()
        self.seen["signing keys"] += 1

    def day_override(self):
        action = self.random.choice(["block", "allow", "clear"] if self.model.overrides else ["block", "allow"])
        live = self.model.nights[-1][0]
        key = self.pick(self.model.overrides if action == "clear" else
                        self.random.choice([live["ours"], live["small"], [self.new_key()], self.model.overrides or live["big"]]))
        before = self.model.answers()
        self.model.overrides[key] = action
        if action == "clear":
            del self.model.overrides[key]
        if self.random.random() < 0.3 and self.kill("override", action, key):
            self.assertIn(self.served(), (before, self.model.answers()))
        self.assertIn(self.job("override", action, key, code=None).returncode, (0, 1) if action == "clear" else (0,))

    def day_rollback(self):
        if len(self.model.nights) < 2:
            return
        before = self.model.answers()
        self.model.nights.pop()
        self.model.held = True
        if self.random.random() > 0.3 or (self.kill("nightly", "--rollback") and self.served() == before):
            self.job("nightly", "--rollback")

    def day_resume(self):
        self.job("nightly", "--resume")
        self.model.held = False

    def test_no_member_and_no_override_is_lost(self):
        nights = {self.night_ordinary: 8, self.night_late: 3, self.night_cut: 3, self.night_emptied: 2, self.night_killed: 3,
                  self.night_under_a_wrong_clock: 0.7, self.night_with_a_new_seed: 0.5, self.night_with_a_new_signing_key: 0.7}
        self.deliver(self.feeds)
        self.job("nightly", "--first-release")
        self.model.publish(self.feeds, self.hash_seed)
        for night in range(NIGHTS):
            self.drift()
            steps = self.random.choices(list(nights), nights.values())
            odds = {self.day_override: 0.2, self.day_rollback: 0.06, self.day_resume: 0.5 * self.model.held}
            for step in steps + [step for step, chance in odds.items() if self.random.random() < chance]:
                try:
                    step()
                    self.check()
                except AssertionError as failure:
                    self.fail(f"night {night}, {step.__name__}: {failure}")
        for event in "kills", "wrong clocks", "signing keys", "source gate", "change gate", "held by a rollback":
            self.assertGreaterEqual(self.seen[event], NIGHTS // 100, event)
