"""python -m xorpack: brings Parquet to xorpack, through pyarrow."""
import argparse
import os
import re
import signal
import sys
import typing
from typing import Any

from . import Rule, Summary, UnbuildableError, __version__, _core, build
from ._build import Parts
from ._parquet import Column

# The command's own.
_EXIT_REFUSED, _EXIT_UNBUILDABLE, _EXIT_SYSTEM = 2, 3, 4


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m xorpack", description="Reads keys from Parquet files.")
    parser.add_argument("--version", action="version", version=f"xorpack {__version__}")
    inputs = argparse.ArgumentParser(add_help=False)
    inputs.add_argument("inputs", nargs="+", metavar="INPUT", help="a Parquet file, or a directory of them")
    inputs.add_argument("--column", metavar="NAME", help="the keys' column, unless there is only one")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("keys", parents=[inputs], help="print the keys, one a line, for xorpack or a set file")

    add = commands.add_parser("build", parents=[inputs], argument_default=argparse.SUPPRESS,
                              help="build a bundle; the options are those of `xorpack build`").add_argument
    add("-o", "--output", dest="path", required=True, metavar="FILE", help="the file to write")
    add("--keys", dest="rule", choices=typing.get_args(Rule), help="the key rule (text)")
    add("--bits", type=int, metavar="N", help="fingerprint bits: the rate is 2^-N")
    add("--fpr", type=float, metavar="P", help="the fewest bits that meet this false-positive rate")
    add("--layout", help="xor, fuse or ribbon (xor)")
    add("--seed", type=int, metavar="N", help="hash seed (0)")
    add("--save-hashes", metavar="FILE", help="keep the keys' hashes, to patch against later")
    add("--force", action="store_true", help="replace a foreign file, or a set with an empty one")
    add("--threads", type=int, metavar="N", help="threads to use (all)")
    add("--memory", metavar="SIZE", help="memory cap, without what pyarrow takes (half of all)")
    add("--tmp", metavar="DIR", help="where hashes spill past the cap (beside the output)")
    add("-q", "--quiet", dest="progress", action="store_false", help="no progress and no summary")
    return parser


def _described(path: str, summary: Summary) -> str:
    return (f"{path}: {summary.keys:,} keys in {summary.bytes:,} bytes, false-positive rate "
            f"{summary.false_positive_rate:.3g}; skipped {summary.duplicates:,} duplicates and "
            f"{summary.empty:,} null or blank keys")


def _with_flags(message: str) -> str:
    """Names options as this command does, rather than as arguments of `build`."""
    def flag(argument: re.Match[str]) -> str:
        name = argument[1] or argument[2]
        return "--" + ("keys" if name == "rule" else name.replace("_", "-")) + (f" {argument[3]}" if argument[3] else "")

    return re.sub(r'`([a-z_]+)`|\b(rule|layout)="(\w+)"', flag, message)


def _run(command: str, column: Column, options: dict[str, Any]) -> None:
    if command == "build":
        summary = build(Parts(column), **options)
        if options.get("progress", True):
            print(_described(options["path"], summary), file=sys.stderr)
        return
    for stream in column:
        _core.write_lines(stream, sys.stdout.buffer.write)
    sys.stdout.buffer.flush()


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `keys | head` ends quietly.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps much of what it frees.
    options = vars(_parser().parse_args())
    column = Column(options.pop("inputs"), options.pop("column"))
    try:
        _run(options.pop("command"), column, options)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (ImportError, MemoryError, OSError, TypeError, UnbuildableError, ValueError) as error:
        place = f"{column.file}: " if column.file else ""
        print(f"xorpack: {place}{_with_flags(str(error))}", file=sys.stderr)
        if isinstance(error, UnbuildableError):
            return _EXIT_UNBUILDABLE
        return _EXIT_REFUSED if isinstance(error, (FileNotFoundError, TypeError, ValueError)) else _EXIT_SYSTEM
    return 0


if __name__ == "__main__":
    sys.exit(main())
