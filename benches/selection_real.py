"""`select` and its model on real tables at full size, beside LightGBM, L1 and interpret's EBM."""

import argparse
import warnings
from typing import Any

import numpy as np
import polars as pl

import infosift
import selection_peers as peers
from harness import Results, timed
from selection_tables import RUN_ONCE, SEEN, TABLES, Fold, folds

SELECTORS = {"L1": peers.l1, "Copies": peers.shuffled_copies}
# The peers that select are slow on it.
TOO_TALL = {"flights"}
# The EBM's outer bags: its default of 14 where that takes about a minute, and else one. On the
# other tables even one takes minutes.
DEFAULT_BAGS = 14
BAGS = dict.fromkeys(TABLES, 1) | {"Caravan": DEFAULT_BAGS}
NO_EBM = {"flights", "madelon", "BASEHOCK", "Prostate-GE", "TOX-171"}


def measured(name: str, fold: Fold) -> dict[str, float]:
    table = pl.from_pandas(fold.x.assign(y=fold.y))
    kind = {"categorical" if fold.has_classes else "numeric": "y"}
    run = timed(infosift.select, table, "y", threads=1, time_limit=None, **kind)
    kept, full = run.result, peers.boosted(fold, fold.x.columns)
    row = {"rows": len(fold.x), "columns": fold.x.shape[1], "cpu": run.cpu}
    row |= {f"full {key}": value for key, value in full.items()}
    row["own"] = peers.judged(fold, kept.predict(fold.test_x))["score"]
    chosen = {"ours": kept.columns}
    if name not in TOO_TALL:
        chosen |= {peer: peers.choice(select, fold) for peer, select in SELECTORS.items()}
    for method, columns in chosen.items():
        row |= {f"{method} {key}": value for key, value in peers.boosted(fold, columns).items()}
        row[f"{method} kept"] = len(columns)
    return row


def of_columns(mean: dict[str, float]) -> dict[str, Any]:
    def of(method: str) -> tuple[float, float]:
        loss = mean.get(f"{method} loss", np.nan)
        return mean.get(f"{method} kept", np.nan), 100 * (loss / mean["full loss"] - 1)

    row = {"Rows": round(mean["rows"]), "Columns": round(mean["columns"])}
    row |= dict(zip(("Kept", "Loss, %"), of("ours"), strict=True))
    row["Score"] = mean["ours score"] - mean["full score"]
    for peer in SELECTORS:
        row |= dict(zip((f"{peer}: kept", f"{peer}: loss, %"), of(peer), strict=True))
    return row | {"CPU s": mean["cpu"], "Of LightGBM's": mean["cpu"] / mean["full cpu"]}


def of_model(
    name: str, first: Fold, own: dict[str, float], mean: dict[str, float]
) -> dict[str, Any]:
    row = {"Score": mean["own"], "Less LightGBM's": mean["own"] - mean["full score"]}
    if name in NO_EBM:
        return row
    ebm = peers.ebm(first, BAGS[name])
    row |= {"Less the EBM's": own["own"] - ebm["score"], "Its bags": BAGS[name]}
    return row | {"Its CPU s": ebm["cpu"], "Times ours": ebm["cpu"] / own["cpu"]}


def summary(rows: list[dict[str, Any]]) -> dict[str, float]:
    """Geometric means of counts and ratios, and plain means of changes."""

    def mean(heading: str) -> float:
        values = [row.get(heading, np.nan) for row in rows]
        is_ratio = heading.lower().endswith(("kept", "ours")) or heading == "Of LightGBM's"
        # A selection of no column counts as one of one.
        values = [value or 1 for value in values] if is_ratio else values
        return np.exp(np.nanmean(np.log(values))) if is_ratio else np.nanmean(values)

    unsummed = {"Rows", "Columns", "CPU s", "Its bags", "Its CPU s"}
    return {heading: mean(heading) for heading in rows[0] if heading not in unsummed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    warnings.simplefilter("ignore")
    results = Results("selection-columns"), Results("selection-model")
    found: dict[str, tuple[dict[str, Any], ...]] = {}
    for name in parser.parse_args().tables:
        every = list(folds(name))
        runs = [measured(name, fold) for fold in every]
        mean = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
        found[name] = of_columns(mean), of_model(name, every[0], runs[0], mean)
        for table, row in zip(results, found[name], strict=True):
            table.add({"Table": name + " †" * (name in SEEN) + " ‡" * (name in RUN_ONCE), **row})
    for label, names in {"†": SEEN, "‡": RUN_ONCE, "all": TABLES}.items():
        rows = [found[name] for name in names if name in found]
        for at, table in enumerate(results if rows else ()):
            table.add({"Table": f"Mean of {label}", **summary([row[at] for row in rows])})


if __name__ == "__main__":
    main()
