"""Progress for a callback, or as one line on a terminal."""
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

# A call that ends sooner shows nothing.
_QUIET_SECONDS = 0.5


class Progress(NamedTuple):
    """How far a step of a long call has come."""

    step: str
    unit: str
    done: int
    total: int | None


Wish = bool | Callable[[Progress], object]


class Reporter:
    """Entering it gives what the extension calls, or None. Leaving it clears the terminal's line."""

    def __init__(self, wish: Wish) -> None:
        self._wish = wish
        self._show_from = time.monotonic() + _QUIET_SECONDS
        self._shown = False

    def __enter__(self) -> Callable[[str, str, int, int], None] | None:
        return self._report if self._wish is not False else None

    def __exit__(self, *exception: object) -> None:
        if self._shown:
            self._draw("")

    def _report(self, step: str, unit: str, done: int, total: int) -> None:
        if callable(self._wish):
            self._wish(Progress(step, unit, done, total or None))
        elif time.monotonic() >= self._show_from and sys.stderr and sys.stderr.isatty():
            self._shown = True
            self._draw(f"{step}: {done / total:.0%}" if total else f"{step}: {done:,} {unit}")

    @staticmethod
    def _draw(line: str) -> None:
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
