"""Held-out scores on the columns that `select` and its peers keep, on real tables."""

import time
import warnings
from collections.abc import Callable, Iterable

import numpy as np

import infosift
import selection_peers as peers
from selection_scores import scores
from selection_tables import SEEN, UNSEEN, Fold, folds

SIZES = (5, 10, 20)
RANKERS = {"mRMR": peers.mrmr, "SelectKBest, F": peers.k_best_f, "SelectKBest, MI": peers.k_best_mi}

Choose = Callable[[Fold], tuple[Iterable[str], float]]


def ours(n: int | None = None) -> Choose:
    def choose(fold: Fold) -> tuple[Iterable[str], float]:
        table, start = fold.x.assign(target=fold.y), time.process_time()
        kept = infosift.select(table, "target", n=n, threads=1, time_limit=None)
        return kept.columns, time.process_time() - start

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


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def beside_boruta(tables: dict[str, list[Fold]]) -> None:
    def cells(result: np.ndarray) -> list[str]:
        return [f"{result[0]:.1f}", *(f"{change:+z.3f}" for change in result[1:3])]

    line("Table", "Rows", "Columns", *["Kept", "Boosted", "Linear"] * 2, "Seconds", "Boruta's")
    ratios = []
    for label, names in (("seen", SEEN), ("unseen", UNSEEN)):
        results = []
        for name in names:
            mine, theirs = (measure(tables[name], way) for way in (ours(), of_peer(peers.boruta)))
            results.append([mine, theirs])
            ratios.append(theirs[3] / mine[3])
            times = f"{mine[3]:.3f}", f"{theirs[3]:.1f}"
            line(name, *tables[name][0].x.shape, *cells(mine), *cells(theirs), *times)
        mine, theirs = np.mean(results, axis=0)
        line(f"**Mean, {label}**", "", "", *cells(mine), *cells(theirs), "", "")
    print(f"\nBoruta's time over ours, in geometric mean: {np.exp(np.log(ratios).mean()):.0f}\n")


def at_fixed_sizes(tables: dict[str, list[Fold]]) -> None:
    line(
        "n",
        "Method",
        "Seen, boosted",
        "Seen, linear",
        "Unseen, boosted",
        "Unseen, linear",
        "Ahead on",
    )
    for n in SIZES:
        ways = {"`select`": ours(n)} | {name: of_peer(peer, n) for name, peer in RANKERS.items()}
        changes = {
            method: {name: measure(table, way)[1:3] for name, table in tables.items()}
            for method, way in ways.items()
        }
        for method, own in changes.items():
            means = [np.mean([own[name] for name in names], axis=0) for names in (SEEN, UNSEEN)]
            ahead = [name for name in own if own[name].mean() > changes["`select`"][name].mean()]
            line(n, method, *(f"{change:+z.3f}" for change in np.ravel(means)), ", ".join(ahead))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    loaded = {name: list(folds(name)) for name in SEEN | UNSEEN}
    beside_boruta(loaded)
    at_fixed_sizes(loaded)
