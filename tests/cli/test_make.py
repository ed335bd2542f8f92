"""What a newcomer's first `make` does."""
import os
import subprocess

from harness import ROOT, CommandTest


class Make(CommandTest):
    def make(self, *arguments, **env):
        done = subprocess.run(["make", "--no-print-directory", "-C", ROOT, f"BUILD={self.dir}/build", *arguments], text=True, capture_output=True,
                              env={**os.environ, "MAKEFLAGS": "", **env}, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_it_prints_a_line_a_file_and_rebuilds_when_flags_change(self):
        target = f"{self.dir}/build/obj/formats/io/figures.o"
        self.assertEqual(self.make(target).split(), ["CC", target])
        self.assertIn("up to date", self.make(target))
        self.assertIn("-DCHANGED", self.make(target, "CPPFLAGS=-DCHANGED", "V=1"))

    def test_a_dry_run_installs_nothing(self):
        (self.dir / self.write("bin/dpkg-query", f"#!/bin/sh\ntouch '{self.dir}/asked'\necho installed\n")).chmod(0o755)
        path = f"{self.dir}/bin:{os.environ['PATH']}"
        self.assertIn("libzstd-dev", self.make("-n", "deps", PATH=path))
        self.assertNotIn("asked", self.listing())
        self.make("deps", PATH=path)
        self.assertIn("asked", self.listing())
