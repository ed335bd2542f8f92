"""What a user of `make install` gets."""
import os
import re
import subprocess
import unittest

from harness import BUILD, ROOT, SANITIZED, CommandTest

EXAMPLES = ROOT / "docs/examples"
CC = os.environ.get("CC", "cc")
STRICT = "-Wall -Wextra -Wpedantic -Werror"
FUNCTIONS = {library: set(re.findall(r"^(?!typedef)\w.*\b(xorpack_\w+)\(", (ROOT / header).read_text(), re.M))
             for library, header in (("libxorpack", "formats/query/xorpack.h"), ("libxorpack-build", "pipeline/build/xorpack_build.h"))}
plain_build_only = unittest.skipIf(SANITIZED, "a sanitized library needs its runtime")


class Install(CommandTest):
    def setUp(self):
        super().setUp()
        self.stage = self.dir / "stage"
        self.prefix = self.stage / "opt/xp"
        self.shared = self.prefix / "lib/libxorpack.so"
        self.env = {**os.environ, "MAKEFLAGS": "", "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
                    "PKG_CONFIG_SYSROOT_DIR": str(self.stage), "PKG_CONFIG_LIBDIR": f"{self.prefix}/lib/pkgconfig",
                    "LD_LIBRARY_PATH": f"{self.prefix}/lib"}
        self.make("install")

    def shell(self, script):
        result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.dir, env=self.env, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        self.assertEqual(result.returncode, 0, f"{script}\n{result.stdout}")
        return result.stdout

    def make(self, target):
        """-o keeps it from rebuilding, with other flags, what the other tests are running."""
        self.shell(f"umask 077; make -C '{ROOT}' -o all {target} BUILD='{BUILD}' PREFIX=/opt/xp DESTDIR='{self.stage}'")

    def compile(self, name, libraries="$(pkg-config --libs xorpack)"):
        self.shell(f"{CC} -std=c11 {STRICT} -pthread '{EXAMPLES}/{name}.c' $(pkg-config --cflags xorpack) "
                   f"{libraries} -o {name}")

    def check_answers(self, command):
        self.assertEqual(self.shell(f"{command} {self.build(['ant', 'bee'])} bee cat ant"), "maybe\nno\nmaybe\n")

    def dynamic(self, tag):
        return re.findall(rf"{tag} +(\S+)", self.shell(f"objdump -p '{self.shared}'"))

    def complete(self, *words):
        return sorted(self.shell(f"""source '{self.prefix}/share/bash-completion/completions/xorpack'
            COMP_WORDS=(xorpack {' '.join(map(repr, words))}) COMP_CWORD={len(words)}
            _xorpack xorpack "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """).split())

    @plain_build_only
    def test_c_example_with_the_shared_library(self):
        self.compile("query")
        self.assertIn("libxorpack.so.1", self.shell("objdump -p query"))
        self.check_answers("./query")

    @plain_build_only
    def test_c_example_with_the_static_library(self):
        self.compile("query", "-Wl,-Bstatic $(pkg-config --static --libs xorpack) -Wl,-Bdynamic")
        self.check_answers("env -u LD_LIBRARY_PATH ./query")

    @plain_build_only
    def test_build_example_with_either_library(self):
        static = "-Wl,-Bstatic -lxorpack-build -lxorpack -Wl,-Bdynamic -Wl,--as-needed $(pkg-config --static --libs xorpack-build)"
        for libraries in ("$(pkg-config --libs xorpack-build)", static):
            self.compile("build", f"-L'{self.prefix}/lib' {libraries}")
            self.assertEqual(self.shell("./build made.xpkz ant bee ant"), "2 keys\n")
            self.assertEqual(self.read("made.xpkz"), self.read(self.build(["ant", "bee"], "--layout", "ribbon", "--bits", 16)))

    def test_the_manual_and_its_examples_are_installed(self):
        for name in ("README.md", "docs/inputs.md", "docs/examples/query.c"):
            self.assertEqual((self.prefix / "share/doc/xorpack" / name).read_bytes(), (ROOT / name).read_bytes())

    @plain_build_only
    def test_server_example_follows_its_file(self):
        self.compile("server")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(["timeout", "60", "./server", self.build(["ant"])], cwd=self.dir, env=self.env,
                              text=True, **pipes) as server:
            print("bee", file=server.stdin, flush=True)
            self.assertEqual(server.stdout.readline(), "no\n")
            self.build(["bee"])
            self.assertEqual(server.stderr.readline(), "reloaded\n")
            self.assertEqual(server.communicate("bee\nant\n")[0], "maybe\nno\n")
        self.assertEqual(server.returncode, 0)

    @plain_build_only
    def test_header_serves_c99_and_cxx(self):
        self.write("main.c", ["#include <xorpack.h>", "#include <xorpack_build.h>", "int main(void) { return !xorpack_version(); }"])
        for compiler in (f"{CC} -std=c99", "c++ -std=c++11 -x c++"):
            self.shell(f"{compiler} {STRICT} main.c $(pkg-config --cflags --libs xorpack) -o main; ./main")

    @plain_build_only
    def test_exports_are_exactly_the_header(self):
        for name, functions in FUNCTIONS.items():
            for library in (f"--dynamic '{self.prefix}/lib/{name}.so'", f"'{self.prefix}/lib/{name}.a'"):
                symbols = self.shell(f"nm --extern-only --defined-only {library}")
                self.assertEqual(set(re.findall(r" \w (\S+)", symbols)), functions)

    @plain_build_only
    def test_links_only_libc_and_libzstd(self):
        self.assertEqual(sorted(self.dynamic("NEEDED")), ["libc.so.6", "libzstd.so.1"])

    @plain_build_only
    def test_the_static_library_names_no_symbol_of_another_library(self):
        self.shell(f"cc -shared -Wl,-z,defs,--whole-archive '{self.prefix}/lib/libxorpack.a' -Wl,--no-whole-archive -lzstd -o whole.so")
        others = self.shell("nm -Dj --without-symbol-versions --defined-only $(cc -print-file-name=libm.so.6)").split()
        self.assertEqual(set(others) & set(self.shell(f"nm -ju '{self.prefix}/lib/libxorpack.a'").split()), set())

    @plain_build_only
    def test_stripped_library_is_under_200_kb(self):
        self.shell(f"strip '{self.shared}' -o stripped")
        self.assertLess(len(self.read("stripped")), 200_000)

    def test_soname_and_versions_agree(self):
        version = self.shell("xorpack --version").split()[1]
        self.assertEqual(self.shell("pkg-config --modversion xorpack").strip(), version)
        self.assertEqual(self.dynamic("SONAME"), [os.readlink(self.shared)])
        self.assertEqual(self.shared.resolve().name, f"libxorpack.so.{version}")

    def test_nothing_names_the_stage_or_inherits_the_umask(self):
        self.assertNotIn(str(self.stage), (self.prefix / "lib/pkgconfig/xorpack.pc").read_text())
        self.assertEqual(self.shell("find stage ! -perm -o=r -o -lname '/*' -o -xtype l"), "")

    def test_man_pages_are_clean_and_complete(self):
        man = self.prefix / "share/man"
        self.shell(f"mandoc -T lint -W warning '{man}/man1/xorpack.1' '{man}'/man3/libxorpack*.3")
        for name in set.union(*FUNCTIONS.values()):
            self.assertIn(f".Fn {name} ", (man / f"man3/{name}.3").read_text())
        page = " ".join(re.sub(".\b", "", self.shell(f"mandoc -T ascii -O width=999 '{man}/man1/xorpack.1'")).split())
        for command in self.complete("")[2:]:
            for line in self.shell(f"xorpack {command} --help").splitlines():
                self.assertTrue(" ".join(line.split()) in page, line)

    def test_completion_knows_commands_options_and_choices(self):
        self.assertEqual(self.complete("pa"), ["partition", "patch"])
        self.assertEqual(self.complete("query", "--co"), ["--column", "--comment", "--count"])
        self.assertEqual(self.complete("build", "--layout", ""), ["fuse", "ribbon", "xor"])
        self.assertEqual(self.complete("build", "--keys", ""), ["domain", "exact", "hex", "int", "ip", "nocase", "serial", "text", "uuid"])
        self.assertEqual(self.complete("build", "--output", ""), [])  # so bash offers files

    def test_uninstall_leaves_no_file(self):
        self.assertIn("libxorpack.a", self.shell("find stage"))
        self.make("uninstall")
        self.assertEqual(self.shell("find stage ! -type d"), "")
