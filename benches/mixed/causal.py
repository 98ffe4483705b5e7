"""Skeleton F1 and CPU time of PC with each test, and the F1 of Markov blankets."""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.PC import pc
from graphs import Graph, f1, random_graph
from pgmpy.causal_discovery import PC
from records import Records, print_header, print_row

import infosift

LEVEL = 0.01
PERMUTATIONS = 199
METHODS = ("infosift", "fisherz", "pgmpy", "rcit", "kci", "blanket")


def skeleton(method: str, graph: Graph) -> set[frozenset[str]]:
    frame = pd.DataFrame(graph.columns)
    if method == "pgmpy":
        frame = frame.astype(dict.fromkeys(graph.categorical, "category"))
        search = PC(significance_level=LEVEL, variant="stable", n_jobs=1, show_progress=False)
        return {frozenset(edge) for edge in search.fit(frame).skeleton_.edges}
    if method == "infosift":
        from infosift.causal import causal_learn_test

        test = causal_learn_test(permutations=PERMUTATIONS, threads=1)
    else:
        test = method
    links = pc(frame.to_numpy(float), LEVEL, test, show_progress=False).G.graph
    return {frozenset(frame.columns[pair]) for pair in np.argwhere(links)}


def run_once(method: str, seed: int) -> tuple[float, float]:
    """The F1 and the CPU seconds. A blanket's F1 is the mean over the graph's nodes."""
    graph = random_graph(seed)
    np.random.seed(seed)  # noqa: NPY002 (RCIT draws from the global state)
    started = time.process_time()
    if method == "blanket":
        found = {n: infosift.markov_blanket(graph.columns, n, threads=1) for n in graph.columns}
        score = np.mean([f1(set(found[node].columns), graph.blanket(node)) for node in found])
    else:
        score = f1(skeleton(method, graph), graph.skeleton())
    return float(score), time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--graphs", type=int, default=20)
    parser.add_argument("--kci-graphs", type=int, default=20, help="KCI takes minutes on each")
    parser.add_argument("--resume", action="store_true", help="keep the runs already made")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    few = min(options.graphs, options.kci_graphs)
    print_header("method", "graphs", "F1", "CPU s a graph", f"F1, first {few}", f"s, first {few}")
    for method in options.methods:
        records = Records(f"causal-{method}", resume=options.resume)
        seeds = range(few if method == "kci" else options.graphs)
        found = np.array([records.get(str(seed), run_once, method, seed) for seed in seeds])
        means = (*found.mean(axis=0), *found[:few].mean(axis=0))
        print_row(method, len(seeds), *(f"{mean:.3f}" for mean in means))


if __name__ == "__main__":
    main()
