"""Who can read the files of a release and a node, and what a killed run leaves among them."""
import os
import sys

from harness import ROOT

sys.path.append(str(ROOT / "tests/release"))
from releases import ReleaseTest


class Access(ReleaseTest):
    def served_files(self):
        return [path for name in ("rel", "node") for path in (self.dir / name).iterdir() if path.name != ".lock"]

    def step(self, night, umask):
        self.publish(*([self.bundle(0)] if night == 0 else self.patch(0, night)), umask=umask)
        self.sync(umask=umask)

    def test_a_strict_umask_shuts_nobody_out(self):
        for night, umask in enumerate([0o077, 0o022, 0o077]):
            self.step(night, umask)
            self.assertEqual({path.stat().st_mode & 0o777 for path in self.served_files()}, {0o644})

    def test_the_mode_and_group_that_an_operator_set_pass_to_new_files(self):
        groups = set(os.getgroups() if os.geteuid() else [1, 2]) - {os.getegid()}
        group = min(groups, default=os.getegid())
        self.step(0, 0o022)
        for path in self.served_files():
            os.chown(path, -1, group)
            path.chmod(0o640)
        for night, umask in (1, 0o077), (2, 0o002):
            self.step(night, umask)
            self.assertEqual({(path.stat().st_mode & 0o777, path.stat().st_gid) for path in self.served_files()}, {(0o640, group)})

    def test_what_a_killed_run_left_is_gone_before_any_room_is_needed(self):
        """Even a run that a gate refuses clears them, so they go before anything is written."""
        self.publish(self.bundle(0))
        before = self.listing("rel")
        for name in f".{'a' * 64}.xpkz.xorpack-{'1' * 16}", f".{'b' * 64}.xpk", f".current.xpk.xorpack-{'2' * 16}":
            self.write(f"rel/{name}", "half a file")
        self.publish(self.bundle(1, 10), code=2)
        self.assertEqual(self.listing("rel"), before)
