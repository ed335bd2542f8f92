"""The rules of docs/architecture.md, held against the source."""
import graphlib
import re
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

from harness import BUILD, ROOT, SANITIZED

ORDER = ["shard", "formats/io", "formats/keys", "formats/bundle", "formats/source", "formats/query", "merge",
         "pipeline/spill", "pipeline/build", "pipeline/ask", "pipeline/cluster", "pipeline/release", "pipeline/cli",
         "pipeline/bindings"]
PUBLIC = {"formats/query/xorpack.h", "pipeline/build/xorpack_build.h",
          "formats/source/arrays/arrow_abi.h",  # Arrow's own ABI
          "formats/io/threads.h"}  # which the Python package implements, to do without OpenMP
SOURCES = [str(path.relative_to(ROOT)) for top in ("shard", "formats", "merge", "pipeline") for path in (ROOT / top).rglob("*.[ch]")]
INCLUDES = {name: set(re.findall(r'^#include "(.+)"', (ROOT / name).read_text(), re.M)) - PUBLIC for name in SOURCES}


def folder_of(name):
    return next(folder for folder in ORDER if name.startswith(folder + "/"))


class Tree(unittest.TestCase):
    def test_every_source_is_in_a_known_folder(self):
        self.assertGreater(len(SOURCES), 100)
        self.assertEqual([name for name in SOURCES if not name.startswith(tuple(folder + "/" for folder in ORDER))], [])

    def test_a_folder_includes_only_those_before_it(self):
        upward = [(name, header) for name, headers in INCLUDES.items() for header in headers
                  if header in INCLUDES and ORDER.index(folder_of(header)) > ORDER.index(folder_of(name))]
        self.assertEqual(upward, [])

    def test_bindings_use_only_the_public_headers(self):
        inner = [(name, header) for name, headers in INCLUDES.items() for header in headers
                 if folder_of(name) == "pipeline/bindings" and header in INCLUDES and folder_of(header) != "pipeline/bindings"]
        self.assertEqual(inner, [])

    def test_no_files_include_each_other_in_a_circle(self):
        """A source file and its header count as one."""
        uses = defaultdict(set)
        for name, headers in INCLUDES.items():
            uses[name[:-2]] |= {header[:-2] for header in headers} - {name[:-2]}
        self.assertGreaterEqual(len(list(graphlib.TopologicalSorter(uses).static_order())), len(uses))

    def test_only_the_command_knows_a_flags_name(self):
        flag = re.compile(r'"[^"\n]*(?<![-\w])--(%s)\b' % "|".join(
            set(re.findall(r'^    \{"([a-z-]+)",', "".join(path.read_text() for path in (ROOT / "pipeline/cli").glob("*.c")), re.M))))
        self.assertRegex('"give --seed"', flag)
        self.assertEqual([name for name in SOURCES if not name.startswith(("pipeline/cli/", "pipeline/bindings/"))
                          and flag.search((ROOT / name).read_text())], [])

    @unittest.skipIf(SANITIZED, "a sanitizer adds calls of its own")
    def test_the_libraries_never_print_exit_or_touch_signals(self):
        banned = re.compile(r"_?exit|_Exit|abort|raise|kill|signal|sig\w+|pthread_sigmask|alarm|std(out|err)|"
                            r"(__)?(v?[fd]?printf|f?puts|f?putc|putchar|fwrite|perror|v?(err|warn)x?|syslog)(_chk)?|__assert_fail")
        for name in ("libxorpack.a", "libxorpack.so", "libxorpack-build.a", "libxorpack-build.so"):
            listed = subprocess.run(["nm", "-u", Path(BUILD, name)], check=True, capture_output=True, text=True).stdout
            called = set(re.findall(r" U (\w+)", listed))
            self.assertIn("free", called)
            self.assertEqual([symbol for symbol in called if banned.fullmatch(symbol)], [], name)
