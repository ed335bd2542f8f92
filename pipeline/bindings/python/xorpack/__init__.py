"""Builds and asks static filters: "no" is always right, and "maybe" is wrong at a known rate.

    summary = xorpack.build(frame["email"], "users.xpkz")
    found = xorpack.open("users.xpkz")
    "alice@example.com" in found
    events[found.contains(events["email"])]
"""
from ._build import Summary, build
from ._core import VERSION
from ._errors import FailedAttempt, FormatError, UnbuildableError
from ._filter import Filter, Info, open
from ._keys import Key, Keys, Rule
from ._progress import Progress

__version__ = VERSION
__all__ = ["FailedAttempt", "Filter", "FormatError", "Info", "Key", "Keys", "Progress", "Rule",
           "Summary", "UnbuildableError", "build", "open"]
