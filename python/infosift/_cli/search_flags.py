"""The flags that `discover` and `explain` share."""

from argparse import ArgumentParser
from contextlib import suppress
from datetime import datetime, time
from typing import Any

from infosift._cli import flags
from infosift._encode.coder import Bins
from infosift._exceptions import InputError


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
    flags.add_weights(parser)
    flags.add_dependent_rows(parser)
    flags.add_time_limit(parser)
    flags.add_threads(parser)
    flags.add_progress(parser)
    flags.add_report(parser)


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
