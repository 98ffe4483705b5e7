"""Skeleton F1 and CPU time of PC with each test, and the F1 of Markov blankets."""

import argparse
import warnings

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.PC import pc
from causallearn.utils.cit import register_ci_test
from pgmpy.causal_discovery import PC

import infosift
from harness import Results, timed
from harness.records import Records
from infosift.causal import causal_learn_test
from mixed.graphs import Graph, f1, random_graph
from mixed.quick_kci import QuickKci

LEVEL = 0.01
# The test was designed on graphs with seeds from 100 to 2,999, so those may not judge it.
SEEDS = (*range(100), *range(3000, 3100))
METHODS = (
    "infosift",
    "quick-kci",
    "fisherz",
    "pgmpy",
    "kci",
    "blanket",
    "analytic",
    "analytic-blanket",
)


def skeleton(method: str, graph: Graph) -> set[frozenset[str]]:
    frame = pd.DataFrame(graph.columns)
    if method == "pgmpy":
        frame = frame.astype(dict.fromkeys(graph.categorical, "category"))
        search = PC(significance_level=LEVEL, variant="stable", n_jobs=1, show_progress=False)
        return {frozenset(edge) for edge in search.fit(frame).skeleton_.edges}
    register_ci_test("quick-kci", QuickKci)
    ours = {"infosift": "permutation", "analytic": "analytic"}
    test = causal_learn_test(method=ours[method], threads=1) if method in ours else method
    links = pc(frame.to_numpy(float), LEVEL, test, show_progress=False).G.graph
    return {frozenset(frame.columns[pair]) for pair in np.argwhere(links)}


def accuracy(method: str, graph: Graph) -> float:
    """The F1. That of blankets is the mean over the graph's nodes."""
    if not method.endswith("blanket"):
        return f1(skeleton(method, graph), graph.skeleton())
    options = {"method": "permutation" if method == "blanket" else "analytic", "threads": 1}
    found = {n: infosift.markov_blanket(graph.columns, n, **options) for n in graph.columns}
    return np.mean([f1(set(found[node].columns), graph.blanket(node)) for node in found])


def run_once(method: str, seed: int) -> tuple[float, float]:
    run = timed(accuracy, method, random_graph(seed))
    return float(run.result), run.cpu


def with_error(values: np.ndarray) -> str:
    return f"{values.mean():.4f} ± {values.std() / np.sqrt(max(len(values) - 1, 1)):.4f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS[:3])
    parser.add_argument("--graphs", type=int, default=len(SEEDS), help="stop after this many")
    parser.add_argument("--skip", type=int, default=0, help="leave out this many first graphs")
    parser.add_argument("--resume", action="store_true", help="keep the runs already made")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    seeds = SEEDS[options.skip : options.graphs]
    are_blankets = all(method.endswith("blanket") for method in options.methods)
    results, first = Results("blankets" if are_blankets else "causal"), None
    for method in options.methods:
        records = Records(f"causal-{method}", resume=options.resume)
        scores, seconds = np.transpose([records.get(str(s), run_once, method, s) for s in seeds])
        first = scores if first is None else first
        gains = scores - first
        results.add(
            {
                "Method": method,
                "F1": with_error(scores),
                "Less the first's": with_error(gains),
                "Graphs ahead": (gains > 0).sum(),
                "Behind": (gains < 0).sum(),
                "CPU s a graph": seconds.mean(),
            }
        )


if __name__ == "__main__":
    main()
