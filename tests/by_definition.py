"""The scores and the search as they are defined: slow, and sharing no code with the core."""

import itertools
import math

import numpy as np
from scipy import stats


def full_table(data, columns, target):
    """Counts of every combination of the columns' observed values, against the target."""
    codes = [np.unique(data[name], return_inverse=True)[1] for name in (*columns, target)]
    table = np.zeros([code.max() + 1 for code in codes])
    np.add.at(table, tuple(codes), 1)
    return table.reshape(-1, table.shape[-1])


def information(table):
    joint = table / table.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    seen = joint > 0
    return float(np.sum(joint[seen] * np.log(joint[seen] / independent[seen])))


def expected_information(table):
    rows, total = int(table.sum()), 0.0
    for cell, group in itertools.product(table.sum(axis=1), table.sum(axis=0)):
        counts = np.arange(1, min(cell, group) + 1)
        if len(counts):
            chances = stats.hypergeom.pmf(counts, rows, int(group), int(cell))
            total += np.sum(chances * counts / rows * np.log(counts * rows / (cell * group)))
    return total


def score_of(data, columns, target, score="smi", alpha=1.0, prior="uniform", level=0.95):
    table = full_table(data, columns, target)
    rows, (cells, classes) = table.sum(), table.shape
    freedom = (cells - 1) * (classes - 1)
    if score == "smi":
        shares = table.sum(axis=0) / rows if prior == "marginal" else 1 / classes
        return information(table + alpha * classes * shares)
    penalties = {
        "plugin": lambda: 0,
        "rfi": lambda: expected_information(table),
        "chi2": lambda: stats.chi2.ppf(level, freedom) / (2 * rows),
        "mdl": lambda: freedom * math.log(rows) / (2 * rows),
    }
    return information(table) - penalties[score]()


def ranking(data, target, *, given=(), max_size=None, minimal=False, **scoring):
    """Every allowed set with its score: best first, then fewer columns, then by position."""
    names = [name for name in data if name != target and len(set(data[name])) > 1]
    scored = {
        columns: score_of(data, columns, target, **scoring)
        for size in range(1, (max_size or len(names)) + 1)
        for columns in itertools.combinations(names, size)
        if set(given) <= set(columns)
    }
    ranked = sorted(scored.items(), key=lambda entry: -round(entry[1], 11))
    return [
        (columns, score)
        for place, (columns, score) in enumerate(ranked)
        if not minimal or not any(set(better) < set(columns) for better, _ in ranked[:place])
    ]
