"""query.py FILE KEY...: prints "maybe" or "no" for each key, through ctypes."""
import ctypes
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from ctypes import POINTER, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from itertools import accumulate


class Error(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("status", c_int), ("message", c_char * 1024)]


library = ctypes.CDLL("libxorpack.so.1")
library.xorpack_open.argtypes = [POINTER(c_void_p), c_char_p, c_void_p, POINTER(Error)]
library.xorpack_may_contain_packed.argtypes = [c_void_p, c_char_p, POINTER(c_uint32), c_size_t, POINTER(c_bool)]
library.xorpack_may_contain_packed.restype = c_size_t
library.xorpack_close.argtypes = [c_void_p]
library.xorpack_close.restype = None


class Filter:
    def __init__(self, path: str) -> None:
        self._set = c_void_p()
        error = Error(size=ctypes.sizeof(Error))
        if library.xorpack_open(self._set, os.fsencode(path), None, error):
            raise OSError(error.message.decode())

    def may_contain(self, keys: Sequence[bytes]) -> list[bool]:
        """Pass many keys at a time: a call through ctypes costs far more than a query."""
        if not self._set:
            raise ValueError("the filter is closed")
        joined = b"".join(keys)
        if len(joined) >= 2**32:
            raise ValueError("a batch must be under 4 GiB")
        offsets = (c_uint32 * (len(keys) + 1))(*accumulate(map(len, keys), initial=0))
        answers = (c_bool * len(keys))()
        library.xorpack_may_contain_packed(self._set, joined, offsets, len(keys), answers)
        return list(answers)

    def close(self) -> None:
        library.xorpack_close(self._set)
        self._set = c_void_p()


if __name__ == "__main__":
    with closing(Filter(sys.argv[1])) as members:
        for answer in members.may_contain([os.fsencode(key) for key in sys.argv[2:]]):
            print("maybe" if answer else "no")
