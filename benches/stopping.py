"""Times `discover` on tables whose proof is out of reach, in CPU seconds on one thread.

The mode `default` compares the default call with a baseline that runs until its time limit, and
keeps those long runs on disk. The mode `sizes` times all sets up to a fixed size.
"""

import argparse
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import polars as pl

import infosift
from harness import Install, Results, Timing, race, real_table, timed
from harness.records import Records

MINUTE = 60


def factors(rows: int, columns: int) -> pl.DataFrame:
    """Noisy measures of six factors, every third one cut, and a target that follows five."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(6, rows))
    x = [0.6 * hidden[at % 6] + rng.normal(size=rows) for at in range(columns)]
    x = [one if at % 3 else np.digitize(one, [-1, 0, 0.5, 1.5]) for at, one in enumerate(x)]
    log_odds = x[1] + 0.7 * x[2] * (x[3] > 1) + 0.4 * x[4] - 0.3 * x[6]
    y = rng.random(rows) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame({f"x{at}": one for at, one in enumerate(x)} | {"y": y})


def real(name: str, target: str) -> pl.DataFrame:
    return real_table(name).rename({target: "y"})


# Each table, and the fixed size up to which it is searched.
CASES: dict[str, tuple[Callable[[], pl.DataFrame], int]] = {
    "20,000 × 60": (partial(factors, 20_000, 60), 3),
    "200,000 × 60": (partial(factors, 200_000, 60), 2),
    "1,000,000 × 30": (partial(factors, 1_000_000, 30), 2),
    "ad_data": (partial(real, "modeldata/ad_data", "Class"), 3),
    "hepatic_injury_qsar": (partial(real, "modeldata/hepatic_injury_qsar", "class"), 2),
    "tissue_gene_expression": (partial(real, "dslabs/tissue_gene_expression", "y"), 2),
    "grants_other": (partial(real, "modeldata/grants_other", "class"), 2),
}


@lru_cache(maxsize=1)
def table_of(case: str) -> pl.DataFrame:
    return CASES[case][0]()


def search(case: str, **options: Any) -> Timing:
    table = table_of(case)

    def outcome() -> dict[str, Any]:
        found = infosift.discover(table, "y", threads=1, **options)
        sets = [[list(one.columns), one.score] for one in found]
        return {"sets": sets, "alpha": found.alpha, "size": found.proven_size, "exact": found.exact}

    return timed(outcome)


def at_limit(case: str, limit: float) -> dict[str, Any]:
    run = search(case, time_limit=limit)
    return run.result | {"cpu": run.cpu}


def default(cases: list[str], options: argparse.Namespace) -> None:
    results, kept = Results("stopping", options.baseline), Records("stopping", resume=True)
    for case in cases:
        ours = search(case)
        row = {"Table": case, "Seconds": ours.cpu, "Proven size": ours.result["size"]}
        if options.baseline:
            key = f"{case} at {options.baseline.commit}"
            theirs = kept.get(key, options.baseline, at_limit, case, options.limit)
            pairs = zip(ours.result["sets"], theirs["sets"], strict=True)
            lower = sum(own < other - 1e-9 for (_, own), (_, other) in pairs)
            row |= {
                "Baseline's seconds": theirs["cpu"],
                "Baseline's size": "all" if theirs["exact"] else theirs["size"],
                "Lower scores": lower if ours.result["alpha"] == theirs["alpha"] else "other α",
            }
        results.add(row)


def sizes(cases: list[str], options: argparse.Namespace) -> None:
    results = Results("fixed-size", options.baseline)
    for case in cases:
        size = CASES[case][1]
        calls = {"Seconds": partial(search, case, max_size=size, time_limit=None)}
        if options.baseline:
            calls["Baseline"] = partial(options.baseline, calls["Seconds"])
        runs = race(calls, options.repeats)
        row = {"Table": case, "Size": size} | {who: run.cpu for who, run in runs.items()}
        if options.baseline:
            row["Ratio"] = row["Baseline"] / row["Seconds"]
            row["Same list"] = "yes" if runs["Baseline"].result == runs["Seconds"].result else "no"
        results.add(row)


def main() -> None:
    modes = {"default": default, "sizes": sizes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("--only", default="", help="part of a table's name")
    parser.add_argument("--limit", type=float, default=MINUTE, help="the baseline's, by the clock")
    parser.add_argument("--repeats", type=int, default=3, help="for the mode sizes")
    Install.add_flag(parser)
    options = parser.parse_args()
    modes[options.mode]([case for case in CASES if options.only in case], options)


if __name__ == "__main__":
    main()
