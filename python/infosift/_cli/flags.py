"""A command has a flag for each keyword of its function, with its choices and default."""

import inspect
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args, get_origin

from infosift._base.destination import Destination, FileKind, as_path, check_apart
from infosift._mixed.options import Scheme
from infosift._present.page import PAGE
from infosift._read.files import File
from infosift._read.options import ReadOptions
from infosift._search.choices import Prior

# The keywords of `add_argument`, and two of our own: `spellings`, if they are not just the name
# after two dashes, and `either`, which flags share if they exclude each other.
Flag: TypeAlias = dict[str, Any]


def flag(help: str, metavar: str | tuple[str, ...] | None = None, **settings: Any) -> Flag:
    return {"help": help, **({"metavar": metavar} if metavar else {}), **settings}


def names(help: str, **settings: Any) -> Flag:
    """It takes one column name or several, and may be repeated."""
    return flag(help, "NAME", nargs="+", action="extend") | settings


def file_to_read(help: str, **settings: Any) -> Flag:
    return flag(help, "PATH", type=as_path, **settings)


def file_to_write(help: str, kind: FileKind) -> Flag:
    return flag(help, "PATH", type=lambda text: Destination(as_path(text), kind))


def number_or(**words: str | None) -> Callable[[str], float | str | None]:
    def parse(text: str) -> float | str | None:
        try:
            return words[text.lower()] if text.lower() in words else float(text)
        except ValueError:
            choices = " or ".join(words)
            raise ArgumentTypeError(f"takes a number or {choices}, not {text!r}") from None

    return parse


def number(text: str) -> int | float:
    return int(text) if text.isdecimal() else float(text)


REPORT = file_to_write("also write an HTML page to this file", PAGE)
_ARROW = {"metavar": ("SOURCE", "TARGET"), "nargs": 2, "action": "append"}
_BY_KEYWORD: dict[str, Flag] = {
    # The table.
    "target": names("the column or columns to determine"),
    "columns": names("use only these columns"),
    "exclude": names("leave these columns out"),
    "categorical": names("treat these columns as categories"),
    "numeric": names("treat these columns as numbers"),
    "nulls": flag("missing values are a category, drop their rows, or raise an error"),
    "weights": flag("a column of the rows' relative importance", "NAME"),
    "counts": flag("a column of how many observations each row stands for", "NAME"),
    "groups": flag("a column that names each row's unit", "NAME"),
    "series": flag(
        "the rows are a time series, or are independent (default: judged from the rows)",
        action=BooleanOptionalAction,
    ),
    # The run.
    "method": flag("how to search"),
    "rng": flag("seeds what is random", "SEED", type=int),
    "base": flag("base of logarithms: 2 for bits (default: nats)", type=float),
    "time_limit": flag("or none", "SECONDS", type=number_or(none=None)),
    "threads": flag("default: all usable cores", "N", type=int),
    "progress": flag("show progress (default: on a terminal)", action=BooleanOptionalAction),
    "client": flag("share the work on this Dask cluster", "ADDRESS", spellings=["--scheduler"]),
    # A search.
    "k": flag("the length of the list", type=int, spellings=["-k", "--k"]),
    "score": flag("what the search maximises"),
    "alpha": flag("smoothing: a number, or auto", type=number_or(auto="auto")),
    "prior": flag("default: uniform with a number, marginal with auto", choices=get_args(Prior)),
    "level": flag("for the chi2 score", type=float),
    "given": names("every set contains these columns"),
    "max_size": flag("most columns in a set", "N", type=int),
    "minimal": flag("only sets that outscore each of their subsets", action="store_true"),
    "width": flag("of the beam", "N", type=int),
    "tolerance": flag("by how much an unlisted set may beat the last", type=float),
    "bins": names(
        "for numeric columns: auto, none or a count; or for single columns, NAME=COUNT or "
        "NAME=EDGE,EDGE,... (a lone edge ends in a comma)",
        metavar="BINS",
    ),
    # A selection.
    "n": flag("keep the best N (default: all that help)", type=int, spellings=["-n", "--n"]),
    "resamples": flag("repeat on N halves of the rows", "N", type=int),
    # An estimate or a test.
    "x": names("the first column or columns", spellings=["-x"]),
    "y": names("the second column or columns", spellings=["-y"]),
    "z": names("the columns that are known", spellings=["-z"]),
    "estimator": flag("of the information"),
    "neighbors": flag("a count, or a share of the rows such as 0.1", "K", type=number),
    "transform": flag(
        "what replaces numeric columns",
        "{auto,rank,none}",
        type=lambda text: None if text == "none" else text,
    ),
    "scheme": flag("which rows may trade values (default: locat)", choices=get_args(Scheme)),
    "permutations": flag("take the p-value from this many shuffled copies", "B", type=int),
    "refine": flag("--no-refine gives the paper's test", action=BooleanOptionalAction),
    "early_stop": flag("stop once the p-value is clearly large", action="store_true"),
    # A graph.
    "lags": flag("the rows are a series, and a cause may be up to N rows earlier", "N", type=int),
    "arrows": flag("an arrow of the graph; repeat it for each") | _ARROW,
    "tiers": names("the columns of one tier; repeat it, earliest first", action="append"),
    "forbidden": flag("an arrow that the graph may not have; may be repeated") | _ARROW,
    "required": flag("an arrow that the graph must have; may be repeated") | _ARROW,
    # A profile, or wrong cells.
    "measure": flag("of how nearly a rule holds"),
    "min_score": flag("least score, from 0 to 1", "S", type=float),
    "min_probability": flag("least probability that a listed cell is wrong", "P", type=float),
}


def add_flags(
    parser: ArgumentParser, function: Callable[..., Any], own: Mapping[str, Flag]
) -> None:
    """`own` has the command's further flags, and its changes to the usual ones."""
    keywords = inspect.signature(function).parameters
    usual = {name: _BY_KEYWORD[name] for name in keywords if name in _BY_KEYWORD}
    exclusive = cache(lambda _: parser.add_mutually_exclusive_group())
    for name in usual | dict(own):
        settings = usual.get(name, {}) | own.get(name, {})
        if keyword := keywords.get(name):
            settings["required"] = keyword.default is keyword.empty
            if get_origin(keyword.annotation) is Literal:
                settings["choices"] = get_args(keyword.annotation)
            if type(keyword.default) in (str, int, float):
                settings["help"] += f" (default: {str(keyword.default).removesuffix('.0')})"
        if settings.get("required"):
            settings["help"] += " (required)"
        group = exclusive(settings.pop("either")) if "either" in settings else parser
        spellings = settings.pop("spellings", [f"--{name.replace('_', '-')}"])
        group.add_argument(*spellings, **settings)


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
    add("--text", **names("keep these columns as text"))
    add("--sheet", metavar="NAME", help="the workbook's sheet")


def _unescape_tab(separator: str) -> str:
    return "\t" if separator == "\\t" else separator


def check_outputs(options: dict[str, Any]) -> None:
    outputs = [value for value in options.values() if isinstance(value, Destination)]
    inputs = [value for value in options.values() if isinstance(value, Path)]
    check_apart(outputs, [as_path(options["file"]), *inputs])


def pop_file(options: dict[str, Any]) -> File:
    """Takes the file and its reading flags out of the options."""
    given = [field.name for field in fields(ReadOptions) if field.name in options]
    return File(options.pop("file"), ReadOptions(**{name: options.pop(name) for name in given}))
