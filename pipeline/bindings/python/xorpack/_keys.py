"""Brings keys and collections of them into the few forms that the extension reads."""
import mmap
import operator
import os
import sys
from collections.abc import Iterable, Iterator
from decimal import Decimal
from ipaddress import IPv4Address, IPv4Interface, IPv4Network, IPv6Address, IPv6Interface, IPv6Network
from typing import Any, Literal, Protocol, SupportsIndex, Union
from uuid import UUID


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...


Rule = Literal["text", "nocase", "exact", "hex", "uuid", "int", "domain", "ip", "serial"]
Key = Union[str, bytes, bytearray, memoryview, SupportsIndex, float, Decimal, UUID, IPv4Address,
            IPv6Address, IPv4Network, IPv6Network, None]
Keys = Union[Iterable[Key], ArrowStream, ArrowArray]

# Arrow's formats, by the struct module's codes and the size of an item. The extension keeps
# pointers to these strings.
_NUMBER_FORMATS = {
    **{(code, size): arrow for code in "bhilqn" for size, arrow in zip((1, 2, 4, 8), ("c", "s", "i", "l"))},
    **{(code, size): arrow for code in "BHILQN" for size, arrow in zip((1, 2, 4, 8), ("C", "S", "I", "L"))},
    ("f", 4): "f", ("d", 8): "g"}


def is_a(value: object, module: str, *classes: str) -> bool:
    """Like isinstance, for a package that is never imported on the caller's behalf."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(value, getattr(loaded, name, ())) for name in classes)


def _whole(number: float, bits: int) -> int:
    """Past its mantissa a float skips whole numbers, so it may not be the one that was meant."""
    if not number.is_integer() or abs(number) >= 2**bits:
        raise ValueError(f"the float {number:.16g} is not a whole number below 2^{bits}")
    return int(number)


def plain_key(key: Any) -> bytes | int | None:
    """For every key but bytes, an int, None and a str that is valid Unicode."""
    if isinstance(key, (IPv4Interface, IPv6Interface)):
        raise TypeError(f"{key!r} is an address and a network: give its .ip or its .network")
    if isinstance(key, (UUID, IPv4Address, IPv6Address, IPv4Network, IPv6Network)):
        return str(key).encode()
    if isinstance(key, str):
        return key.encode(errors="surrogateescape")
    if isinstance(key, (bytearray, memoryview)):
        return bytes(key)
    if isinstance(key, float):
        return _whole(key, 53)
    if is_a(key, "numpy", "float32"):
        return _whole(float(key), 24)
    if isinstance(key, Decimal):
        # The bound keeps an exponent such as 1e999999999 from being written out.
        if not key.is_finite() or key.adjusted() > 100 or key != int(key):
            raise ValueError(f"{key!r} is not a whole number of up to 100 digits")
        return int(key)
    if key is getattr(sys.modules.get("pandas"), "NA", None):
        return None
    if hasattr(key, "__index__") and not isinstance(key, bool) and not is_a(key, "numpy", "bool_"):
        return operator.index(key)
    raise TypeError(f"a {type(key).__name__} is not a key: give a str, bytes, an int, a UUID or an address")


def _pandas_source(keys: Any) -> object:
    if is_a(keys, "pandas", "DataFrame"):
        if keys.shape[1] != 1:
            raise TypeError(f"the table has {keys.shape[1]} columns: select the one that holds the keys")
        keys = keys.iloc[:, 0]
    series = sys.modules["pandas"].Series(keys, copy=False)
    if series.dtype != object:
        try:
            return series.__arrow_c_stream__()
        except (AttributeError, ImportError, TypeError, ValueError):
            pass  # It needs pandas 3, pyarrow, and categories of one kind.
    # Not to_numpy(na_value=None), which takes integer categories through floats.
    return iter(series.astype(object).where(series.notna(), None).tolist())


def _numbers(keys: Any) -> tuple[memoryview, str] | None:
    try:
        view = memoryview(keys)
    except (TypeError, ValueError):
        return None
    if view.ndim != 1:
        raise TypeError(f"the array has {view.ndim} dimensions: keys come in one")
    if view.itemsize == 1 and isinstance(view.obj, (bytes, bytearray, mmap.mmap)):
        raise _lone_key(keys)
    arrow_format = _NUMBER_FORMATS.get((view.format.lstrip("@=<"), view.itemsize))
    return (view, arrow_format) if arrow_format else None


def _lone_key(keys: object) -> TypeError:
    return TypeError(f"a lone {type(keys).__name__} is not a collection of keys: put one key in a list, "
                     "and open a file to read its lines")


def source_of(keys: Any) -> object:
    """An Arrow stream's capsule, an Arrow array's two, a buffer with its Arrow format, or an iterator."""
    if type(keys) in (list, tuple, set):
        return iter(keys)
    if isinstance(keys, (str, os.PathLike)):
        raise _lone_key(keys)
    if is_a(keys, "pandas", "Series", "Index", "DataFrame") or is_a(keys, "pandas.api.extensions", "ExtensionArray"):
        return _pandas_source(keys)
    if is_a(keys, "polars", "DataFrame") and keys.width == 1:
        keys = keys.to_series()
    # What these two export is not their keys: the objects' addresses, and the values under the mask.
    if is_a(keys, "polars", "Series") and keys.dtype == sys.modules["polars"].Object:
        return iter(keys.to_list())
    if is_a(keys, "numpy.ma", "MaskedArray"):
        return iter(keys.tolist())
    if hasattr(keys, "__arrow_c_stream__"):
        return keys.__arrow_c_stream__()
    if hasattr(keys, "__arrow_c_array__"):
        return keys.__arrow_c_array__()
    if numbers := _numbers(keys):
        view, arrow_format = numbers
        if view.c_contiguous:
            return numbers
        return memoryview(view.tobytes()).cast({1: "B", 2: "H", 4: "I", 8: "Q"}[view.itemsize]), arrow_format
    iterator: Iterator[object] = iter(keys)
    return iterator
