"""Held-out scores on the columns that `select` and its peers keep, on real tables."""

import warnings
from collections.abc import Callable, Iterable

import numpy as np

import infosift
import selection_peers as peers
from harness import Results, timed
from selection_scores import MODELS, scores
from selection_tables import SEEN, UNSEEN, Fold, folds

SIZES = (5, 10, 20)
MEASURES = ("Kept", "Boosted", "Linear", "Seconds")
RANKERS = {"mRMR": peers.mrmr, "SelectKBest, F": peers.k_best_f, "SelectKBest, MI": peers.k_best_mi}

Choose = Callable[[Fold], tuple[Iterable[str], float]]


def ours(n: int | None = None) -> Choose:
    def choose(fold: Fold) -> tuple[Iterable[str], float]:
        table = fold.x.assign(target=fold.y)
        run = timed(infosift.select, table, "target", n=n, threads=1, time_limit=None)
        return run.result.columns, run.cpu

    return choose


def of_peer(peer: Callable[[Fold], list[str]], n: int | None = None) -> Choose:
    def choose(fold: Fold) -> tuple[Iterable[str], float]:
        columns, seconds = peers.choice(peer, fold)
        return columns[:n], seconds

    return choose


def measure(table: list[Fold], choose: Choose) -> np.ndarray:
    """The mean over folds of: columns kept, each model's change from all columns, and seconds."""
    rows = []
    for fold in table:
        columns, seconds = choose(fold)
        change = np.subtract(scores(fold, columns), scores(fold, fold.x.columns))
        rows.append([len(columns), *change, seconds])
    return np.mean(rows, axis=0)


def beside_boruta(tables: dict[str, list[Fold]]) -> None:
    def cells(mine: np.ndarray, theirs: np.ndarray) -> dict[str, float]:
        headings = [who + part for who in ("", "Boruta: ") for part in MEASURES]
        return dict(zip(headings, [*mine, *theirs], strict=True))

    results = Results("selection-boruta")
    for label, names in (("seen", SEEN), ("unseen", UNSEEN)):
        pairs = []
        for name in names:
            pairs.append([measure(tables[name], way) for way in (ours(), of_peer(peers.boruta))])
            rows, columns = tables[name][0].x.shape
            results.add({"Table": name, "Rows": rows, "Columns": columns, **cells(*pairs[-1])})
        results.add({"Table": f"**Mean, {label}**", **cells(*np.mean(pairs, axis=0))})


def at_fixed_sizes(tables: dict[str, list[Fold]]) -> None:
    results = Results("selection-sizes")
    headings = [f"{label}, {model}" for label in ("Seen", "Unseen") for model in MODELS]
    for n in SIZES:
        ways = {"`select`": ours(n)} | {name: of_peer(peer, n) for name, peer in RANKERS.items()}
        changes = {
            method: {name: measure(table, way)[1:3] for name, table in tables.items()}
            for method, way in ways.items()
        }
        for method, own in changes.items():
            means = [np.mean([own[name] for name in names], axis=0) for names in (SEEN, UNSEEN)]
            ahead = [name for name in own if own[name].mean() > changes["`select`"][name].mean()]
            cells = dict(zip(headings, np.ravel(means), strict=True))
            results.add({"n": n, "Method": method, **cells, "Ahead on": ", ".join(ahead)})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    loaded = {name: list(folds(name)) for name in SEEN | UNSEEN}
    beside_boruta(loaded)
    at_fixed_sizes(loaded)
