"""Over a million calls, failing ones included, leave no memory, reference or descriptor behind."""
import array
import ctypes
import gc
import os
import sys
import uuid
from decimal import Decimal

from harness import SANITIZED
from python_package import PackageTest, xorpack


class MallocInfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in
                "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost".split()]


LIBC = ctypes.CDLL(None)
LIBC.mallinfo2.restype = MallocInfo


def failing(kind, call, *arguments, **options):
    def run():
        try:
            call(*arguments, **options)
        except kind:
            return
        raise AssertionError(f"{call} did not fail")
    return run


class Leaks(PackageTest):
    def assert_no_leak(self, calls, times, watched):
        def held():
            gc.collect()
            sys._clear_type_cache()  # which keeps up to 4,096 names
            heap = LIBC.mallinfo2()
            return (heap.uordblks + heap.hblkhd, sys.getallocatedblocks(), len(os.listdir("/proc/self/fd")),
                    [sys.getrefcount(each) for each in watched])

        def run(count):
            for call in calls:
                for _ in range(count):
                    call()

        if SANITIZED:  # It looks for misuse here. Its allocator has no figures for mallinfo2.
            times //= 50
        run(min(times, 50))
        held()
        before, nones = held(), sys.getrefcount(None)
        run(times)
        after = held()
        # One call that leaked would add 32 bytes or a block each time.
        self.assertLess(after[0] - before[0], 16 * times + 8192)
        self.assertLess(after[1] - before[1], times / 2 + 20)
        self.assertLess(abs(sys.getrefcount(None) - nones), times / 2 + 20)
        self.assertEqual(after[2:], before[2:])

    def test_one_key(self):
        text, numbers = self.opened(["a"]), self.opened([1], rule="int")
        names, serials = self.opened(["a.com"], rule="domain"), self.opened(["ff"], rule="serial")
        keys = ["a" * 50, "é" * 50, "\udce9", b"b" * 50, 10**10, -10**10, 10**30, 1e15, Decimal(10**30), uuid.uuid4()]
        bad = [1.5, "\ud800", object()]
        calls = [lambda key=key: key in text for key in keys]
        calls += [failing((TypeError, ValueError), text.__contains__, key) for key in bad]
        calls += [lambda: None in numbers, lambda: keys[4] in numbers, lambda: keys[5] in numbers,
                  lambda: "bücher.example" in names, failing(ValueError, numbers.__contains__, keys[0]),
                  failing(ValueError, numbers.__contains__, keys[6]), failing(TypeError, serials.__contains__, keys[6])]
        self.assert_no_leak(calls, 50_000, [text, numbers, *keys, *bad])

    def test_many_keys(self):
        found = self.opened([1], rule="int")
        good, rejected, wrong = [10**10, "2", None, 3.0], [10**10, "x"], [10**10, object()]
        numbers, floats = array.array("q", range(9)), array.array("d", [1.5])

        def progress(_):
            return good

        answers = found._ask(good, True, 0, None)
        calls = [lambda: found.contains(good), lambda: found.contains(numbers, progress=progress),
                 lambda: found.contains(rejected, strict=False), lambda: found.info, found.refresh,
                 answers.__arrow_c_array__, failing(TypeError, found.contains, answers),
                 failing(ValueError, found.contains, rejected), failing(TypeError, found.contains, wrong),
                 failing(ValueError, found.contains, floats), failing(TypeError, found.contains, "lone"),
                 failing(ValueError, found.contains, good, threads=-1),
                 failing(ZeroDivisionError, found.contains, numbers, progress=lambda _: 1 / 0),
                 failing(ZeroDivisionError, lambda: found.contains(1 // n for n in (1, 0)))]
        self.assert_no_leak(calls, 5000, [found, good, rejected, wrong, numbers, floats, progress, answers,
                                          type(answers), good[0], wrong[1]])
        numbers.append(0)  # which an export of its buffer would forbid

    def test_files(self):
        keys, path = [10**10, 2], self.built([1], "opened.xpkz")
        calls = [lambda: xorpack.open(path), lambda: xorpack.open(path).close(), lambda: self.built(keys),
                 failing(OSError, xorpack.open, self.dir / "missing"), failing(ValueError, xorpack.open, path, rule="ip"),
                 failing(ValueError, self.built, keys, bits=99), failing(ValueError, self.built, keys, rule="uuid"),
                 failing(TypeError, self.built, keys, exclude=[3], universe=[object()]),
                 failing(xorpack.UnbuildableError, self.built, range(500), slots_per_key=1, max_attempts=1)]
        self.assert_no_leak(calls, 200, [keys, keys[0], path, xorpack.Filter])
