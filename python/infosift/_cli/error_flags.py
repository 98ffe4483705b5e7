"""The flags and the output that `errors` and `check` share."""

from argparse import ArgumentParser

from infosift._base.destination import Destination
from infosift._cli import flags
from infosift._cli.output import Output
from infosift._results.errors import CELL_TYPES, Errors, summarise
from infosift._results.result import text_of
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
    rows = errors.to_polars().iter_rows()
    return Output(
        lambda: text_of(errors, [summarise(errors, len(errors))]),
        list(CELL_TYPES),
        rows,
        errors.to_json,
    )
