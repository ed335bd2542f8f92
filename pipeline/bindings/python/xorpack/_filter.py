"""Opens a filter and asks it."""
import functools
import os
import pathlib
import sys
from dataclasses import dataclass, field
from typing import Any, cast

from . import _core
from ._build import Path
from ._keys import Keys, Rule, is_a
from ._progress import Reporter, Wish
from ._sizes import size_in_bytes


@dataclass(frozen=True)
class Info:
    """What a filter's file says of itself."""

    keys: int
    """Distinct hashes that answer "maybe" by right."""
    rule: str
    layout: str
    bits: int
    false_positive_rate: float
    content_id: str
    """The same for a bundle and its image."""
    memory: int
    """Bytes that the open filter takes."""
    shards: int
    layers: int
    format_version: int
    digest_length: int
    """Bytes in a key under the hex and uuid rules."""
    seed: int = field(repr=False)  # It may be a secret, and a repr ends up in logs.


def _like(keys: Any, answers: _core.Answers) -> Any:
    """The answers in the form that the keys' own package indexes with."""
    view = memoryview(cast(bytes, answers))
    if type(keys) is list:
        return view.tolist()
    if is_a(keys, "polars", "Series", "DataFrame"):
        return sys.modules["polars"].Series(answers)
    if is_a(keys, "pyarrow", "Array", "ChunkedArray", "Table", "RecordBatch", "RecordBatchReader"):
        return sys.modules["pyarrow"].array(answers)
    if is_a(keys, "pandas", "Series", "DataFrame"):
        return sys.modules["pandas"].Series(sys.modules["numpy"].asarray(view), index=keys.index, copy=False)
    if is_a(keys, "numpy", "ndarray") or is_a(keys, "pandas", "Index"):
        return sys.modules["numpy"].asarray(view)
    return view.tolist()


class Filter(_core.Filter):
    """An open filter, from `xorpack.open`. `key in filter` asks about one key, and `contains` about many.

    Any number of threads may ask at once. It survives a fork, and pickles as its path and options.
    """

    __module__ = "xorpack"
    _path: pathlib.Path
    _options: dict[str, Any]

    @property
    def path(self) -> pathlib.Path:
        """The absolute path that it was opened by."""
        return self._path

    @property
    def info(self) -> Info:
        """Describes the version that is being served."""
        return Info(**self._describe())

    def contains(self, keys: Keys, *, strict: bool | None = None, threads: int | None = None,
                 progress: Wish = True) -> Any:
        """Tells for each key whether it may be in the set. A null or a blank key is False.

        Args:
            keys: Whatever `xorpack.build` takes.
            strict: Overrides that of `xorpack.open`.
            threads: By default, as many as the machine or cgroup allows.
            progress: As for `xorpack.build`.

        Returns:
            Booleans of the keys' own kind: a pandas Series with the keys' index, a polars Series, a
            pyarrow array or a NumPy array. For anything else, a list.
        """
        with Reporter(progress) as report:
            answers = self._ask(keys, self._options["strict"] if strict is None else strict, threads or 0, report)
        return _like(keys, answers)

    def __enter__(self) -> "Filter":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(open, **self._options), (self._path,)

    def __repr__(self) -> str:
        return f"<xorpack.Filter {str(self._path)!r}>"


def open(path: Path, *, live: bool = False, strict: bool = True, rule: Rule | None = None, copy: bool = False,
         trust_tables: bool = False, max_memory: int | str | None = None) -> Filter:
    """Opens a bundle, which is decompressed, or an image, which is mapped and shared between processes.

    Args:
        live: Follow the file. A query looks whether it was replaced, once a second at most.
        strict: Raise ValueError for a key that the file's rule rejects. Otherwise it answers False.
        rule: Refuse a file with another rule.
        copy: Hold an image in private memory, so that writing to its file does no harm.
        trust_tables: Skip the table checksums of an image that was verified before.
        max_memory: Refuse a file that needs more, in bytes or as "2G".

    Raises:
        FormatError: The file is not a filter, is damaged, or is too new.
    """
    options: dict[str, Any] = {"live": live, "strict": strict, "rule": rule, "copy": copy,
                               "trust_tables": trust_tables, "max_memory": size_in_bytes(max_memory)}
    # Links stay unresolved, since a release is often switched by replacing one.
    absolute = pathlib.Path(os.fsdecode(path)).absolute()
    opened = Filter(os.fsencode(absolute), **options)
    opened._path = absolute
    opened._options = options
    return opened
