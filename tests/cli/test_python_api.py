"""The Python package as a part of a program: errors, files, threads, processes and signals."""
import array
import errno
import itertools
import multiprocessing
import os
import pickle
import pty
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import warnings
from unittest import mock

from harness import ROOT, SANITIZED, keys
from python_package import PackageTest, xorpack


def count_found(found, asked):
    return sum(found.contains(asked, threads=2))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


class Building(PackageTest):
    def test_summary_and_info(self):
        path = self.dir / "set.xpkz"
        summary = xorpack.build(["a", "b", "A", None, " ", "c"], path, rule="nocase", bits=12, seed=12345,
                                exclude=["C"])
        self.assertEqual((summary.keys, summary.keys_read, summary.duplicates, summary.excluded, summary.empty),
                         (2, 4, 1, 1, 2))
        self.assertEqual((summary.rule, summary.layout, summary.bits, summary.bytes),
                         ("nocase", "xor", 12, path.stat().st_size))
        info = xorpack.open(path).info
        self.assertEqual((info.keys, info.rule, info.bits, info.seed), (2, "nocase", 12, 12345))
        self.assertEqual({info.content_id, summary.content_id}, {self.inspect("set.xpkz")["content_id"]})
        self.assertNotIn("12345", repr(info))

    def test_bad_options(self):
        for options, says in (({"rule": "txt"}, "text, nocase"), ({"bits": 99}, "`bits`"), ({"bits": 0}, "`bits`"),
                              ({"bits": 2**32 + 8}, "between"), ({"seed": -1}, "between"), ({"fpr": 0.9}, "`fpr`"),
                              ({"layout": "bloom"}, "`layout`"), ({"memory": "lots"}, "512M"),
                              ({"memory": "1M"}, "`memory`"), ({"exclude": []}, "`allow_empty`"),
                              ({"bits": "auto"}, 'layout="ribbon"')):
            with self.subTest(options), self.assertRaisesRegex(ValueError, says):
                self.built(["a"], **options)
        self.assertEqual(self.listing(), [])
        self.built(["a"], exclude=[], allow_empty=True)

    def test_a_foreign_file_needs_force(self):
        path = self.dir / self.write("notes.txt", "precious")
        self.assertRaisesRegex(ValueError, "`force`", xorpack.build, ["a"], path)
        self.assertEqual(self.read("notes.txt"), b"precious")
        xorpack.build(["a"], os.fsencode(path), force=True)
        self.assertIn("a", xorpack.open(str(path)))

    def test_unbuildable(self):
        with self.assertRaises(xorpack.UnbuildableError) as caught:
            self.built(keys(5000), slots_per_key=1, max_attempts=2)
        attempts = pickle.loads(pickle.dumps(caught.exception)).attempts
        self.assertEqual([attempt.keys for attempt in attempts], [5000, 5000])

    def test_an_iterators_own_exception_comes_through(self):
        def failing():
            yield from keys(20_000)
            raise KeyError("mine")

        self.assertRaisesRegex(KeyError, "mine", self.built, failing())
        self.assertEqual(self.listing(), [])
        self.assertRaisesRegex(KeyError, "mine", self.opened(["a"]).contains, failing())

    def test_an_iterator_stays_on_the_callers_thread(self):
        rows = sqlite3.connect(":memory:").execute(
            "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n LIMIT 50000) SELECT i FROM n")
        self.assertEqual(self.opened((row[0] for row in rows), threads=4).info.keys, 50_000)

    def test_a_stream_builds_under_the_cap(self):
        """The keys take 200 MB, and their hashes 40 MB."""
        if SANITIZED:
            self.skipTest("the sanitizer has memory of its own")
        grown = self.python("-c", """if True:
            import re, xorpack
            def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
            before = peak()
            assert xorpack.build(map("%040d".__mod__, range(5_000_000)), "set.xpkz", memory="32M").keys == 5_000_000
            print(peak() - before)""").stdout
        self.assertLess(int(grown), 36 << 20)


