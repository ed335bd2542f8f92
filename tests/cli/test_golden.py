"""Deployed files must keep their answers: see tests/golden/README.md."""
import json
import os
import subprocess
import sys
from functools import cache

from harness import BUILD, ROOT, CommandTest

GOLDEN = ROOT / "tests/golden"
sys.path.append(str(GOLDEN))
from cases import CASES  # noqa: E402

RECORDED = json.loads((GOLDEN / "recorded.json").read_text())
PLAIN_READER = [BUILD / "tests/golden/plain_reader"]
LIBRARY_READER = [BUILD / "tests/golden/library_reader"]
CPU_PATHS = ("portable", "avx2", "best")  # a name that is no limit leaves the choice to the CPU


def answers(case, members, false_positives=()):
    maybe = set(members).difference(case.exclude).union(false_positives)
    return {**{case.key(number): "maybe" if number in maybe else "no" for number in case.asked()},
            **dict.fromkeys(case.listed + case.spellings, "maybe"),
            **dict.fromkeys(case.absent, "no"), **dict.fromkeys(case.rejected, "rejected")}


@cache
def filters():
    """Each bundle and image, with its content id and its answers."""
    found = {}
    for case in CASES:
        for name in [f"{case.name}.xpkz"] + [f"{case.name}.xpk"] * case.image:
            patched = case.later and name.endswith(".xpk")
            record = RECORDED[name if patched else f"{case.name}.xpkz"]
            members = case.later if patched else range(case.count)
            found[name] = record["content_id"], answers(case, members, record["false_positives"])
    return found


class Golden(CommandTest):
    def check(self, command, content_id, expected, **environment):
        asked = "\n".join(expected).encode() + b"\n"
        result = subprocess.run(command, input=asked, cwd=GOLDEN / "files", stdout=subprocess.PIPE,
                                env={**os.environ, **environment}, check=True)
        first, *given = result.stdout.decode().split()
        self.assertEqual((first, len(given)), (content_id, len(expected)), command)
        wrong = [(key, answer) for (key, right), answer in zip(expected.items(), given) if answer != right]
        self.assertEqual(wrong[:5], [], (command, environment))

    def test_library_gives_the_recorded_answers_on_every_cpu_path(self):
        for path in CPU_PATHS:
            for name, expected in filters().items():
                self.check([*LIBRARY_READER, name], *expected, XORPACK_CPU=path)

    def test_format_page_is_enough_to_read_bundles_and_images(self):
        for name, expected in filters().items():
            self.check([*PLAIN_READER, name], *expected)

    def test_format_page_is_enough_to_apply_a_patch(self):
        for name in (case.name for case in CASES if case.later):
            self.check([*PLAIN_READER, f"{name}.xpkz", f"{name}.patch"], *filters()[f"{name}.xpk"])

    def test_format_page_is_enough_to_read_saved_hashes(self):
        for case in (case for case in CASES if case.hashes):
            self.check([*PLAIN_READER, f"{case.name}.hashes"], "-", answers(case, range(case.count)))

    def test_builder_still_gives_the_recorded_content_on_every_cpu_path(self):
        for path in CPU_PATHS:
            for case in CASES:
                for command in case.commands(self.write):
                    self.xorpack(*command.split(), env={"XORPACK_CPU": path})
            for name, (content_id, _) in filters().items():
                self.assertEqual(self.inspect(name)["content_id"], content_id, (name, path))
            for golden in (GOLDEN / "files").iterdir():
                # A bundle's compressed bytes depend on libzstd, so only its prelude is compared.
                size = None if golden.suffix in (".xpk", ".hashes") else 16
                self.assertEqual(self.read(golden.name)[:size], golden.read_bytes()[:size], (golden.name, path))
                (self.dir / golden.name).unlink()

    def test_old_patches_and_saved_hashes_are_still_accepted(self):
        for case in CASES:
            stem = GOLDEN / "files" / case.name
            if case.later:
                self.xorpack("unpack", f"{stem}.xpkz", f"{stem}.patch", "-o", f"{case.name}.xpk")
                self.assertEqual(self.read(f"{case.name}.xpk"), stem.with_suffix(".xpk").read_bytes())
            if case.hashes:
                self.xorpack("build", f"{stem}.hashes", "-o", case.name)
                self.assertEqual(self.inspect(case.name)["content_id"], RECORDED[f"{case.name}.xpkz"]["content_id"])
