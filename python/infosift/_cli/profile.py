"""List the rules that a table obeys or nearly obeys, with its keys and constants."""

from argparse import ArgumentParser
from typing import Any

from infosift._cli import flags
from infosift._cli.output import Output
from infosift._core.cluster import connected
from infosift._profile.find import NULL_POLICIES, profile
from infosift._read import Data
from infosift._results.profile import FIELDS, MEASURES, rule_table, summarise
from infosift._results.result import text_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--measure", choices=tuple(MEASURES), help="default: rfi")
    parser.add_argument(
        "--max-size", type=int, metavar="N", help="most columns on the left of a rule (default: 2)"
    )
    parser.add_argument(
        "--min-score", type=float, metavar="S", help="least score, from 0 to 1 (default: 0.75)"
    )
    flags.add_names(parser, "--columns", help="profile only these columns")
    flags.add_names(parser, "--exclude", help="leave these columns out")
    parser.add_argument(
        "--nulls",
        choices=NULL_POLICIES,
        help="missing values are a category (default), are skipped rule by rule, drop their rows, "
        "or are an error",
    )
    flags.add_counts(parser)
    flags.add_time_limit(parser)
    flags.add_scheduler(parser)
    flags.add_threads(parser)
    flags.add_progress(parser)


def run(data: Data, **options: Any) -> Output:
    with connected(options.pop("scheduler", None)) as client:
        found = profile(data, client=client, **options)
    rows = ((", ".join(rule.columns), rule.target, rule.score, rule.violations) for rule in found)

    def text() -> str:
        parts = [summarise(found, len(found) + len(found.keys))]
        if len(found.cover) < len(found):
            parts.append(rule_table("All the rules", found))
        return text_of(found, parts)

    return Output(text, FIELDS, rows, found.to_json)
