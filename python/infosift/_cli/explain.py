"""Show the rule that some columns give for a target, and the rows that break it."""

from argparse import ArgumentParser
from typing import Any

from infosift._base.destination import Destination
from infosift._base.words import listed
from infosift._cli import flags, search_flags
from infosift._cli.output import Output
from infosift._present.page import page
from infosift._read import Data
from infosift._results.explanation import rows_of, sections
from infosift._results.result import text_of, with_doubts
from infosift._search import explain

CELLS_IN_REPORT = 50
ROWS_IN_REPORT = 50


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_names(parser, "--columns", help="the columns of the rule", required=True)
    search_flags.add_target(parser)
    parser.add_argument(
        "--exceptions", action="store_true", help="list all the rows that break the rule, alone"
    )
    search_flags.add_common(parser)


def run(
    data: Data, report: Destination | None = None, exceptions: bool = False, **options: Any
) -> Output:
    options["bins"] = search_flags.parse_bins(options.get("bins"))
    explanation = explain(data, **options)
    if report is not None:
        parts = sections(explanation, CELLS_IN_REPORT, ROWS_IN_REPORT)
        parts += [("", summary) for summary in with_doubts(explanation, [])]
        report.write(page(f"infosift: {listed(explanation.target)}", parts))
    frame = explanation.exceptions if exceptions else explanation.cells

    def text() -> str:
        if exceptions and explanation.violations:
            return text_of(explanation, [sections(explanation, 0, frame.height)[-1][1]])
        return repr(explanation)

    return Output(text, frame.columns, rows_of(frame), explanation.to_json)
