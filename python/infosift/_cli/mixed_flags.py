"""The flags that `cmi` and `test` share."""

from argparse import ArgumentParser

from infosift._cli import flags
from infosift._mixed.options import ESTIMATE, ESTIMATORS


def add_common(parser: ArgumentParser) -> None:
    flags.add_names(parser, "-x", help="the first column or columns", required=True)
    flags.add_names(parser, "-y", help="the second column or columns", required=True)
    flags.add_names(parser, "-z", help="the columns that are known")
    parser.add_argument("--estimator", choices=ESTIMATORS, help="default: cmih")
    parser.add_argument(
        "--neighbors", type=number, metavar="K", help="a count, or a share of the rows such as 0.1"
    )
    parser.add_argument(
        "--transform",
        type=lambda text: None if text == "none" else text,
        metavar="{auto,rank,none}",
        help="what replaces numeric columns (default: auto)",
    )
    parser.add_argument("--rng", type=int, metavar="SEED", help="default: 0")
    flags.add_kinds(parser)
    flags.add_nulls(parser, ESTIMATE["nulls"])
    flags.add_base(parser)
    flags.add_threads(parser)
    flags.add_progress(parser)


def number(text: str) -> int | float:
    return int(text) if text.isdecimal() else float(text)
