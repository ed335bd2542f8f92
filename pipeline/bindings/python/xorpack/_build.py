"""Builds a bundle."""
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from . import _core
from ._keys import Keys, Rule
from ._progress import Reporter, Wish
from ._sizes import size_in_bytes

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


@dataclass(frozen=True)
class Summary:
    """What a build read and wrote."""

    keys: int
    """Distinct members that were not excluded."""
    keys_read: int
    """Members with their repeats."""
    duplicates: int
    excluded: int
    """Members that were on the excluded list."""
    empty: int
    """Nulls and blank keys among the members, which were skipped."""
    bytes: int
    """The bundle's size."""
    rule: str
    layout: str
    bits: int
    false_positive_rate: float
    """For keys that are on no list."""
    content_id: str
    shards: int
    retries: int


@dataclass(frozen=True)
class Parts:
    """Members that come as several collections, each opened when its turn comes."""

    each: Iterable[Keys]


def _lists(members: Keys | Parts, exclude: Keys | None, universe: Keys | None) -> Iterator[tuple[int, Keys]]:
    if exclude is not None:
        yield _core.EXCLUDED, exclude  # First, since members are compared with these as they arrive.
    for part in members.each if isinstance(members, Parts) else [members]:
        yield _core.MEMBERS, part
    if universe is not None:
        yield _core.UNIVERSE, universe


def build(keys: Keys | Parts, path: Path, *, rule: Rule = "text", bits: int | Literal["auto"] | None = None,
          fpr: float | None = None, layout: Literal["xor", "fuse", "ribbon"] = "xor", seed: int = 0,
          exclude: Keys | None = None, universe: Keys | None = None, allow_empty: bool = False,
          slots_per_key: float | None = None, max_attempts: int | None = None,
          save_hashes: Path | None = None, force: bool = False, threads: int | None = None,
          memory: int | str | None = None, tmp: Path | None = None, progress: Wish = True) -> Summary:
    """Writes a bundle of the keys to `path`, with the bytes that `xorpack build` gives for them.

    The file appears whole or not at all. Nulls and blank keys are skipped and counted.

    Args:
        keys: An iterable of keys, a buffer of integers, or a column with the Arrow PyCapsule interface.
        rule: Which keys are equal, and which are errors. The command calls it `--keys`.
        bits: Fingerprint bits: 8, or 16 for domains and addresses. With a universe and the ribbon
            layout, "auto" gives the smallest file.
        fpr: Instead of `bits`: the fewest that meet this false-positive rate.
        layout: The kind of table.
        seed: Of the hash. Keep it secret if keys may be hostile.
        exclude: Keys that must answer "no", even if they are members.
        universe: All keys that will be asked: answers are exact on them.
        allow_empty: Accept an `exclude` or `universe` with no keys.
        slots_per_key: The table's size, if it is to be larger than the layout needs.
        max_attempts: Seeds to try for each shard.
        save_hashes: A file for the members' hashes, for `xorpack patch` to start from.
        force: Replace a file that is no filter, or a set with an empty one.
        threads: By default, as many as the machine or cgroup allows.
        memory: The cap, in bytes or as "2G". By default, half of what the machine or cgroup allows.
        tmp: Where hashes spill past the cap. By default, beside the bundle.
        progress: True shows it if stderr is a terminal. A callable gets each `Progress`, and cancels
            the build by raising.

    Raises:
        ValueError: The rule rejects a key, or an option is out of range.
        TypeError: Something is not a key, or not a collection of them.
        UnbuildableError: No seed gave a table.
    """
    for name, value in (("bits", bits), ("fpr", fpr)):
        if value == 0:  # The library would take it for "the default".
            raise ValueError(f"`{name}` must be above 0")
    with Reporter(progress) as report:
        return Summary(**_core.build(
            _lists(keys, exclude, universe), os.fsencode(path), rule=rule, layout=layout,
            bits=_core.BITS_AUTO if bits == "auto" else bits or 0, fpr=fpr or 0, seed=seed,
            slots_per_key=slots_per_key or 0, max_attempts=max_attempts or 0, threads=threads or 0,
            memory=size_in_bytes(memory), tmp=None if tmp is None else os.fsencode(tmp),
            save_hashes=None if save_hashes is None else os.fsencode(save_hashes), force=force,
            allow_empty=allow_empty, progress=report))
