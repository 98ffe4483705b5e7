"""Good-Turing smoothing as a score, beside the library's own in the recovery experiment.

The entries of a set's full table are the species. The score is the mutual information of the table
after Gale and Sampson's Simple Good-Turing (1995), and every set is tried. Prints mean overlaps.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.special import entr

from harness import Results
from recovery import SCORES, match
from synthetic import SKEWED, UNIFORM, Array, PaperModel, Planted, Rng, pair


def adjusted_counts(counts: Array, times: Array) -> Array:
    """For each count that occurs, in rising order: Turing's estimate, then the fitted line's."""
    if len(counts) < 2:
        return counts
    neighbours = np.concatenate([[0], counts, [2 * counts[-1] - counts[-2]]])
    x, y = np.log(counts), np.log(2 * times / (neighbours[2:] - neighbours[:-2]))
    x -= x.mean()
    slope = x @ y / (x @ x)
    if slope >= -1:  # The method does not apply, as it would raise every count.
        return counts
    fitted = counts * (1 + 1 / counts) ** (slope + 1)
    above = np.append(times[1:] * (np.diff(counts) == 1), 0)
    turing = (counts + 1) * above / times
    spread = (counts + 1) / times * np.sqrt(above * (1 + above / times))
    differs = (above > 0) & (np.abs(turing - fitted) > 1.96 * spread)
    return np.where(np.logical_and.accumulate(differs), turing, fitted)


def smoothed(table: Array, entries: float) -> tuple[Array, float]:
    """The probability of each entry given, and of each that is empty among `entries` in all."""
    times = np.bincount(table.ravel(), minlength=2)
    counts, empty = np.flatnonzero(times[1:]) + 1, entries - times[1:].sum()
    unseen = times[1] / table.sum() if empty else 0.0
    by_count = np.zeros(len(times))
    by_count[counts] = adjusted_counts(counts, times[counts])
    by_count *= (1 - unseen) / (by_count @ times)
    by_count[0] = unseen / max(empty, 1)
    return by_count[table], by_count[0]


def information(table: Array, cells: float) -> float:
    """The table has a row for some of the `cells` cells; the others are empty."""
    classes, others = table.shape[1], cells - len(table)
    joint, empty = smoothed(table, cells * classes)
    of_cells = entr(joint.sum(axis=1)).sum() + others * entr(classes * empty)
    of_classes = entr(joint.sum(axis=0) + others * empty).sum()
    return of_cells + of_classes - entr(joint).sum() - others * classes * entr(empty)


def best_set(planted: Planted) -> tuple[str, ...]:
    codes = {name: np.unique(x, return_inverse=True)[1] for name, x in planted.table.items()}
    target = codes.pop("y")
    names, classes = list(codes), target.max() + 1

    def supersets(
        chosen: tuple[str, ...], keys: Array, cells: float, first: int
    ) -> Iterator[tuple[float, tuple[str, ...]]]:
        for position, name in enumerate(names[first:], first):
            levels = codes[name].max() + 1
            split = keys * levels + codes[name]
            numbers = np.cumsum(np.bincount(split) > 0)
            split = numbers[split] - 1
            table = np.bincount(split * classes + target, minlength=numbers[-1] * classes)
            yield information(table.reshape(-1, classes), cells * levels), (*chosen, name)
            yield from supersets((*chosen, name), split, cells * levels, position + 1)

    scored = supersets((), np.zeros_like(target), 1.0, 0)
    return max(scored, key=lambda found: (round(found[0], 10), -len(found[1])))[1]


def papers(parents: int, rows: int) -> Callable[[Rng], Planted]:
    return lambda rng: PaperModel.draw(rng, parents).sample(rng, rows)


CASES: dict[str, Callable[[Rng], Planted]] = {
    **{f"P = {p}, {rows:,} rows": papers(p, rows) for p in (1, 3, 5) for rows in (100, 1000)},
    "Rare class, skewed columns": partial(pair, rows=2000, shares=SKEWED, rates=(0.03, 0.4)),
    "Rare class, uniform columns": partial(pair, rows=2000, shares=UNIFORM, rates=(0.03, 0.3)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=25, help="for each case")
    tables = parser.parse_args().tables
    rivals = {name: SCORES[name] for name in ("smi, auto", "smi, α = 1", "rfi", "chi2", "mdl")}
    rivals["plugin"] = {"score": "plugin"}
    results = Results("good-turing")
    for seed, (name, draw) in enumerate(CASES.items()):
        rng = np.random.default_rng(seed)
        overlaps = [
            [t.overlap(best_set(t)), *(match(t, options)[0] for options in rivals.values())]
            for t in (draw(rng) for _ in range(tables))
        ]
        means = zip(["Good-Turing", *rivals], np.mean(overlaps, axis=0), strict=True)
        results.add({"Table": name, **dict(means)})


if __name__ == "__main__":
    main()
