"""What starts the jobs: the installed units, the alerts, and the Slurm scripts under a stand-in for sbatch."""
import os
import re
import subprocess

from harness import ROOT, XORPACK, CommandTest, keys

JOBS = ROOT / "jobs"

# It runs each task at once, and has the limit and the inheritance of the real one.
SBATCH = """#!/bin/bash
last=''
while [[ $1 == -* ]]; do [[ $1 != --array=* ]] || last=${1##*-}; shift; done
((${last:-0} < 3)) || { echo 'sbatch: Invalid job array specification' >&2; exit 1; }
export SLURM_CPUS_ON_NODE=1
if [[ $last ]]; then
    for ((i = 0; i <= last; i++)); do SLURM_ARRAY_TASK_ID=$i "$@" >&2 || exit; done
else
    "$@" >&2 || exit
fi
echo $$
"""


class Schedulers(CommandTest):
    def tool(self, *command, env=None, code=0):
        result = subprocess.run(command, cwd=self.dir, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, code, result.stderr)
        return result.stdout + result.stderr

    def test_installed_jobs_and_units_have_the_paths_of_their_prefix(self):
        prefix = self.dir / "a b&c"
        self.tool("make", "-s", "-C", ROOT, "install-jobs", f"PREFIX={prefix}", env={"MAKEFLAGS": ""})
        jobs = prefix / "share/xorpack/jobs"
        units = sorted((jobs / "systemd").iterdir())
        self.assertNotIn("xorpack", self.tool("systemd-analyze", "verify", *(str(unit).replace("@", "@keys") for unit in units)))
        started = [path for unit in units for path in re.findall('ExecStart=/bin/bash "(.*)"', unit.read_text())]
        self.assertEqual(started, [str(jobs / "edge"), str(jobs / "nightly")])

        (prefix / "bin").mkdir()
        (prefix / "bin/xorpack").symlink_to(XORPACK)
        self.write("edge.conf", "NAME=keys SOURCE=rel NODE_DIR=node PUBLIC_KEYS=(a.pub)")
        self.assertIn("xorpack: cannot read a.pub", self.tool(jobs / "edge", "edge.conf", env={"PATH": "/usr/bin:/bin"}, code=2))

    def test_the_timer_skips_no_night_when_clocks_change(self):
        calendar = re.search("OnCalendar=(.*)", (JOBS / "systemd/xorpack-nightly@.timer").read_text())[1]
        for zone in "America/New_York", "Europe/London", "Europe/Berlin", "Europe/Helsinki", "Australia/Sydney", "America/Santiago":
            times = self.tool("systemd-analyze", "calendar", "--iterations=365", "--base-time=2025-01-01", calendar, env={"TZ": zone})
            self.assertNotIn("2026-", times, zone)

    def test_alerts_pass_their_checker(self):
        self.tool("promtool", "check", "rules", JOBS / "alerts.yml")

    def submit(self, tasks, **env):
        for name, script in ("sbatch", SBATCH), ("scontrol", "#!/bin/sh\necho 'MaxArraySize            = 3'\n"):
            (self.dir / self.write(f"bin/{name}", script)).chmod(0o755)
        built = self.build(keys(5000))
        self.tool(JOBS / "slurm/xorpack-submit", "work", str(tasks), "merged", "--", "keys.txt",
                  env={"PATH": f"{self.dir}/bin:{os.environ['PATH']}", "XORPACK": str(XORPACK), **env})
        self.assertEqual(self.read("merged"), self.read(built))

    def test_more_tasks_than_one_array_may_have(self):
        self.submit(8)

    def test_the_variables_of_a_submitting_job_do_not_reach_the_steps(self):
        self.submit(2, SLURM_ARRAY_TASK_ID="7", SLURM_MEM_PER_NODE="1")
