"""One column of Parquet files, read through pyarrow a file and a batch at a time."""
import importlib
import os
from collections.abc import Iterator, Sequence
from typing import Any

from ._keys import ArrowStream

# Without a buffer, pyarrow reads the whole of a row group's column before it decodes any.
_BUFFER_BYTES = 1 << 20


def _pyarrow(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"Parquet needs pyarrow ({error}): pip install pyarrow") from None


def _files_in(path: str) -> list[str]:
    """It leaves out what Spark and its kin put beside the data, such as _SUCCESS and .crc files."""
    if not os.path.isdir(path):
        return [path]
    names = sorted(name for name in os.listdir(path) if not name.startswith((".", "_")))
    return [file for name in names for file in _files_in(os.path.join(path, name))]


class Column:
    """Iterates over one stream for each file. pyarrow's datasets are no use here: they turn a file
    that lacks the column into nulls, cast every file to the first one's type, and read far ahead."""

    def __init__(self, paths: Sequence[str], name: str | None) -> None:
        self._paths = paths
        self._name = name
        self.file: str | None = None  # that is being read, for messages

    def __iter__(self) -> Iterator[ArrowStream]:
        for path in self._paths:
            files = _files_in(path)
            if not files:
                raise ValueError(f"{path} holds no files")
            for self.file in files:
                yield self._stream()
            self.file = None

    def _stream(self) -> ArrowStream:
        pyarrow = _pyarrow("pyarrow")
        file = _pyarrow("pyarrow.parquet").ParquetFile(pyarrow.OSFile(self.file), buffer_size=_BUFFER_BYTES, pre_buffer=False,
                                                       page_checksum_verification=True)
        names = file.schema_arrow.names
        name = names[0] if self._name is None and len(names) == 1 else self._name
        if names.count(name) != 1:
            problem = "name the keys' column with --column" if name is None else f"no single column is named {name!r}"
            raise ValueError(f"{problem}; its columns are {', '.join(map(repr, names))}")
        stream: ArrowStream = pyarrow.RecordBatchReader.from_batches(
            pyarrow.schema([file.schema_arrow.field(name)]), file.iter_batches(columns=[name], use_threads=False))
        return stream
