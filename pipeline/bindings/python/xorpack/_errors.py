"""The libraries' failures as exceptions."""
import errno
import os
import re
from collections.abc import Sequence
from typing import NamedTuple, NoReturn


class FormatError(ValueError):
    """The file is not a filter, is damaged, or was written by a newer xorpack."""

    __module__ = "xorpack"


class FailedAttempt(NamedTuple):
    """One seed that gave no table for a shard."""

    layer: int
    shard: int
    keys: int
    seed: int
    slots: int
    unsolved: int


class UnbuildableError(RuntimeError):
    """No seed gave a table for these keys. `attempts` has every try at every failed shard."""

    __module__ = "xorpack"
    attempts: Sequence[FailedAttempt] = ()


# By xorpack_status, whose numbers are part of the ABI.
_CLASSES: dict[int, type[Exception]] = {
    1: ValueError, 2: FileNotFoundError, 3: OSError, 4: MemoryError, 5: FormatError, 6: FormatError,
    7: FormatError, 8: TypeError, 9: MemoryError}
_ERRNOS = {os.strerror(number): number for number in errno.errorcode}
_SETTING = re.compile(r"the option ([a-z]+(?:-[a-z]+)*)(?:=([\w.+-]*\w))?")


def _as_argument(setting: re.Match[str]) -> str:
    name = "rule" if setting[1] == "keys" else setting[1].replace("-", "_")
    if not setting[2]:
        return f"`{name}`"
    return f"{name}={setting[2]}" if setting[2][0].isdigit() else f'{name}="{setting[2]}"'


def _worded(message: bytes) -> str:
    return _SETTING.sub(_as_argument, message.decode(errors="replace"))


def exception_for(status: int, message: bytes) -> Exception:
    text = _worded(message)
    # A failed system call reads "cannot DO PATH: CAUSE". Given its number, OSError picks a subclass.
    number = _ERRNOS.get(text.rpartition(": ")[2]) if text.startswith("cannot ") else None
    if number and number != errno.ENOMEM:
        return OSError(number, text)
    return _CLASSES.get(status, RuntimeError)(text)


def raise_unbuildable(message: bytes, attempts: list[tuple[int, ...]]) -> NoReturn:
    error = UnbuildableError(_worded(message))
    error.attempts = [FailedAttempt(*fields) for fields in attempts]
    raise error


def name_place(error: BaseException, place: str) -> None:
    """Puts the place before the message of an error about a key."""
    if type(error) in (TypeError, ValueError):
        error.args = (f"{place}: {error}",)
