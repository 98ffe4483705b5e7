"""Cross-validated accuracy with DependencySelector, beside SelectKBest and mRMR.

Runs on scikit-learn's three bundled tables of measurements, and on any CSV files given, which
hold categorical codes and a target `y`. In each of five folds the selector chooses on the training
rows, the peers choose as many columns, and the same random forest is fitted on each choice.
"""

import argparse
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.model_selection import StratifiedKFold

import infosift
from harness import Results
from infosift.sklearn import DependencySelector
from planted import by_mrmr, is_numeric
from synthetic import Array

METHODS = ("infosift", "SelectKBest", "mRMR")


def tables(paths: list[Path]) -> Iterator[tuple[str, Array, Array]]:
    for name in ("breast_cancer", "digits", "wine"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)
    for path in paths:
        table = infosift.read_table(path)
        yield path.stem, table.drop("y").to_numpy(), table["y"].to_numpy()


def choices(selector: DependencySelector, x: Array, y: Array) -> list[list[int]]:
    ours = selector.fit(x, y).get_support(indices=True)
    discrete = [not is_numeric(column) for column in x.T]
    score = partial(mutual_info_classif, discrete_features=discrete, random_state=0)
    best = SelectKBest(score, k=len(ours)).fit(x, y).get_support(indices=True)
    return [sorted(chosen) for chosen in (ours, best, by_mrmr(list(x.T), y, len(ours)))]


def measure(selector: DependencySelector, x: Array, y: Array) -> Array:
    """The mean over folds of: columns chosen, whether proven, and each method's accuracy."""
    folds = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
        chosen = choices(selector, x[train], y[train])
        accuracies = [
            RandomForestClassifier(50, random_state=0)
            .fit(x[train][:, columns], y[train])
            .score(x[test][:, columns], y[test])
            for columns in chosen
        ]
        folds.append([len(chosen[0]), selector.discovery_.exact, *accuracies])
    return np.mean(folds, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--time-limit", type=float, default=5, help="seconds for each search")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    selector = DependencySelector(
        target_kind="categorical", time_limit=arguments.time_limit, threads=1
    )

    results, every = Results("best-set"), []
    for name, x, y in tables(arguments.files):
        kept, proven, *accuracies = measure(selector, x, y)
        every.append(accuracies)
        row = {
            "Table": name,
            "Columns": x.shape[1],
            "Kept": kept,
            "Folds proven": round(5 * proven),
        }
        results.add(row | dict(zip(METHODS, accuracies, strict=True)))
    results.add({"Table": "Mean", **dict(zip(METHODS, np.mean(every, axis=0), strict=True))})


if __name__ == "__main__":
    main()
