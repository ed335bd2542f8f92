"""What the tests of the jobs share: a config, two feeds and an allow-list."""
import os
import shlex
import subprocess

from harness import ROOT, XORPACK, keys
from releases import ReleaseTest

JOBS = ROOT / "jobs"
FEEDS = "an export/$(it's) *"
BIG, SMALL = f"{FEEDS}/big.txt", f"{FEEDS}/small.txt"
SMALL_KEYS = keys(40, 10**6)


def big_keys(night):
    """Each night drops 5 keys and adds 5."""
    return keys(4000, 5 * night)


class JobTest(ReleaseTest):
    """At 32 bits a filter answers exactly, for as many keys as a test asks."""

    def setUp(self):
        super().setUp()
        self.configure()

    def configure(self, *more):
        self.write("job.conf", [
            f"NAME=keys EXPORT={shlex.quote(FEEDS)} MARKER=done STATE_DIR='the state' RELEASE_DIR=rel WAIT_SECONDS=0",
            "BUILD_OPTIONS=(--bits 32) SECRET_KEY=a.key SOURCE=rel NODE_DIR=node PUBLIC_KEYS=(a.pub)",
            f"XORPACK={shlex.quote(str(XORPACK))}", *more])

    def export(self, night):
        self.write(BIG, big_keys(night))
        self.write(SMALL, SMALL_KEYS)
        self.mark()

    def mark(self):
        self.write("done", "")

    def job(self, name, *arguments, code=0, says="", env=None, **options):
        result = subprocess.run([JOBS / name, "job.conf", *arguments], cwd=self.dir, capture_output=True, text=True,
                                env={**os.environ, **(env or {})}, timeout=240, check=False, **options)
        if code is not None:
            self.assertEqual(result.returncode, code, result.stderr)
        self.assertIn(says, result.stderr)
        return result

    def start_waiting_night(self):
        """Returns the job once it is waiting for its export."""
        # A shell cannot trap a signal that it inherits as ignored, as SIGHUP is under nohup.
        job = subprocess.Popen(["env", "--default-signal", JOBS / "nightly", "job.conf"], cwd=self.dir, stderr=subprocess.PIPE, text=True)
        self.addCleanup(job.communicate)
        self.addCleanup(job.kill)
        self.assertIn("waiting", job.stderr.readline())
        return job

    def first_night(self, **options):
        self.night(0, "--first-release", **options)

    def night(self, night, *arguments, **options):
        self.export(night)
        self.job("nightly", *arguments, **options)

    def matching(self, asked):
        result = self.xorpack("query", "node/current.xpk", self.write("asked.txt", list(asked)), code=None)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return set(result.stdout.decode().splitlines())

    def assert_node_has(self, night, plus=(), minus=()):
        self.sync()
        asked = [*keys(4500), *SMALL_KEYS, *plus, *minus]
        self.assertEqual(self.matching(asked), {*big_keys(night), *SMALL_KEYS, *plus} - {*minus})

    def with_metrics(self, *more):
        (self.dir / "metrics").mkdir(exist_ok=True)
        self.configure("METRICS_DIR=metrics", *more)

    def metrics(self, role="nightly"):
        lines = self.read(f"metrics/xorpack_{role}_keys.prom").decode().splitlines()
        return {line.split("{")[0].removeprefix(f"xorpack_{role}_"): float(line.split()[1]) for line in lines if line[0] != "#"}
