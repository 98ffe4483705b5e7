"""Skeleton F1, structural distance and CPU time of learn_graph and of its peers."""

import argparse
import logging
import signal
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import infosift
from harness import Results, timed
from harness.records import Records
from mixed.graph_peers import PEERS
from mixed.graphs import (
    Arrows,
    Graph,
    f1,
    linear_graph,
    network,
    neural_graph,
    random_graph,
    sachs,
    stepped_graph,
    structural_distance,
    with_gaps,
)

# The search was designed on seeds below 1,000, so those may not judge it.
FIRST_SEED = 5000
OURS = ("score", "pc")
FOR_CATEGORIES = (*OURS, "pc-chisq", "boss", "pgmpy-hc", "ges")
FOR_NUMBERS = (*OURS, "pc-fisherz", "pc-rcit", "boss", "ges", "pgmpy-hc")


class CutOff(BaseException):
    """Not an Exception, which a peer might catch."""


def cases(sachs_folder: Path | None) -> dict[str, tuple[Callable[[int], Graph], int, tuple]]:
    """For each name: the table of a seed, the number of draws and the methods."""
    networks = {"asia": 10, "child": 5, "alarm": 3, "insurance": 3}
    return {
        **{name: (partial(network, name), n, FOR_CATEGORIES) for name, n in networks.items()},
        **({"sachs": (lambda _: sachs(sachs_folder), 1, FOR_NUMBERS)} if sachs_folder else {}),
        "mixed": (random_graph, 10, FOR_NUMBERS),
        "neural": (neural_graph, 10, ("score", "pc", "pc-fisherz", "boss")),
        "wide": (partial(random_graph, n=10_000, nodes=100), 1, ("score", "pc-fisherz")),
        "linear": (linear_graph, 5, ("score", "pc-fisherz", "boss")),
        "gaps": (lambda seed: with_gaps(random_graph(seed), seed), 10, ("score",)),
        # These two played no part in the design.
        "stepped": (stepped_graph, 5, FOR_NUMBERS),
        "water": (partial(network, "water"), 1, ("score", "pc-chisq", "boss")),
    }


def ours(method: str, graph: Graph) -> Arrows:
    found = infosift.learn_graph(graph.columns, method=method, threads=1, time_limit=None)
    arrows = {(edge.source, edge.target) for edge in found.edges}
    return arrows | {(edge.target, edge.source) for edge in found.edges if not edge.directed}


def run_once(method: str, graph: Graph, cut_off: float) -> tuple[float, int, float] | None:
    """The F1, the distance and the CPU seconds, unless those pass the cut-off."""
    signal.setitimer(signal.ITIMER_PROF, cut_off)
    try:
        run = timed(partial(ours, method) if method in OURS else PEERS[method], graph)
    except CutOff:
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    distance = structural_distance(run.result, graph.equivalence_class())
    return f1(set(map(frozenset, run.result)), graph.skeleton()), distance, run.cpu


def on_noise() -> None:
    """How many of 100 tables of 10 unrelated columns and 500 rows get an empty graph."""
    results = Results("graphs-noise")
    for kind, numbers in {"numbers": 10, "mixed": 5, "categories": 0}.items():
        empty = dict.fromkeys(OURS, 0)
        for rng in map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + 100)):
            shares = (rng.dirichlet([2] * rng.integers(2, 6)) for _ in range(10 - numbers))
            columns = [rng.choice(len(p), 500, p=p) for p in shares]
            columns += list(rng.standard_t(3, (numbers, 500)))
            graph = Graph({f"v{at}": column for at, column in enumerate(columns)}, [], {})
            for method in OURS:
                empty[method] += not ours(method, graph)
        results.add({"Columns": kind, **empty})


def interrupt(*_: object) -> None:
    raise CutOff


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+")
    parser.add_argument("--methods", nargs="+", choices=(*OURS, *PEERS))
    parser.add_argument("--sachs", type=Path, help="the folder of the Sachs data and graph")
    parser.add_argument("--cut-off", type=float, default=25, help="CPU seconds for one table")
    parser.add_argument("--resume", action="store_true", help="keep the peers' runs already made")
    parser.add_argument("--noise", action="store_true", help="count empty graphs on noise instead")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGPROF, interrupt)
    if options.noise:
        on_noise()
        return

    results = Results("graphs")
    for case, (draw, draws, methods) in cases(options.sachs).items():
        if case not in (options.cases or [case]):
            continue
        graphs = {str(seed): draw(seed) for seed in range(FIRST_SEED, FIRST_SEED + draws)}
        for method in (m for m in methods if m in (options.methods or methods)):
            resume = options.resume and method not in OURS
            records, runs = Records(f"graph-{case}-{method}", resume=resume), []
            row = {"Table": case, "Method": method, "F1": None, "Distance": None}
            for seed, graph in graphs.items():
                runs.append(records.get(seed, run_once, method, graph, options.cut_off))
                if runs[-1] is None:
                    results.add(row | {"CPU s": f"over {options.cut_off:g}"})
                    break
            else:
                score, distance, seconds = np.mean(runs, axis=0)
                results.add(row | {"F1": score, "Distance": distance, "CPU s": seconds})


if __name__ == "__main__":
    main()
