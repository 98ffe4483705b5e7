"""Test whether x and y are independent once z is known."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from infosift._cli import flags, mixed_flags
from infosift._cli.output import Output
from infosift._core.cluster import connected
from infosift._mixed import ci_test
from infosift._mixed.options import SCHEMES, TEST_METHODS
from infosift._read import Data
from infosift._results.ci_test import FIELDS


def add_arguments(parser: ArgumentParser) -> None:
    mixed_flags.add_common(parser)
    parser.add_argument(
        "--method", choices=TEST_METHODS, help="analytic is far faster (default: permutation)"
    )
    flags.add_dependent_rows(parser)
    parser.add_argument("--scheme", choices=SCHEMES, help="default: locat")
    parser.add_argument("--permutations", type=int, metavar="B", help="default: 999")
    parser.add_argument(
        "--refine", action=BooleanOptionalAction, help="--no-refine gives the paper's test"
    )
    parser.add_argument(
        "--early-stop", action="store_true", help="stop once the p-value is clearly large"
    )
    flags.add_time_limit(parser)
    flags.add_scheduler(parser)


def run(data: Data, **options: Any) -> Output:
    with connected(options.pop("scheduler", None)) as client:
        found = ci_test(data, client=client, **options)
    sets = map(", ".join, (found.x, found.y, found.z))
    row = (*sets, found.statistic, found.pvalue, len(found.null_distribution), found.rows)
    return Output(lambda: repr(found), FIELDS, [row], found.to_json)
