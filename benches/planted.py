"""How well the default search recovers planted columns, beside the paper's score and three peers.

Prints the mean overlap of each method's top set with the planted one: the columns they share,
over the size of the larger. The peers are told how many columns to choose; infosift is not.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from zlib import crc32

import numpy as np
from sklearn.feature_selection import (
    SequentialFeatureSelector,
    mutual_info_classif,
    mutual_info_regression,
)
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeRegressor

import infosift
import synthetic
from harness import Results
from synthetic import SKEWED, UNIFORM, Array, PaperModel, Planted, Rng, logistic, pair

Generator = Callable[[Rng, int], Planted]


def paper(parents: int) -> Generator:
    return lambda rng, rows: PaperModel.draw(rng, parents).sample(rng, rows)


CASES: dict[str, tuple[Generator, tuple[int, ...]]] = {
    "Rare class, skewed columns": (partial(pair, shares=SKEWED, rates=(0.03, 0.4)), (2000, 20000)),
    "Rare class, uniform columns": (partial(pair, shares=UNIFORM, rates=(0.03, 0.3)), (2000,)),
    "Weak signal beside an ID": (
        partial(pair, shares=UNIFORM, rates=(0.42, 0.72), ids=True),
        (2000,),
    ),
    "The paper's, 1 parent": (paper(1), (100, 1000, 10000)),
    "The paper's, 3 parents": (paper(3), (100, 1000, 10000)),
    "The paper's, 5 parents": (paper(5), (100, 1000, 10000)),
    "Sum of three numbers": (logistic(lambda a, b, c: a + b + c, 3), (500, 5000)),
    "Sum of five numbers": (logistic(lambda *x: sum(x), 5), (2000,)),
    "Rare class, two numbers": (logistic(lambda a, b: a + b - 4, 2), (2000,)),
    "Product of two numbers": (logistic(lambda a, b: 2 * a * b, 2), (500, 5000)),
    "Ring": (logistic(lambda a, b: 2 * (1.4 - a * a - b * b), 2), (500, 5000)),
    "Slope by group": (synthetic.slope_by_group, (500, 5000)),
    "Close difference": (synthetic.close_difference, (500, 5000)),
    "Blurred copy of the parents": (synthetic.noisy_copy, (500, 5000)),
    "Mostly zero amount": (synthetic.mostly_zero, (5000,)),
    "Numeric target": (synthetic.numeric_target, (500, 5000)),
}


def tables(name: str, generate: Generator, rows: int, count: int, seed: int) -> Iterable[Planted]:
    rng = np.random.default_rng([seed, crc32(name.encode()), rows])
    return (generate(rng, rows) for _ in range(count))


def top(planted: Planted, **options: object) -> infosift.Dependency:
    return infosift.discover(planted.table, "y", k=1, threads=1, **options)[0]


def is_numeric(column: Array) -> bool:
    return column.dtype.kind in "if" and len(np.unique(column)) > 20


def as_numbers(column: Array) -> Array:
    return column if is_numeric(column) else np.unique(column, return_inverse=True)[1]


def as_codes(column: Array) -> Array:
    if is_numeric(column):
        return np.digitize(column, np.quantile(column, [0.2, 0.4, 0.6, 0.8]))
    return as_numbers(column)


def by_mutual_info(x: list[Array], y: Array, size: int) -> Iterable[int]:
    score = mutual_info_regression if is_numeric(y) else mutual_info_classif
    discrete = [not is_numeric(column) for column in x]
    matrix = np.column_stack([as_numbers(column) for column in x])
    return np.argsort(score(matrix, y, discrete_features=discrete, random_state=0))[-size:]


def by_mrmr(x: list[Array], y: Array, size: int) -> Iterable[int]:
    """Peng, Long and Ding (2005): relevance less mean redundancy, here on five bins."""
    codes = [as_codes(column) for column in x]
    relevance = np.array([mutual_info_score(column, as_codes(y)) for column in codes])
    redundancy = np.zeros(len(x))
    chosen = [int(relevance.argmax())]
    while len(chosen) < size:
        redundancy += [mutual_info_score(column, codes[chosen[-1]]) for column in codes]
        redundancy[chosen] = np.inf
        chosen.append(int((relevance - redundancy / len(chosen)).argmax()))
    return chosen


def by_forward_selection(x: list[Array], y: Array, size: int) -> Iterable[int]:
    """Adds the column that most lowers a small tree's cross-validated squared error."""
    if not is_numeric(y):
        y = (y[:, None] == np.unique(y)).astype(float)
    tree = DecisionTreeRegressor(min_samples_leaf=int(np.sqrt(len(y))), random_state=0)
    selector = SequentialFeatureSelector(
        tree, n_features_to_select=size, scoring="neg_mean_squared_error", cv=3
    )
    return selector.fit(np.column_stack([as_numbers(c) for c in x]), y).get_support(indices=True)


def peer(choose: Callable[..., Iterable[int]], planted: Planted) -> list[str]:
    names = [name for name in planted.table if name != "y"]
    x = [planted.table[name] for name in names]
    return [names[i] for i in choose(x, planted.table["y"], len(planted.parents))]


OURS = {"auto": lambda p: top(p).columns, "α = 1": lambda p: top(p, alpha=1).columns}
PEERS = {
    "mutual_info": partial(peer, by_mutual_info),
    "mRMR": partial(peer, by_mrmr),
    "forward": partial(peer, by_forward_selection),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=30, help="tables for each row")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    methods = OURS if arguments.no_peers else OURS | PEERS

    results = Results("planted")
    for name, (generate, sizes) in CASES.items():
        for rows in sizes:
            overlaps = [
                [planted.overlap(method(planted)) for method in methods.values()]
                for planted in tables(name, generate, rows, arguments.tables, arguments.seed)
            ]
            means = zip(methods, np.mean(overlaps, axis=0), strict=True)
            results.add({"Table": name, "Rows": rows, **dict(means)})

    count, results = 4 * arguments.tables, Results("no-signal")
    for rows in (30, 300, 3000):
        empty = tables("No signal", synthetic.no_signal, rows, count, arguments.seed)
        alarms = sum(top(planted).evidence > 3 for planted in empty)
        results.add({"Rows": rows, "Tables": count, "Evidence above 3": alarms})


if __name__ == "__main__":
    main()
