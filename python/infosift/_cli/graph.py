"""Learn which columns depend on each other directly, and which way."""

from argparse import ArgumentParser
from typing import Any

from infosift._base.destination import Destination
from infosift._cli import flags
from infosift._cli.output import Output
from infosift._graph import METHODS, learn_graph
from infosift._present.graph.dot import DOT
from infosift._read import Data
from infosift._results.graph import FIELDS, edge_rows, summarise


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
    flags.add_nulls(parser)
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
    return Output(summarise(graph, len(graph.edges)).text, FIELDS, edge_rows(graph), graph.to_json)
