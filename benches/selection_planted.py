"""`select` on tables whose truth is known: an XOR, pure noise, leaks, and a million rows."""

import argparse
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl

import infosift
import selection_peers as peers
from harness import Results, timed
from harness.timing import peak_megabytes
from selection_tables import TABLES, Fold, folds

PLANTED = [f"x{at}" for at in range(0, 200, 25)]
TOO_TALL = {"flights", "TV16", "hotel_rates"}
WIDE = ("madelon", "BASEHOCK", "Prostate-GE", "TOX-171")


def select(table: object, **options: object) -> infosift.Selection:
    return infosift.select(table, "y", threads=1, time_limit=None, **options)


def xor_fold(seed: int, rows: int = 2000) -> Fold:
    """Odd columns are coins. The signs of three columns act together, and five others add up."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(2 * rows, 200))
    values[:, 1::2] = np.sign(values[:, 1::2])
    x = pd.DataFrame(values).add_prefix("x")
    log_odds = 1.5 * np.sign(x[PLANTED[:3]]).prod(axis=1) + 0.35 * x[PLANTED[3:]].sum(axis=1)
    y = (log_odds > rng.logistic(size=2 * rows)).astype(int)
    return Fold(f"xor-{seed}", x[:rows], y[:rows], x[rows:], y[rows:])


def xor() -> None:
    results = Results("selection-xor")
    runs = []
    for fold in map(xor_fold, range(10)):
        kept = select(fold.x.assign(y=fold.y))
        found = len({*kept.columns} & {*PLANTED})
        runs.append(
            (
                found,
                len(kept.columns) - found,
                peers.judged(fold, kept.predict(fold.test_x))["score"],
            )
        )
    headings = ("Planted columns kept, of 8", "Others kept", "Its model's score")
    row = dict(zip(headings, np.mean(runs, axis=0), strict=True))
    results.add(
        row | {"LightGBM's, on the last table": peers.boosted(fold, fold.x.columns)["score"]}
    )


def noise() -> None:
    """The target is in turn two classes, a rare class, five classes, normal and log-normal."""
    empty: Counter[str] = Counter()
    for seed in range(100):
        rng = np.random.default_rng(seed)
        rows = (100, 300, 600)[seed % 3]
        targets = [rng.random(rows) < share for share in (0.5, 0.1)]
        targets += [rng.integers(0, 5, rows), rng.normal(size=rows), rng.lognormal(size=rows)]
        columns = {f"n{at}": rng.normal(size=rows) for at in range(10)}
        columns |= {f"c{at}": rng.integers(0, at, rows).astype(str) for at in range(2, 12)}
        table = pl.DataFrame(columns | {"y": targets[seed % 5]})
        unit = np.repeat(np.arange(rows), 5 if seed % 2 else rng.integers(1, 10, rows))
        empty["plain"] += not select(table).columns
        repeated = table[unit].with_columns(unit=unit)
        empty["repeated, with groups"] += not select(repeated, groups="unit").columns
    results = Results("selection-noise")
    for rows, count in empty.items():
        results.add({"Rows": rows, "Runs of 100 that keep nothing": count})


def planted_leaks(fold: Fold, rng: np.random.Generator) -> dict[str, dict[str, np.ndarray]]:
    """Each but the identifier is wrong in about 2% of the rows if the target has classes."""
    y, rows = fold.y.to_numpy(), len(fold.y)
    if fold.has_classes:
        copy = np.where(rng.random(rows) < 0.02, rng.permutation(y), y)
        flag = copy == np.bincount(y).argmax()
    else:
        copy, flag = y + rng.normal(0, 0.1 * y.std(), rows), y > np.median(y)
    due, gap = rng.lognormal(5, 1, rows).round(2), rng.uniform(1, 9, rows).round(2)
    averaged = pd.Series(y == y.max() if fold.has_classes else y, dtype=float)
    group = averaged.groupby(rng.integers(0, rows // 8, rows))
    part, other = rng.normal(0, y.std(), (2, rows))
    return ({} if fold.has_classes else {"sum": {"a": part, "b": other, "c": y - part - other}}) | {
        "encoding": {"a": group.transform("mean").to_numpy()},
        "copy": {"a": copy},
        "missing": {"a": np.where(flag, np.nan, due)},
        "identifier": {"a": np.argsort(np.lexsort([rng.random(rows), y]))},
        "equal": {"a": due, "b": np.where(flag, due, due - gap)},
        "larger": {"a": due, "b": due + np.where(flag, gap, -gap)},
    }


def leaks() -> None:
    named, tried, comparisons = Counter[str](), Counter[str](), 0
    for name in (name for name in TABLES if name not in TOO_TALL):
        for fold in folds(name) if name in WIDE else [next(folds(name))]:
            table = fold.x.assign(y=fold.y)
            if suspects := select(table, max_size=1).suspects:
                print(f"{fold.name} as it is:", suspects)
            comparisons += sum(len(suspect.columns) == 2 for suspect in suspects)
        if name in WIDE:
            continue
        cases = {
            kind: (table.assign(**columns), tuple(columns))
            for kind, columns in planted_leaks(fold, np.random.default_rng(0)).items()
        }
        for kind, (leaky, columns) in (cases | {"row order": (table.sort_values("y"), ())}).items():
            suspects = select(leaky, max_size=1).suspects
            is_named = any(s.columns == columns and kind in s.reason for s in suspects)
            named[kind] += is_named
            tried[kind] += 1
            if not is_named:
                print(f"{name}: missed {kind}", suspects)
    results = Results("selection-leaks")
    for kind, count in named.items():
        results.add({"Leak": kind, "Tables": tried[kind], "Named": count})
    results.add({"Leak": "comparisons in the tables as they are", "Named": comparisons})


def codes() -> None:
    """Fifteen columns of twelve unordered codes, of which two matter."""
    others: Counter[str] = Counter()
    for seed in range(200):
        rng = np.random.default_rng(seed)
        x = pd.DataFrame(rng.integers(0, 12, (600, 15))).add_prefix("x")
        effects = rng.normal(size=12)[x["x0"]] + rng.normal(0, 0.5, 12)[x["x1"]]
        table = x.assign(y=effects + rng.normal(size=600))
        for reading, named in {"as they are": (), "named in `categorical=`": list(x)}.items():
            others[reading] += len({*select(table, categorical=named).columns} - {"x0", "x1"})
    results = Results("selection-codes")
    for reading, count in others.items():
        results.add({"Codes": reading, "False columns in a table": count / 200})


def scale(rows: int = 1_000_000) -> None:
    """Ten of 100 float columns add up, and three others form an XOR."""
    rng = np.random.default_rng(0)
    x = {f"x{at}": rng.normal(size=rows) for at in range(100)}
    log_odds = sum(x[f"x{at}"] / (at + 1) for at in range(10))
    log_odds += np.sign(x["x20"] * x["x50"] * x["x80"])
    table = pl.DataFrame(x | {"y": log_odds > rng.logistic(size=rows)})
    before, run = peak_megabytes(), timed(select, table)
    print(run.result)
    more = (run.megabytes - before) / table.estimated_size("mb")
    Results("selection-scale").add({"Rows": rows, "CPU s": run.cpu, "Memory, in tables": more})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (xor, noise, codes, leaks, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    warnings.simplefilter("ignore")
    parts[parser.parse_args().part]()
