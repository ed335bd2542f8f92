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
LIBRARY_READER = os.environ.get("LIBRARY_READER", "").split() or [BUILD / "tests/golden/library_reader"]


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
        for path in ("portable", "avx2", "avx512"):
            for name, expected in filters().items():
                self.check([*LIBRARY_READER, name], *expected, XORPACK_CPU=path)

    def test_format_page_is_enough_to_read_bundles_and_images(self):
        for name, expected in filters().items():
            self.check([*PLAIN_READER, name], *expected)

    def test_format_page_is_enough_to_apply_a_patch(self):
        self.check([*PLAIN_READER, "patched.xpkz", "patched.patch"], *filters()["patched.xpk"])

    def test_format_page_is_enough_to_read_saved_hashes(self):
        self.check([*PLAIN_READER, "text.hashes"], "-", answers(CASES[0], range(CASES[0].count)))

    def test_builder_still_gives_the_recorded_content(self):
        for case in CASES:
            for command in case.commands(self.write):
                self.xorpack(*command.split())
        for name, (content_id, _) in filters().items():
            self.assertEqual(self.inspect(name)["content_id"], content_id, name)
        self.assertEqual(self.read("text.hashes"), (GOLDEN / "files/text.hashes").read_bytes())

    def test_old_patch_and_saved_hashes_are_still_accepted(self):
        files = GOLDEN / "files"
        self.xorpack("unpack", files / "patched.xpkz", files / "patched.patch", "-o", "image")
        self.assertEqual(self.read("image"), (files / "patched.xpk").read_bytes())
        self.xorpack("build", files / "text.hashes", "-o", "bundle")
        self.assertEqual(self.inspect("bundle")["content_id"], RECORDED["text.xpkz"]["content_id"])
