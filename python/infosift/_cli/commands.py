"""The commands. Each gets only the flags that were typed, and its docstring is its help."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from infosift import _graph, _mixed, _profile, _search, _select
from infosift._base.destination import Destination
from infosift._base.words import listed
from infosift._cli import errors
from infosift._cli.bins import parse_bins
from infosift._cli.flags import REPORT, Flag, file_to_write, flag, names, number_or
from infosift._cli.output import Output, output_of
from infosift._exceptions import InfosiftWarning
from infosift._prepare.loading import opened
from infosift._present.graph.dot import DOT
from infosift._present.json import json_text
from infosift._present.page import document, page
from infosift._present.summary import Summary
from infosift._read import Data
from infosift._results.dependency import may_be_chance
from infosift._results.discovery import Discovery
from infosift._results.explanation import Explanation, rows_of, sections
from infosift._results.profile import rule_table
from infosift._results.result import text_of, with_doubts
from infosift._rules import RuleSet, find_errors

LINES_IN_REPORT = 50
# The report explains the best set with the options that found it, but in its own time.
_EXPLAINING = inspect.signature(_search.explain).parameters.keys() - {"columns", "time_limit"}


def associations(data: Data, **options: Any) -> Output:
    """Show how much each column explains of each other."""
    found = _search.associations(data, **options)
    return output_of(found, lambda: document("infosift: associations", found._repr_html_()))


def check_graph(data: Data, **options: Any) -> Output:
    """Test a graph that you drew, and exit with 1 if the table contradicts it."""
    found = _graph.check_graph(data, **options)
    return replace(output_of(found), status=int(bool(found.missing)))


def cmi(data: Data, **options: Any) -> Output:
    """Estimate what x tells of y once z is known: their conditional mutual information."""
    value = _mixed.cmi(data, **options)
    fields = {name: options.get(name, []) for name in "xyz"} | {"cmi": value}
    return Output(lambda: f"{value:.6g}", [*fields], [fields.values()], lambda: json_text(fields))


def discover(data: Data, **options: Any) -> Output:
    """Find the sets of columns that best determine a target."""
    options["bins"] = parse_bins(options.get("bins"))
    table = opened(data)
    found = _search.discover(table, **options)

    def report() -> str:
        parts = [("The best sets", found._summaries(len(found))[0])]
        if found and not may_be_chance(found[0]):
            coding = {name: options[name] for name in _EXPLAINING & options.keys()}
            # The search has raised the doubts already.
            with warnings.catch_warnings(action="ignore", category=InfosiftWarning):
                explanation = _search.explain(table, found[0], **coding)
            parts += sections(explanation, LINES_IN_REPORT, LINES_IN_REPORT)
        return _page(found, parts)

    return output_of(found, report)


def explain(data: Data, exceptions: bool = False, **options: Any) -> Output:
    """Show the rule that some columns give for a target, and the rows that break it."""
    options["bins"] = parse_bins(options.get("bins"))
    explanation = _search.explain(data, **options)
    frame = explanation.exceptions if exceptions else explanation.cells

    def text() -> str:
        if exceptions and explanation.violations:
            return text_of(explanation, [sections(explanation, 0, frame.height)[-1][1]])
        return repr(explanation)

    def report() -> str:
        return _page(explanation, sections(explanation, LINES_IN_REPORT, LINES_IN_REPORT))

    return Output(text, frame.columns, rows_of(frame), explanation.to_json, report)


def _page(result: Discovery | Explanation, parts: list[tuple[str, Summary]]) -> str:
    doubts = [("", summary) for summary in with_doubts(result, [])]
    return page(f"infosift: {listed(result.target)}", parts + doubts)


def graph(data: Data, dot: Destination | None = None, dag: bool = False, **options: Any) -> Output:
    """Learn which columns depend on each other directly, and which way."""
    found = _graph.learn_graph(data, **options)
    found = found.to_dag() if dag else found
    if dot is not None:
        dot.write(found.to_dot())
    return output_of(found, found.to_html)


def interval(data: Data, **options: Any) -> Output:
    """Estimate what x tells of y once z is known, with a confidence interval."""
    return output_of(_mixed.cmi_interval(data, **options))


def profile(data: Data, **options: Any) -> Output:
    """List the rules that a table obeys or nearly obeys, with its keys and constants."""
    found = _profile.profile(data, **options)

    def text() -> str:
        parts = found._summaries(len(found) + len(found.keys))
        if len(found.cover) < len(found):
            parts.append(rule_table("All the rules", found))
        return text_of(found, parts)

    return replace(output_of(found), text=text)


def select(data: Data, **options: Any) -> Output:
    """Select the columns that a model of a target needs, and name suspected leaks."""
    kept = _select.select(data, **options)
    return output_of(kept, kept.to_html)


def test(data: Data, **options: Any) -> Output:
    """Test whether x and y are independent once z is known."""
    return output_of(_mixed.ci_test(data, **options))


class Command(NamedTuple):
    run: Callable[..., Output]
    # Its keywords are the command's flags.
    function: Callable[..., object]
    own_flags: dict[str, Flag]


_EXPLAIN = {
    "columns": names("the columns of the rule"),
    "exceptions": flag("list all the rows that break the rule, alone", action="store_true"),
    "report": REPORT,
}
_GRAPH = {
    "level": flag("of the tests, for pc"),
    "nulls": flag("missing values drop their rows link by link, are a category, or raise an error"),
    "report": REPORT,
    "dag": flag("direct every edge, also where the data do not decide", action="store_true"),
    "dot": file_to_write("also write the graph for Graphviz", DOT),
}
_PROFILE = {
    "max_size": flag("most columns on the left of a rule"),
    "nulls": flag("missing values are a category, are skipped rule by rule, drop rows, or raise"),
}
_SELECT = {
    "target": flag("the column to explain", nargs=None, action="store"),
    "max_size": flag("most columns in a term, from 1 to 3"),
    "given": names("keep these columns in any case"),
    "report": REPORT,
}
COMMANDS = (
    Command(associations, _search.associations, {"report": REPORT}),
    Command(errors.check, RuleSet.check, errors.CHECK_FLAGS),
    Command(
        check_graph,
        _graph.check_graph,
        {"level": flag("the chance that a true graph fails"), "nulls": _GRAPH["nulls"]},
    ),
    Command(cmi, _mixed.cmi, {"series": flag("keep rows that are copies")}),
    Command(
        discover,
        _search.discover,
        {
            "report": REPORT,
            "time_limit": flag(
                "or none; auto allows 60, but gives up a hopeless proof early",
                type=number_or(none=None, auto="auto"),
            ),
        },
    ),
    Command(errors.errors, find_errors, errors.ERRORS_FLAGS),
    Command(explain, _search.explain, _EXPLAIN),
    Command(graph, _graph.learn_graph, _GRAPH),
    Command(interval, _mixed.cmi_interval, {"confidence": flag("of the interval", type=float)}),
    Command(profile, _profile.profile, _PROFILE),
    Command(errors.rules, RuleSet.fit, errors.RULES_FLAGS),
    Command(select, _select.select, _SELECT),
    Command(test, _mixed.ci_test, {"method": flag("where the p-value comes from")}),
)
