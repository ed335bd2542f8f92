"""Fails the Nth call of each kind, for rising N, until none fires."""
import itertools
import shutil

from harness import BUILD, SANITIZED, XORPACK, CommandTest

FAULTS = [(call, "error") for call in ("open", "read", "write", "fsync", "rename", "close")]
# A sanitizer has its own allocator, and LLVM's OpenMP does not survive a failed allocation as it starts.
if not SANITIZED and b"libomp.so" not in XORPACK.read_bytes():
    FAULTS += [("allocate", "error")]
FAULTS += [(call, "interrupt") for call in ("open", "read", "write", "fsync", "close")]
FAULTS += [("read", "short"), ("write", "short")]


def fault_environment(call, kind, nth):
    """See tests/faults/inject.c."""
    return {"LD_PRELOAD": str(BUILD / "tests" / ("inject-sanitized.so" if SANITIZED else "inject.so")),
            "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0", "OMP_WAIT_POLICY": "passive",
            "FAULT_CALL": call, "FAULT_KIND": kind, "FAULT_NTH": str(nth)}


class FaultTest(CommandTest):
    """A command writes only under out/, which is put back before each run."""

    def setUp(self):
        super().setUp()
        (self.dir / "out").mkdir()

    def inject(self, command, call="none", kind="error", nth=0):
        self.write("log", "")
        result = self.xorpack(*command, code=None, env={**fault_environment(call, kind, nth), "FAULT_LOG": "log"})
        return result, [line.split("\t") for line in self.read("log").decode().splitlines()]

    def files(self):
        return {str(path.relative_to(self.dir)): path.read_bytes() for path in (self.dir / "out").rglob("*") if path.is_file()}

    def assert_synced_around_renames(self, log):
        """A download needs neither, since its digest is checked whenever it is used."""
        renames = [place for place, entry in enumerate(log)
                   if entry[0] == "rename" and not entry[1].endswith(".part") and ".xorpack-" not in entry[2]]
        self.assertTrue(renames)
        for place in renames:
            source, target = ((self.dir / name).resolve() for name in log[place][1:])
            self.assertIn(["fsync", str(source), ""], log[:place])
            # Files that are replaced together are renamed back to back.
            self.assertEqual(next(entry for entry in log[place:] if entry[0] != "rename"), ["fsync", str(target.parent), ""])

    def sweep(self, *command, outcome=None):
        """`outcome` gives what users see of out/, as a dictionary: by default its files."""
        outcome = outcome or self.files
        shutil.copytree(self.dir / "out", self.dir / "before", dirs_exist_ok=True)
        before = outcome()
        result, log = self.inject(command)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assert_synced_around_renames(log)
        after = outcome()
        self.assertNotEqual(before, after)

        for call, kind in FAULTS:
            for nth in itertools.count(1):
                shutil.rmtree(self.dir / "out")
                shutil.copytree(self.dir / "before", self.dir / "out")
                result, log = self.inject(command, call, kind, nth)
                case, now = f"{kind} in {call} {nth}: exit {result.returncode}: {result.stderr}", outcome()
                self.assertEqual([name for name in self.files() if ".xorpack-" in name], [], case)
                if result.returncode == 0:
                    self.assertTrue(now == after, case)
                else:
                    self.assertEqual((result.returncode, kind), (4, "error"), case)
                    self.assertRegex(result.stderr, r"xorpack: \w", case)
                    # A file is new only once it was renamed into place.
                    renamed = any(entry[0] == "rename" for entry in log)
                    for name in {*before, *now}:
                        self.assertTrue(now.get(name) == before.get(name) or (renamed and now.get(name) == after.get(name)), case)
                if ["fired", "", ""] not in log:
                    self.assertGreater(nth, 1, f"no {call} was ever reached")
                    break
        shutil.rmtree(self.dir / "before")
