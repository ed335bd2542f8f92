"""Amounts of memory, as the command takes them."""
import re

_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B?", re.IGNORECASE)


def size_in_bytes(size: int | str | None) -> int:
    """From bytes, or text such as "512M". None becomes 0, which the libraries take for their default."""
    if not isinstance(size, str):
        return size or 0
    match = _SIZE.fullmatch(size)
    if not match:
        raise ValueError(f"{size!r} is not a size such as 512M or 2G")
    return int(float(match[1]) * 2 ** (10 * " KMGT".index((match[2] or " ").upper())))
