"""The flags and the output that `errors` and `check` share."""

import re
from argparse import ArgumentParser
from decimal import Decimal

from infosift._base.destination import Destination
from infosift._cli import flags
from infosift._cli.output import Output
from infosift._results.errors import CELL_TYPES, Errors, summarise
from infosift._rules import RuleSet


def add_common(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--min-probability",
        type=float,
        metavar="P",
        help="least probability that a listed cell is wrong (default: 0.5)",
    )
    flags.add_report(parser, help="write an HTML page of the marked rows")
    flags.add_threads(parser)
    flags.add_progress(parser)


def output(errors: Errors[RuleSet], report: Destination | None) -> Output:
    if report is not None:
        report.write(errors.to_html())
    rows = (tuple(map(_as_signed, row)) for row in errors.to_polars().iter_rows())
    return Output(
        lambda: summarise(errors, len(errors)).text(), list(CELL_TYPES), rows, errors.to_json
    )


def _as_signed(cell: object) -> object:
    """A negative number would be taken for a formula, and marked, if it stayed text."""
    is_negative = isinstance(cell, str) and re.fullmatch(r"-(0|[1-9][0-9]*)(\.[0-9]+)?", cell)
    return Decimal(str(cell)) if is_negative else cell
