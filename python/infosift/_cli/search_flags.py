"""The flags that `discover` and `explain` share."""

from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any

from infosift._cli import flags
from infosift._encode.coder import Bins
from infosift._errors import InputError


def add_target(parser: ArgumentParser) -> None:
    flags.add_names(parser, "--target", help="the column or columns to determine", required=True)


def add_common(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--bins",
        nargs="+",
        action="extend",
        metavar="BINS",
        help="for numeric columns: auto (default), none or a count; or for single columns, "
        "NAME=COUNT or NAME=EDGE,EDGE,... (a lone edge ends in a comma)",
    )
    flags.add_kinds(parser)
    flags.add_nulls(parser)
    parser.add_argument("--weights", metavar="NAME", help="a column that counts rows")
    flags.add_threads(parser)
    flags.add_progress(parser)
    add_report(parser)


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--report", type=_report_path, metavar="OUT.html", help="also write a page to this file"
    )


def _report_path(text: str) -> Path:
    """Checked before the search. The suffix keeps a slip from overwriting the data."""
    path = Path(text)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ArgumentTypeError(f"{text!r} must end in .html")
    if not path.parent.is_dir():
        raise ArgumentTypeError(f"there is no folder {str(path.parent)!r}")
    return path


def parse_bins(words: list[str] | None) -> Bins:
    if words is None or words == ["auto"]:
        return "auto"
    if words == ["none"]:
        return None
    if len(words) == 1 and words[0].isdecimal():
        return int(words[0])
    by_name: dict[str, int | list[Any]] = {}
    for word in words:
        name, equals, value = word.rpartition("=")
        if not equals:
            raise InputError(
                f"--bins takes auto, none, a count, or NAME=COUNT and NAME=EDGES; not {word!r}"
            )
        edges = [_edge(edge) for edge in value.split(",") if edge.strip()]
        by_name[name] = int(value) if value.isdecimal() else edges
    return by_name


def _edge(text: str) -> object:
    for parse in (int, float, datetime.fromisoformat, time.fromisoformat):
        with suppress(ValueError):
            return parse(text.strip())
    raise InputError(f"--bins: the edge {text!r} is not a number, nor a date or time in ISO 8601")
