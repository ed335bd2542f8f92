"""The nightly job, the edge job, and their units and alerts."""
import fcntl
import hashlib
import os
import re
import shlex
import subprocess
import sys
import time

from harness import ROOT, XORPACK, keys

sys.path.append(str(ROOT / "tests/release"))
from releases import COUNT, ReleaseTest

JOBS = ROOT / "jobs"
EXPORT = "an export/$(it's) *.txt"


class Jobs(ReleaseTest):
    def setUp(self):
        super().setUp()
        (self.dir / "metrics").mkdir()
        self.configure()

    def configure(self, *more):
        self.write("job.conf", [
            f"NAME=keys EXPORT={shlex.quote(EXPORT)} MARKER=done STATE_DIR='the state' RELEASE_DIR=rel WAIT_SECONDS=0",
            "SECRET_KEY=a.key METRICS_DIR=metrics SOURCE=rel NODE_DIR=node PUBLIC_KEYS=(a.pub)",
            f"XORPACK={shlex.quote(str(XORPACK))}", *more])

    def export(self, night):
        self.write(f"{night}.txt", keys(COUNT, 20 * night))
        self.write(EXPORT, self.read(f"{night}.txt"))
        self.write("done", "")

    def job(self, name, *arguments, code=0, says=""):
        result = subprocess.run([JOBS / name, "job.conf", *arguments], cwd=self.dir, capture_output=True, text=True,
                                timeout=240, check=False)
        self.assertEqual(result.returncode, code, result.stderr)
        self.assertIn(says, result.stderr)

    def night(self, night, *arguments, **options):
        self.export(night)
        self.job("nightly", *arguments, **options)

    def metrics(self, role):
        text = self.read(f"metrics/xorpack_{role}_keys.prom").decode()
        self.assertEqual(self.tool("promtool", "check", "metrics", input=text), "")
        return {line.split("{")[0].removeprefix(f"xorpack_{role}_"): float(line.split()[1])
                for line in text.splitlines() if line[0] != "#"}

    def test_full_then_unchanged_then_patch_then_a_rollback_that_sticks(self):
        self.night(0, says="as a full bundle")
        self.job("nightly", says="unchanged")
        self.night(1, says="as a patch")
        self.job("edge")
        self.assert_serves(1)
        built, synced, manifest = self.metrics("nightly"), self.metrics("sync"), self.manifest()
        for metrics in built, synced:
            self.assertEqual((metrics["generation"], metrics["keys"], metrics["exit_code"]),
                             (manifest["generation"], COUNT, 0))
            self.assertGreaterEqual(metrics["last_success_timestamp_seconds"], manifest["time"])
        self.assertEqual(built["published_bytes"], manifest["patch"]["size"])
        self.assertGreater(synced["fetched_bytes"], manifest["bundle"]["size"])
        self.job("nightly", says="unchanged")

        self.rollback()
        self.job("nightly", code=2, says="withdrawn")
        self.job("edge")
        self.assert_serves(0)
        self.night(2, says="as a patch")

    def test_change_is_measured_from_the_live_generation_and_big_patches_give_way(self):
        self.configure("MAX_PATCH_PERCENT=15 PUBLISH_OPTIONS=(--keep 2)")
        self.night(0)
        self.night(26, code=2, says="520 added and 520 removed of 20000 keys")
        self.night(25, says="as a patch")
        self.night(50, says="published")
        self.night(500, "--accept-change", says="as a full bundle")
        self.night(501, says="as a patch")
        self.assertEqual(sum(name.endswith(".hashes") for name in self.listing("the state")), 2)

    def test_new_options_and_lists_take_effect(self):
        self.night(0)
        self.configure("BUILD_OPTIONS=(--bits 12) LIST_OPTIONS=(--exclude allow.txt)")
        for count, says in (1, "as a full bundle"), (2, "as a patch"):
            self.write("allow.txt", keys(count))
            self.job("nightly", says=says)
            self.job("edge")
            self.assertEqual(self.matches("node/current.xpk", keys(3)), 3 - count)
        self.configure("BUILD_OPTIONS=(--keys nocase)")
        self.job("nightly", code=2, says="--accept-change")
        self.job("nightly", "--accept-change", "--allow-rule-change", says="as a full bundle")

    def test_an_export_is_complete_only_under_a_fresh_marker(self):
        self.export(0)
        for age, says in (60, "was written to after"), (25 * 3600, "hours old"):
            os.utime(self.dir / "done", (time.time() - age,) * 2)
            self.job("nightly", code=2, says=says)
        (self.dir / "done").unlink()
        self.job("nightly", code=2, says="is missing")
        self.configure("WAIT_SECONDS=200")
        with subprocess.Popen([JOBS / "nightly", "job.conf"], cwd=self.dir, stderr=subprocess.PIPE) as job:
            said = job.stderr.readline()
            self.write("done", "")
            job.communicate()
        self.assertIn(b"waiting", said)
        self.assertEqual((job.returncode, self.manifest()["keys"]), (0, COUNT))

    def test_a_failure_keeps_the_last_success_in_the_metrics(self):
        self.night(0)
        self.job("edge")
        before = self.metrics("sync")
        self.flip(self.manifest_name())
        self.job("edge", code=2, says="damaged")
        after = self.metrics("sync")
        self.assertEqual(after["exit_code"], 2)
        for name in "last_success_timestamp_seconds", "generation", "keys":
            self.assertEqual(after[name], before[name])

    def recipe(self, title):
        """The shell blocks of a recipe in the manual, with their paths moved into the test's directory."""
        section = (ROOT / "docs/operations.md").read_text().split(f"## Recipe: {title}")[1].split("\n## ")[0]
        blocks = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
        return [re.sub(r"/(srv|etc|var)/", r"\1/", block) for block in blocks]

    def test_the_recipe_for_breached_passwords(self):
        settings, lookup = self.recipe("breached passwords")
        digests = [hashlib.sha1(password.encode()).hexdigest() for password in ["password", *keys(1000)]]
        export = sorted(f"{digest.upper()}:7\r" for digest in digests)
        for name in "srv/export/passwords.txt", "passwords.sorted":
            self.write(name, export)
        self.write("etc/xorpack/passwords.canaries", digests[:1])
        self.write("done", "")
        self.configure(settings, "NODE_DIR=var/lib/xorpack/passwords")
        self.job("nightly")
        self.job("edge")
        for password, breached in ("password", True), ("never seen", False):
            env = {"PATH": f"{XORPACK.parent}:{os.environ['PATH']}", "password": password}
            self.assertEqual("breached" in self.tool("bash", "-c", lookup, env=env), breached)

    def test_the_recipe_for_a_blocklist(self):
        self.write("srv/export/domains.csv", ["rank,Domain", *(f"{rank},Host{rank}.test" for rank in range(1000))])
        self.write("etc/xorpack/domains.allow", ["HOST7.test"])
        self.write("done", "")
        self.configure(*self.recipe("a domain blocklist"))
        self.job("nightly")
        self.job("edge")
        self.assertEqual([self.matches("node/current.xpk", [f"host{rank}.test"]) for rank in (6, 7)], [1, 0])

    def test_lock_and_bad_settings(self):
        with open(self.dir / self.write("the state/.job.lock", "")) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.night(0, code=2, says="another run")
        for setting, says in ("MARKER=", "does not set MARKER"), ("NAME='a\"b'", "NAME takes"), ("WAIT_SECONDS=1h", "whole"):
            self.configure(setting)
            self.job("nightly", code=2, says=says)

    def test_units_alerts_and_scripts_pass_their_checkers(self):
        units = [f"{path.parent}/{path.name.replace('@', '@keys')}" for path in (JOBS / "systemd").iterdir()]
        self.assertEqual(len(units), 4)
        self.assertNotIn("xorpack", self.tool("systemd-analyze", "verify", *units))
        self.tool("promtool", "check", "rules", JOBS / "alerts.yml")
        self.tool("shellcheck", "-x", "-P", ROOT,
                  *(JOBS / name for name in ("nightly", "edge", "common.sh", "nightly.conf", "edge.conf")))
