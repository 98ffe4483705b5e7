"""The paper's recovery experiment: how well each score's top set matches the true parents.

Prints the mean overlap, and draws overlap, precision and recall against the number of rows.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from matplotlib.figure import Figure

import infosift
from harness import Results
from harness.results import save_figure
from synthetic import Array, PaperModel, Planted

PARENTS = (1, 3, 5)
ROWS = (10, 32, 100, 316, 1000, 3162, 10000)
SCORES = {
    "smi, auto": {},
    "smi, α = 0.5": {"alpha": 0.5},
    "smi, α = 1": {"alpha": 1},
    "smi, α = 2": {"alpha": 2},
    "rfi": {"score": "rfi"},
    "chi2": {"score": "chi2"},
    "mdl": {"score": "mdl"},
}
MEASURES = ("overlap", "precision", "recall")


def match(planted: Planted, options: dict[str, object]) -> tuple[float, float, float]:
    if len(np.unique(planted.table["y"])) == 1:
        return 0, 0, 0
    found = infosift.discover(planted.table, "y", k=1, threads=1, **options)[0].columns
    shared = len(planted.parents.intersection(found))
    return planted.overlap(found), shared / len(found), shared / len(planted.parents)


def run_model(parents: int, tables: int, seed: int) -> Array:
    """Means by number of rows, score and measure."""
    rng = np.random.default_rng([parents, seed])
    model = PaperModel.draw(rng, parents)
    samples = ((model.sample(rng, rows) for _ in range(tables)) for rows in ROWS)
    matches = [[[match(t, options) for options in SCORES.values()] for t in s] for s in samples]
    return np.mean(matches, axis=1)


def draw(means: dict[int, Array]) -> Figure:
    figure = Figure(figsize=(10, 7), layout="constrained")
    panels = figure.subplots(len(MEASURES), len(PARENTS), sharex=True, sharey=True)
    for (row, column), panel in np.ndenumerate(panels):
        for score, curve in zip(SCORES, means[PARENTS[column]][..., row].T, strict=True):
            style = {"color": "k", "linewidth": 2.5} if not SCORES[score] else {}
            panel.semilogx(ROWS, curve, "-" if "smi" in score else "--", label=score, **style)
        panels[0, column].set_title(f"P = {PARENTS[column]}")
        panels[-1, column].set_xlabel("rows")
        panels[row, 0].set_ylabel(MEASURES[row])
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=20)
    parser.add_argument("--tables", type=int, default=100, help="for each model and size")
    parser.add_argument("--processes", type=int, help="default: all cores")
    arguments = parser.parse_args()
    means, results = {}, Results("recovery")
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        for parents in PARENTS:
            run = partial(run_model, parents, arguments.tables)
            means[parents] = np.mean(list(pool.map(run, range(arguments.models))), axis=0)
            for score, curve in zip(SCORES, means[parents][..., 0].T, strict=True):
                overlaps = {f"{n:,} rows": mean for n, mean in zip(ROWS, curve, strict=True)}
                results.add({"Parents": parents, "Score": score, **overlaps})
    save_figure(draw(means), "recovery")


if __name__ == "__main__":
    main()
