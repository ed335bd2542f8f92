"""Runs every block of docs/operations.md, in order, with its paths moved into the test's directory."""
import gzip
import hashlib
import os
import re
import subprocess
import sys

from harness import ROOT, XORPACK, keys

sys.path.append(str(ROOT / "tests/release"))
from releases import ReleaseTest

STAND_INS = r"""
useradd() { :; }
chown() { :; }
journalctl() { :; }
sudo() { "${@:3}"; }
install() { mkdir -p "${@:4}"; }
systemctl() {
    local name=${3%.timer}
    test -f "$root/etc/systemd/system/${name%@*}@.timer"
    eval "$(sed -n "s|%i|${name#*@}|; s|^ExecStart=||p" "$root/etc/systemd/system/${name%@*}@.service")"
}
kubectl() { [[ $1 != apply ]] || $(sed -n 's/^ *command: \[\(.*\), \(.*\)\]/\1 \2/p' "$3"); }
"""
PEOPLE = ["alice@example.com", "mallory@example.com", "trudy@example.com"]


class Runbook(ReleaseTest):
    def moved(self, text):
        return re.sub(r"(?<![\w./])/(srv|etc|var|usr/local)/", rf"{self.dir}/\1/", text.replace(f"{self.dir}/usr/local/", "/usr/local/"))

    def install(self):
        self.tool("make", "-s", "-C", ROOT, "install-jobs", f"PREFIX={self.dir}/usr/local", env={**os.environ, "MAKEFLAGS": ""})
        for name in "usr/local/bin", "etc/systemd/system", "var/lib/prometheus/node-exporter":
            (self.dir / name).mkdir(parents=True)
        (self.dir / "usr/local/bin/xorpack").symlink_to(XORPACK)
        jobs = self.dir / "usr/local/share/xorpack/jobs"
        for path in *jobs.glob("*.conf"), *jobs.glob("systemd/*"), *jobs.glob("kubernetes/*"):
            text = path.read_text().replace("https://releases.example.com/", "/srv/xorpack/")
            path.write_text(self.moved(text).replace("#WAIT_SECONDS=14400", "WAIT_SECONDS=0"))

    def shell(self, script):
        result = subprocess.run(["bash", "-euo", "pipefail", "-c", STAND_INS + self.variables + script], cwd=self.dir, text=True,
                                env={**os.environ, "root": str(self.dir), "PATH": f"{self.dir}/usr/local/bin:{os.environ['PATH']}"},
                                capture_output=True, check=False)
        self.assertEqual(result.returncode, 0, script + result.stderr)
        return result.stdout

    def follow(self, title):
        """Runs the section's next block, or saves it if it is a file. Returns what it printed."""
        language, block = self.blocks[title].pop(0)
        if language == "ini":
            return self.write(block.splitlines()[0].removeprefix(f"; {self.dir}/"), block)
        return self.shell(block)

    def export(self, trials):
        self.write("srv/export/example/customers.csv", ["id,email", *(f"1,{key}" for key in PEOPLE[:1] + keys(2000))])
        self.write("srv/export/example/trials.txt", keys(trials, 5000))
        self.write("srv/export/example.done", "")

    def assert_node_has(self, trials, people):
        self.shell("systemctl enable --now xorpack-edge@example.timer")
        image = "var/lib/xorpack/example/current.xpk"
        self.assertEqual(self.xorpack("query", image, self.write("people", PEOPLE), code=None).stdout.decode().split(), people)
        self.assertEqual(self.matches(image, keys(100, 5000)), trials)

    def serve_recipe(self, name):
        self.shell(f"""for job in nightly edge; do sed 's/example/{name}/g; /^MARKER/d' "$jobs/$job.conf" >$job.conf; done
                       "$jobs/nightly" nightly.conf --first-release; "$jobs/edge" edge.conf""")

    def by_hand(self):
        self.write("keys.txt", PEOPLE)
        self.assertEqual(self.follow("Try it by hand"), "alice@example.com\n")
        self.publish(self.build(PEOPLE + ["one-more"]), to="release", key="release")

    def set_up(self):
        self.variables = self.blocks["Set up a builder"].pop(0)[1]
        self.export(90)
        self.follow("Set up a builder")
        self.follow("Set up a builder")
        first, timer = self.blocks["Set up a builder"].pop()[1].split("systemctl")
        self.shell(first)
        self.export(100)
        self.shell("systemctl" + timer)
        self.follow("Set up a node")
        self.assert_node_has(100, PEOPLE[:1])
        self.assertIn("(verified)", self.follow("See what is live"))

    def act_now(self):
        self.assertEqual(len(self.follow("Block or allow a key now").splitlines()), 3)
        self.assert_node_has(100, PEOPLE[1:2])
        self.follow("Roll back")
        self.assert_node_has(90, PEOPLE[1:2])
        self.follow("Roll back")
        self.follow("Roll back")
        self.assertEqual(self.status("release")["keys"], 3)

    def repair(self):
        self.export(10)
        self.follow("Let a refused night through")
        self.follow("Answer an alarm")
        old_signer = self.status("srv/xorpack/example")["signer"]
        self.follow("Change the signing key")
        self.follow("Change the signing key")
        self.assertNotEqual(self.status("srv/xorpack/example")["signer"], old_signer)
        self.assert_node_has(10, PEOPLE[1:2])
        self.follow("Start a release anew")
        self.assert_node_has(10, PEOPLE[1:2])

    def elsewhere(self):
        self.export(20)
        self.follow("Run under Kubernetes")
        url = self.start_rclone("store")
        self.write("etc/xorpack/rclone.conf", ["[store]", "type = webdav", f"url = {url}"])
        self.follow("Upload to an object store")
        self.shell(f"echo SOURCE={url}/releases/example >>etc/xorpack/example.edge.conf")
        self.assert_node_has(20, PEOPLE[1:2])

    def passwords(self):
        export = sorted(f"{hashlib.sha1(word.encode()).hexdigest().upper()}:7\r" for word in ["password", *keys(1000)])
        for name in "srv/export/passwords.txt", "passwords.sorted":
            self.write(name, export)
        self.follow("Recipe: breached passwords")
        self.serve_recipe("passwords")
        script = self.blocks["Recipe: breached passwords"].pop()[1] + "check_password 'never seen'"
        for lost, answers in [("nothing", ["breached", "not breached"]), ("var/lib/xorpack/passwords/current.xpk", ["breached", "not breached"]),
                              ("passwords.sorted", ["unknown", "unknown"])]:
            (self.dir / lost).unlink(missing_ok=True)
            self.assertEqual(self.shell(script).splitlines(), answers)

    def domains(self):
        self.write("srv/export/ads.hosts", ["# ads", "127.0.0.1 localhost", "0.0.0.0 ads.example more.example"])
        self.write("srv/export/phish.csv.gz", gzip.compress(b"id,host\n1,*.phish.example\n"))
        self.write("etc/xorpack/domains.allow", ["good.phish.example"])
        self.follow("Recipe: a domain blocklist")
        self.serve_recipe("domains")
        self.assertEqual(self.follow("Recipe: a domain blocklist"), "login.phish.example\n")
        self.assertEqual([self.matches("var/lib/xorpack/domains/current.xpk", [name]) for name in ("MORE.example.", "good.phish.example")], [1, 0])

    def look_up(self):
        self.follow("Who can read the files")
        self.shell('"$jobs/override" "$conf" clear alice@example.com')
        self.assert_node_has(20, PEOPLE[:2])
        for path in *(self.dir / "srv/xorpack/example").iterdir(), self.dir / "var/lib/xorpack/example/current.xpk":
            self.assertEqual(path.stat().st_mode & 0o007, 0, path)
        self.assertIn("verified", self.follow("The release directory"))

    def test_every_block(self):
        sections = self.moved((ROOT / "docs/operations.md").read_text()).split("\n## ")
        self.blocks = {section.split("\n")[0]: re.findall(r"```(sh|ini)\n(.*?)```", section, re.DOTALL) for section in sections}
        self.variables = ""
        self.install()
        for part in self.by_hand, self.set_up, self.act_now, self.repair, self.elsewhere, self.passwords, self.domains, self.look_up:
            part()
        self.assertEqual([title for title, left in self.blocks.items() if left], [])
