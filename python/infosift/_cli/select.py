"""Select the columns that a model of a target needs, and name suspected leaks."""

from argparse import ArgumentParser
from typing import Any

from infosift._cli import flags
from infosift._cli.output import Output
from infosift._read import Data
from infosift._results.result import text_of
from infosift._results.selection import FIELDS, summarise
from infosift._select import select


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--target", metavar="NAME", required=True, help="the column to explain (required)")
    add("-n", "--n", type=int, help="keep the best N columns (default: those with evidence)")
    add("--max-size", type=int, metavar="N", help="most columns in a term, from 1 to 3 (default)")
    flags.add_names(parser, "--columns", help="select only among these columns")
    flags.add_names(parser, "--exclude", help="leave these columns out")
    flags.add_kinds(parser)
    flags.add_nulls(parser)
    flags.add_weights(parser)
    flags.add_dependent_rows(parser)
    add("--resamples", type=int, metavar="N", help="repeat on N halves of the rows (default: 0)")
    add("--rng", type=int, metavar="SEED", help="draws those halves (default: 0)")
    flags.add_time_limit(parser)
    flags.add_threads(parser)
    flags.add_progress(parser)


def run(data: Data, **options: Any) -> Output:
    kept = select(data, **options)
    rows = ((", ".join(t.columns), t.gain, t.evidence, t.proven) for t in kept.terms)
    return Output(lambda: text_of(kept, summarise(kept, None)), FIELDS, rows, kept.to_json)
