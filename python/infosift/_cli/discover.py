"""Find the sets of columns that best determine a target."""

import warnings
from argparse import ArgumentParser
from typing import Any

from infosift._base.destination import Destination
from infosift._base.words import listed
from infosift._cli import flags, search_flags
from infosift._cli.explain import CELLS_IN_REPORT, ROWS_IN_REPORT
from infosift._cli.output import Output
from infosift._core.cluster import connected
from infosift._exceptions import InfosiftWarning
from infosift._present.page import page
from infosift._read import Data, open_table
from infosift._results.dependency import FIELDS, may_be_chance
from infosift._results.discovery import Discovery, summarise
from infosift._results.explanation import sections
from infosift._results.result import text_of, with_doubts
from infosift._search import discover, explain
from infosift._search.choices import METHODS, PRIORS, SCORES

_EXPLAIN_OPTIONS = (
    "bins",
    "categorical",
    "numeric",
    "nulls",
    "weights",
    "counts",
    "groups",
    "threads",
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    search_flags.add_target(parser)
    add("-k", "--k", type=int, help="the length of the list (default: 10)")
    add("--score", choices=SCORES, help="default: smi")
    add(
        "--alpha",
        type=flags.number_or("auto", "auto"),
        help="smoothing: a number, or auto (default)",
    )
    add("--prior", choices=PRIORS, help="default: uniform with a number, marginal with auto")
    add("--level", type=float, help="for the chi2 score (default: 0.95)")
    flags.add_names(parser, "--columns", help="search only these columns")
    flags.add_names(parser, "--exclude", help="leave these columns out")
    flags.add_names(parser, "--given", help="every set contains these columns")
    add("--max-size", type=int, metavar="N", help="most columns in a set")
    add("--minimal", action="store_true", help="only sets that outscore each of their subsets")
    add("--method", choices=METHODS, help="default: exact")
    add("--width", type=int, metavar="N", help="of the beam (default: 10)")
    add(
        "--tolerance", type=float, help="by how much an unlisted set may beat the last (default: 0)"
    )
    flags.add_base(parser)
    flags.add_scheduler(parser)
    search_flags.add_common(parser)


def run(data: Data, report: Destination | None = None, **options: Any) -> Output:
    options["bins"] = search_flags.parse_bins(options.get("bins"))
    table = open_table(data)
    with connected(options.pop("scheduler", None)) as client:
        found = discover(table, client=client, **options)
    if report is not None:
        report.write(_report(table, found, options))
    rows = ((", ".join(d.columns), d.score, d.explained, d.evidence) for d in found)
    return Output(
        lambda: text_of(found, [summarise(found, len(found))]), FIELDS, rows, found.to_json
    )


def _report(data: Data, found: Discovery, options: dict[str, Any]) -> str:
    parts = [("The best sets", summarise(found, len(found)))]
    if found and not may_be_chance(found[0]):
        shared = {name: options[name] for name in _EXPLAIN_OPTIONS if name in options}
        # The search has raised the doubts already.
        with warnings.catch_warnings(action="ignore", category=InfosiftWarning):
            explanation = explain(data, found[0], found.target, **shared)
        parts += sections(explanation, CELLS_IN_REPORT, ROWS_IN_REPORT)
    parts += [("", summary) for summary in with_doubts(found, [])]
    return page(f"infosift: {listed(found.target)}", parts)
