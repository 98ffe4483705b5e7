"""Learn which columns depend on each other directly, and which way."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from infosift._base.destination import Destination
from infosift._cli import flags
from infosift._cli.output import Output
from infosift._encode.nulls import NULL_POLICIES
from infosift._graph import METHODS, learn_graph
from infosift._present.graph.dot import DOT
from infosift._read import Data
from infosift._results.graph import FIELDS, edge_rows, summarise
from infosift._results.result import text_of


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--method", choices=METHODS, help="default: score")
    add("--level", type=float, help="of the tests, for pc (default: 0.01)")
    flags.add_names(parser, "--columns", help="use only these columns")
    flags.add_names(parser, "--exclude", help="leave these columns out")
    repeated: dict[str, Any] = {"action": "append", "nargs": "+", "metavar": "NAME"}
    add("--tiers", **repeated, help="the columns of one tier; repeat it, earliest first")
    repeated |= {"nargs": 2, "metavar": ("SOURCE", "TARGET")}
    add("--forbidden", **repeated, help="an arrow that the graph may not have; may be repeated")
    add("--required", **repeated, help="an arrow that the graph must have; may be repeated")
    flags.add_time_limit(parser)
    add("--rng", type=int, metavar="SEED", help="default: 0")
    flags.add_kinds(parser)
    add("--nulls", choices=NULL_POLICIES, help="default: drop, link by link")
    add("--counts", metavar="NAME", help="a column of how many observations each row stands for")
    flags.add_dependent_rows(parser)
    flags.add_threads(parser)
    flags.add_progress(parser)
    flags.add_report(parser)
    flags.add_output(parser, "--dot", DOT, help="also write the graph for Graphviz")


def run(
    data: Data, report: Destination | None = None, dot: Destination | None = None, **options: Any
) -> Output:
    graph = learn_graph(data, **options)
    if report is not None:
        report.write(graph.to_html())
    if dot is not None:
        dot.write(graph.to_dot())
    text = partial(text_of, graph, [summarise(graph, len(graph.edges))])
    return Output(text, FIELDS, edge_rows(graph), graph.to_json)
