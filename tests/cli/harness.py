"""What the command tests share: each test runs the built command in a directory of its own."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
XORPACK = BUILD / "xorpack"
SANITIZED = b"__asan_init" in XORPACK.read_bytes()


def keys(count, first=0):
    return [f"key{number}@example.com" for number in range(first, first + count)]


class CommandTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="xorpack-test-")
        self.addCleanup(directory.cleanup)
        self.dir = Path(directory.name)

    def write(self, name, content):
        """Takes bytes, text, or a list of lines, and returns the name."""
        if isinstance(content, list):
            content = "".join(f"{line}\n" for line in content)
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.dir / name).read_bytes()

    def listing(self, name="."):
        return sorted(path.name for path in (self.dir / name).iterdir())

    def xorpack(self, *arguments, code=0, stdin=b"", env=None, **options):
        """Asserts the exit code, unless it is None. The result's stderr is text."""
        result = subprocess.run([XORPACK, *map(str, arguments)], cwd=self.dir, input=stdin, capture_output=True,
                                env={**os.environ, **(env or {})}, timeout=240, check=False, **options)
        result.stderr = result.stderr.decode()
        if code is not None:
            self.assertEqual(result.returncode, code, f"{arguments}: {result.stderr}")
        return result

    def refused(self, *arguments, says, code=2, **options):
        self.assertIn(says, self.xorpack(*arguments, code=code, **options).stderr)

    def build(self, content, *options, output="set.xpkz", name="keys.txt"):
        self.xorpack("build", self.write(name, content), "-o", output, "--force", *options)
        return output

    def inspect(self, name):
        return json.loads(self.xorpack("inspect", name, "--json").stdout)

    def matches(self, name, lines):
        """How many of the lines answer "maybe"."""
        result = self.xorpack("query", name, self.write("asked.txt", list(lines)), "-c", code=None)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return int(result.stdout)

    def report(self, *arguments, **options):
        return json.loads(self.xorpack(*arguments, "--report", "-", **options).stdout)

    def peak_memory(self, *arguments, code=0):
        """In bytes. A small launcher keeps this process's own memory out of the figure."""
        launcher = ["/usr/bin/time", "-q", "-f", "%M", "-o", self.dir / "peak", XORPACK]
        result = subprocess.run([*launcher, *map(str, arguments)], cwd=self.dir, check=False, capture_output=True)
        self.assertEqual(result.returncode, code, f"{arguments}: {result.stderr}")
        return 0 if SANITIZED else int(self.read("peak")) * 1024
