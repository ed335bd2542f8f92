"""The nightly job and the edge job: settings, the choice of patch or bundle, and metrics."""
import fcntl
import signal
import sys

from harness import ROOT, XORPACK

sys.path.append(str(ROOT / "tests/release"))
from jobs import SMALL_KEYS, JobTest, big_keys


class Nights(JobTest):
    def make_spy(self):
        """A command that notes its arguments, as any user could with ps."""
        self.write("spy", ["#!/bin/sh", 'echo "$@" >>commands', f'exec "{XORPACK}" "$@"'])
        (self.dir / "spy").chmod(0o755)

    def test_full_then_unchanged_then_patch(self):
        self.with_metrics()
        self.first_night(says="as a full bundle")
        self.night(0, says="unchanged")
        self.night(1, says="as a patch")
        self.job("edge")
        self.assert_node_has(1)
        built, synced, manifest = self.metrics(), self.metrics("sync"), self.manifest()
        for metrics in built, synced:
            self.assertEqual((metrics["generation"], metrics["keys"], metrics["exit_code"]), (manifest["generation"], 4040, 0))
            self.assertGreaterEqual(metrics["last_success_timestamp_seconds"], manifest["time"])
        self.assertEqual(built["published_bytes"], manifest["patch"]["size"])
        self.assertGreater(synced["fetched_bytes"], manifest["bundle"]["size"])
        text = "".join(self.read(f"metrics/{name}").decode() for name in self.listing("metrics"))
        self.assertEqual(self.tool("promtool", "check", "metrics", input=text), "")

    def test_change_is_measured_from_the_live_night_and_big_patches_give_way(self):
        self.configure("MAX_PATCH_PERCENT=30 PUBLISH_OPTIONS=(--keep 2)")
        self.first_night()
        self.night(21, code=2, says="105 added and 105 removed of 4040 keys")
        self.night(20, says="as a patch")
        self.night(500, "--accept-change", says="as a full bundle")
        self.night(501, says="as a patch")
        self.night(502, says="as a patch")
        self.assertEqual(sum(name.endswith(".hashes") for name in self.listing("the state")), 1)
        self.assertEqual(len(self.listing("the state/snapshots")), 3)

    def test_new_options_need_a_new_bundle(self):
        self.first_night()
        self.configure("BUILD_OPTIONS=(--bits 12)")
        self.job("nightly", "--same-export", says="as a full bundle")
        self.configure("BUILD_OPTIONS=(--keys nocase)")
        self.night(0, code=2, says="--accept-change")
        self.job("nightly", "--accept-change", "--allow-rule-change", says="as a full bundle")

    def test_a_patch_reads_the_allow_list_as_its_build_did(self):
        self.configure("BUILD_OPTIONS=(--bits 32 --column key --no-quotes) EXPORT=keys.csv",
                       "LIST_OPTIONS=(--exclude allow.csv --list-column key)")
        self.write("allow.csv", ["key,why", '"quoted",ours'])
        answers = []
        for night, options, says in (0, ["--first-release"], "as a full bundle"), (1, [], "as a patch"):
            self.write("keys.csv", ["key,n", *(f"{key},1" for key in [*big_keys(night), "quoted", '"quoted"'])])
            self.mark()
            self.job("nightly", *options, says=says)
            self.sync()
            answers.append(self.xorpack("query", "node/current.xpk", "-k", "quoted", "-k", '"quoted"').stdout.split())
        self.assertEqual((answers[1], len(answers[0])), (answers[0], 1))

    def test_a_secret_seed_is_on_no_command_line_and_in_no_file_that_others_can_read(self):
        self.make_spy()
        self.configure(f"XORPACK=./spy BUILD_OPTIONS=(--seed-file {self.write('seed', ['987654321987'])})")
        self.first_night()
        said = self.job("override", "block", "urgent").stderr
        self.assertNotIn("987654321987", said + self.read("commands").decode())
        for path in (self.dir / "the state").iterdir():
            if path.is_dir() or (987654321987).to_bytes(8, "little") in path.read_bytes():
                self.assertEqual(path.stat().st_mode & 0o077, 0, path)

    def test_the_edge_job_keeps_its_url_off_the_command_line(self):
        self.publish(self.bundle(0), "--name", "keys")
        self.make_spy()
        self.configure(f"XORPACK=./spy SOURCE='{self.start_nginx()}?token=hunter2'")
        self.job("edge")
        self.assertNotIn(b"hunter2", self.read("commands"))


class Failures(JobTest):
    def test_a_failure_keeps_the_last_success_in_the_metrics(self):
        self.with_metrics()
        self.publish(self.bundle(0), "--name", "keys")
        self.job("edge")
        before = self.metrics("sync")
        self.flip(self.manifest_name())
        self.job("edge", code=2, says="damaged")
        after = self.metrics("sync")
        self.assertEqual(after["exit_code"], 2)
        for name in "last_success_timestamp_seconds", "generation", "keys":
            self.assertEqual(after[name], before[name])

    def test_a_signal_is_no_success(self):
        self.first_night()
        self.with_metrics("WAIT_SECONDS=200")
        (self.dir / "done").unlink()
        for number in signal.SIGHUP, signal.SIGUSR1:
            job = self.start_waiting_night()
            job.send_signal(number)
            job.wait()
            self.assertEqual((self.metrics()["exit_code"], self.metrics()["last_success_timestamp_seconds"]), (128 + number, 0))

    def test_a_second_night_is_refused_and_leaves_the_metrics_alone(self):
        self.with_metrics()
        with open(self.dir / self.write("the state/.job.lock", "")) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.first_night(code=2, says="another run")
        self.assertEqual(self.listing("metrics"), [])


class Settings(JobTest):
    def test_bad_settings_are_refused_with_an_alarm(self):
        self.export(0)
        for setting, says in [("MARKER=", "does not set MARKER"), ("NAME='a\"b'", "NAME takes"), ("WAIT_SECONDS=1h", "whole"),
                              ("RELEASE_DIR=(a b)", "takes one value"), ("SET_FILE=set.ini", "both SET_FILE and EXPORT"),
                              ("LIST_OPTION=(--exclude allow.txt)", "LIST_OPTION is not a setting"),
                              ("list_options=", "list_options is not a setting")]:
            self.with_metrics(setting)
            self.job("nightly", "--first-release", code=2, says=says)
        self.assertEqual(self.metrics()["exit_code"], 2)
        self.configure("MAX_AEG=1h")
        self.job("edge", code=2, says="MAX_AEG is not a setting")

    def test_a_config_may_have_variables_of_its_own(self):
        self.configure("ROOT=$PWD", 'RELEASE_DIR="${ROOT}/rel"', "export SOME_PROXY=none")
        self.first_night()

    def test_every_path_of_an_export_is_read(self):
        self.configure("EXPORT=(a.txt b.txt)")
        self.write("a.txt", big_keys(0))
        self.write("b.txt", SMALL_KEYS)
        self.mark()
        self.job("nightly", "--first-release")
        self.assert_node_has(0)
