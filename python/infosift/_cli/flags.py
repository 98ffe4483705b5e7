"""The flags that several commands share. Each is named after the keyword that it sets."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from infosift._code.nulls import NULL_POLICIES
from infosift._read import Data


def add_names(parser: ArgumentParser, *flags: str, help: str, required: bool = False) -> None:
    """A flag that takes one column name or several, and may be repeated."""
    parser.add_argument(
        *flags, nargs="+", action="extend", metavar="NAME", help=help, required=required
    )


def add_kinds(parser: ArgumentParser) -> None:
    add_names(parser, "--categorical", help="treat these columns as categories")
    add_names(parser, "--numeric", help="treat these columns as numbers")


def add_nulls(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nulls",
        choices=NULL_POLICIES,
        help="missing values are a category (default), drop their rows, or are an error",
    )


def add_base(parser: ArgumentParser) -> None:
    parser.add_argument("--base", type=float, help="base of logarithms: 2 for bits (default: nats)")


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="default: all cores")


def add_progress(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--progress", action=BooleanOptionalAction, help="show progress (default: on a terminal)"
    )


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", help="default: table"
    )


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the table")


def pop_data(options: dict[str, Any]) -> Data:
    """Takes the file and its reading flags out of the options, and opens it."""
    import polars as pl

    return pl.read_csv(options.pop("file"), null_values="NA", infer_schema_length=None)
