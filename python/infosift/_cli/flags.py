"""The flags that several commands share. Each is named after the keyword that it sets."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, _ActionsContainer
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from infosift._base.destination import Destination, FileKind, as_path, check_apart
from infosift._encode.nulls import NULL_POLICIES
from infosift._present.page import PAGE
from infosift._read.files import File
from infosift._read.options import ReadOptions


def add_names(parser: ArgumentParser, *flags: str, help: str, required: bool = False) -> None:
    """A flag that takes one column name or several, and may be repeated."""
    help += " (required)" if required else ""
    parser.add_argument(
        *flags, nargs="+", action="extend", metavar="NAME", help=help, required=required
    )


def add_input(parser: _ActionsContainer, flag: str, *, help: str, required: bool = False) -> None:
    """A flag that names a file to read. Its value is a `Path`."""
    help += " (required)" if required else ""
    parser.add_argument(flag, type=as_path, metavar="PATH", help=help, required=required)


def add_output(parser: ArgumentParser, flag: str, kind: FileKind, *, help: str) -> None:
    """A flag that names a file to write. Its value is a `Destination`."""
    parser.add_argument(
        flag, type=lambda text: Destination(as_path(text), kind), metavar="PATH", help=help
    )


def add_report(parser: ArgumentParser, help: str = "also write an HTML page to this file") -> None:
    add_output(parser, "--report", PAGE, help=help)


def check_outputs(options: dict[str, Any]) -> None:
    outputs = [value for value in options.values() if isinstance(value, Destination)]
    inputs = [value for value in options.values() if isinstance(value, Path)]
    check_apart(outputs, [as_path(options["file"]), *inputs])


def add_kinds(parser: ArgumentParser) -> None:
    add_names(parser, "--categorical", help="treat these columns as categories")
    add_names(parser, "--numeric", help="treat these columns as numbers")


def add_nulls(parser: ArgumentParser, default: str = "category") -> None:
    parser.add_argument(
        "--nulls",
        choices=NULL_POLICIES,
        help=f"missing values are a category, drop their rows, or raise (default: {default})",
    )


def add_weights(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--weights", metavar="NAME", help="a column of the rows' relative importance")
    add_counts(parser)


def add_counts(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--counts", metavar="NAME", help="a column of how many observations each row stands for")


def add_dependent_rows(parser: ArgumentParser) -> None:
    parser.add_argument("--groups", metavar="NAME", help="a column that names each row's unit")
    parser.add_argument(
        "--series",
        action=BooleanOptionalAction,
        help="the rows are a time series, or are independent (default: judged from the rows)",
    )


def add_base(parser: ArgumentParser) -> None:
    parser.add_argument("--base", type=float, help="base of logarithms: 2 for bits (default: nats)")


def number_or(word: str, meaning: str | None) -> Callable[[str], float | str | None]:
    def parse(text: str) -> float | str | None:
        try:
            return meaning if text.lower() == word else float(text)
        except ValueError:
            raise ArgumentTypeError(f"takes a number or {word}, not {text!r}") from None

    return parse


def add_time_limit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=number_or("none", None),
        metavar="SECONDS",
        help="or none (default: 60)",
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="default: all usable cores")


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="share the work on this Dask cluster"
    )


def add_progress(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--progress", action=BooleanOptionalAction, help="show progress (default: on a terminal)"
    )


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", help="default: table"
    )


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="CSV, TSV, xlsx, Parquet or Arrow; a folder of Parquet; or - for standard input",
    )
    group = parser.add_argument_group("reading a text file or workbook (guessed unless given)")
    add = group.add_argument
    add("--separator", type=_unescape_tab, metavar="CHAR", help="between fields; \\t is a tab")
    add("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add("--header-row", type=int, metavar="N", help="the row of names, from 1; 0 for none")
    add("--all-rows", action="store_true", help="keep rows that look like units, totals or notes")
    add("--missing", nargs="*", action="extend", metavar="MARK", help="marks of missing values")
    add("--day-first", action=BooleanOptionalAction, help="01/02/2024 is the first of February")
    add("--text", nargs="+", action="extend", metavar="NAME", help="keep these columns as text")
    add("--sheet", metavar="NAME", help="the workbook's sheet")


def _unescape_tab(separator: str) -> str:
    return "\t" if separator == "\\t" else separator


def pop_file(options: dict[str, Any]) -> File:
    """Takes the file and its reading flags out of the options."""
    given = [field.name for field in fields(ReadOptions) if field.name in options]
    return File(options.pop("file"), ReadOptions(**{name: options.pop(name) for name in given}))
