"""pip installs the package into a clean environment, and it needs nothing but libc."""
import os
import re
import subprocess
import sys
import unittest

from harness import ROOT, SANITIZED, CommandTest

# The compiler's speed matters here, and the package's does not.
ENVIRONMENT = {**{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PIP_", "GIT_"))},
               "CFLAGS": "-O0", "KERNEL_CFLAGS": "-O0", "PIP_NO_INDEX": "1", "PIP_NO_CACHE_DIR": "1",
               "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
USE = """
import importlib.metadata, xorpack
xorpack.build(["alice", "bob"], "python.xpkz")
assert "alice" in xorpack.open("python.xpkz")
assert importlib.metadata.version("xorpack") == xorpack.__version__
assert all("extra ==" in needed for needed in importlib.metadata.requires("xorpack"))
print(open("/proc/self/maps").read())
"""


@unittest.skipIf(SANITIZED, "pip makes a build of its own")
class Install(CommandTest):
    def run_program(self, *command, cwd=None):
        result = subprocess.run(command, cwd=cwd or self.dir, env=ENVIRONMENT, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def assert_installs(self, requirement):
        self.run_program("env/bin/pip", "install", requirement)
        loaded = self.run_program("env/bin/python", "-c", USE)
        self.assertIn(f"{self.dir}/env/", loaded)
        self.assertNotRegex(loaded, "libgomp|libidn2|libxorpack")
        self.assertTrue(self.read("python.xpkz") == self.read(self.build(["alice", "bob"])))

    def setUp(self):
        super().setUp()
        self.run_program(sys.executable, "-m", "venv", "env")
        self.sdist = self.run_program(sys.executable, "-Bc", f"""if True:
            import sys
            sys.path.insert(0, "pipeline/bindings/python")
            import backend
            print(backend.build_sdist({str(self.dir)!r}), end="")""", cwd=ROOT)

    def test_from_a_git_url(self):
        self.run_program("tar", "xf", self.sdist, "--one-top-level=repository", "--strip-components=1",
                         "--exclude=PKG-INFO")
        git = ("git", "-C", "repository", "-c", "user.name=test", "-c", "user.email=test@example.com")
        for command in (["init"], ["add", "."], ["commit", "-m", "All of it"]):
            self.run_program(*git, *command)
        self.assert_installs(f"git+file://{self.dir}/repository")

    def test_from_an_sdist_by_way_of_a_wheel(self):
        self.run_program("env/bin/pip", "wheel", self.sdist)
        wheel, = self.dir.glob("xorpack-*-cp311-abi3-*.whl")
        self.assert_installs(wheel)
        extension, = self.dir.glob("env/lib/*/site-packages/xorpack/_core.abi3.so")
        self.assertLessEqual({"py.typed", "_core.pyi"}, set(self.listing(extension.parent)))
        needed = re.findall(r"NEEDED.*\[(lib\w+)", self.run_program("readelf", "-d", extension))
        self.assertLessEqual(set(needed), {"libc", "libm"})
        symbols = self.run_program("nm", "-D", extension)
        self.assertEqual(re.findall(r" [TDB] (\w+)", symbols), ["PyInit__core"])
        self.assertEqual(re.findall(r" U ((?!_?Py)\w+)$", symbols, re.MULTILINE), [])  # libc's have a version
