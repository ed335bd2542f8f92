from collections.abc import Callable, Iterable
from typing import Any, TypeVar, final

from ._keys import Key, Keys

_Self = TypeVar("_Self")
_Report = Callable[[str, str, int, int], None] | None

VERSION: str
MEMBERS: int
EXCLUDED: int
UNIVERSE: int
BITS_AUTO: int

@final
class Answers:
    def __arrow_c_array__(self, requested_schema: object = ...) -> tuple[object, object]: ...

class Filter:
    def __new__(cls: type[_Self], path: bytes, live: bool, strict: bool, rule: str | None, copy: bool,
                trust_tables: bool, max_memory: int) -> _Self: ...
    def __contains__(self, __key: Key) -> bool: ...
    def _ask(self, __keys: Keys, __strict: bool, __threads: int, __progress: _Report) -> Answers: ...
    def _describe(self) -> dict[str, Any]: ...
    def refresh(self) -> bool: ...
    def close(self) -> None: ...

def build(parts: Iterable[tuple[int, Keys]], path: bytes, rule: str, layout: str, bits: int, fpr: float,
          seed: int, slots_per_key: float, max_attempts: int, threads: int, memory: int,
          tmp: bytes | None, save_hashes: bytes | None, force: bool, allow_empty: bool,
          progress: _Report) -> dict[str, Any]: ...
def write_lines(__keys: Keys, __write: Callable[[bytes], object]) -> None: ...