class Files(PackageTest):
    def test_errors_are_pythons_own(self):
        with self.assertRaises(FileNotFoundError) as caught:
            xorpack.open(self.dir / "missing")
        self.assertEqual(caught.exception.errno, errno.ENOENT)
        self.assertRaises(FileNotFoundError, xorpack.build, ["a"], self.dir / "missing/set.xpkz")
        path = self.built(keys(1000))
        self.assertRaises(NotADirectoryError, xorpack.open, path / "below")
        self.assertRaises(ValueError, xorpack.open, f"{path}\0more")
        self.assertRaisesRegex(ValueError, "int", xorpack.open, path, rule="int")
        self.assertRaises(MemoryError, xorpack.open, path, max_memory=100)
        for content in (b"not a filter" * 20, path.read_bytes()[:-9]):
            self.assertRaises(xorpack.FormatError, xorpack.open, self.dir / self.write("bad", content))

    def test_only_the_domain_rule_needs_libidn2(self):
        self.built(["bücher.example"], "names.xpkz", rule="domain")
        self.write("broken/libidn2.so.0", "")
        with mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(self.dir / "broken")):
            self.python("-c", "import xorpack; xorpack.build(['é'], 'text.xpkz'); xorpack.open('text.xpkz')")
            for call in ("open('names.xpkz')", "build([], 'other.xpkz', rule='domain')"):
                self.assertIn("ImportError: the domain rule needs libidn2",
                              self.python("-c", f"import xorpack; xorpack.{call}", code=1).stderr)

    def test_closed(self):
        with self.opened([1], rule="int") as found:
            self.assertIn(1, found)
        found.close()
        for use in (lambda: 1 in found, lambda: "1" in found, lambda: found.contains([1]), lambda: found.info,
                    found.refresh):
            self.assertRaisesRegex(ValueError, "closed", use)

    def test_closing_or_replacing_it_in_the_middle_of_a_query(self):
        found = self.opened(keys(10), bits=32)

        def meddling():
            yield from keys(10)
            self.built(["other"])
            self.assertTrue(found.refresh())
            found.close()
            yield from keys(10)

        self.assertEqual(found.contains(meddling()), [True] * 20)

    def test_live_follows_good_files_only(self):
        path = self.built(["old"], bits=32)
        with xorpack.open(path, live=True) as live, xorpack.open(path) as fixed:
            self.built(["new"], bits=32)
            self.assertTrue(wait_until(lambda: "new" in live))
            self.assertEqual(fixed.contains(["old", "new"]), [True, False])
            self.assertEqual([fixed.refresh(), fixed.refresh(), "new" in fixed], [True, False, True])

            self.write(path.name, b"half a download" * 20)
            self.assertRaises(xorpack.FormatError, live.refresh)
            with warnings.catch_warnings(record=True) as warned:
                warnings.simplefilter("always")
                self.assertTrue(wait_until(lambda: "new" in live and warned))
            self.assertIn("goes on serving", str(warned[0].message))
            self.built([1], rule="int")
            self.assertRaises(ValueError, live.refresh)


class Processes(PackageTest):
    def test_workers(self):
        members = keys(40_000)
        found = self.opened(members)
        self.assertEqual(count_found(found, members), len(members))
        for method in ("fork", "spawn"):
            with self.subTest(method), multiprocessing.get_context(method).Pool(1) as pool:
                self.assertEqual(pool.apply_async(count_found, (found, members)).get(120), len(members))

    def test_a_forked_child_asks_and_builds(self):
        members = keys(40_000)
        found = self.opened(members, threads=2)
        child = multiprocessing.get_context("fork").Process(target=lambda: self.built(
            itertools.compress(members, found.contains(members, threads=2)), "child.xpkz", threads=2))
        child.start()
        child.join(120)
        self.assertTrue(self.read("child.xpkz") == self.read("python.xpkz"))

    def test_a_pickle_is_the_path_and_the_options(self):
        self.built(range(10_000), rule="int")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.dir)
        pickled = pickle.dumps(xorpack.open("python.xpkz", strict=False))
        os.chdir("/")
        self.assertLess(len(pickled), 1000)
        self.assertEqual(pickle.loads(pickled).contains([7, "x"]), [True, False])

    def test_other_threads_run_during_a_query(self):
        """With no switching by the clock, another thread runs only if the call lets go of the GIL."""
        found, numbers = self.opened([1]), array.array("q", bytes(8 << 20))
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        gate, ran = threading.Lock(), []
        gate.acquire()
        threading.Thread(target=lambda: ran.append(gate.acquire())).start()
        gate.release()
        self.assertEqual(ran, [])
        self.assertTrue(any(found.contains(numbers, progress=False) and ran for _ in range(200)))

    def test_a_callback_gets_progress_and_can_cancel(self):
        seen = []
        self.built(keys(1000), progress=seen.append)
        self.assertGreater(len({progress.step for progress in seen}), 1)

        def cancel(progress):
            if progress.step == seen[-1].step:
                raise TimeoutError

        self.assertRaises(TimeoutError, self.built, keys(1000), "cancelled.xpkz", progress=cancel)
        self.assertEqual(self.listing(), ["python.xpkz"])

    def test_progress_shows_on_a_terminal_until_ctrl_c(self):
        """Neither call would end by itself, and neither runs Python code for its keys."""
        self.built(["a"])
        self.write("endless.py", """if True:
            import itertools, mmap, signal, sys, xorpack
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if sys.argv[1] == "build":
                xorpack.build(itertools.repeat(None), "endless.xpkz")
            zeros = memoryview(mmap.mmap(-1, 8 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ)).cast("q")
            xorpack.open("python.xpkz").contains(zeros, threads=1)""")
        for call in ("build", "contains"):
            terminal, stderr = pty.openpty()
            with (self.subTest(call), open(terminal, "rb", 0) as screen,
                  subprocess.Popen([sys.executable, "endless.py", call], cwd=self.dir, stderr=stderr) as process):
                os.close(stderr)
                shown = screen.read(1000)
                process.send_signal(signal.SIGINT)
                self.assertRegex(shown, rb"\r(reading|asking): ")
                self.assertEqual(process.wait(120), -signal.SIGINT)
        self.assertEqual(self.listing(), ["endless.py", "python.xpkz"])

    def test_nothing_shows_in_a_log(self):
        slow = "import time, xorpack; xorpack.build((time.sleep(0.4) or n for n in range(2)), 'set.xpkz')"
        self.assertEqual(self.python("-c", slow).stderr, "")


class Manual(PackageTest):
    def test_every_argument_is_documented(self):
        page = (ROOT / "docs/python.md").read_text()
        for function in (xorpack.build, xorpack.open, xorpack.Filter.contains):
            for name in function.__kwdefaults__:
                self.assertIn(f" {name}: ", function.__doc__)
                self.assertTrue(re.search(rf"`{name}\b", page), name)
