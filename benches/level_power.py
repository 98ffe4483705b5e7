"""Rejection rates of our methods and of their peers, on the same draws of 500 rows."""

import argparse
import warnings
from collections import ChainMap
from functools import partial

import numpy as np

import infosift
from harness import Results, timed
from harness.records import Records
from mixed import business, fresh, real, stress
from mixed.generators import HARDER_CASES, PAPER_CASES, Case, Draw, draw

OURS = {
    "default": {},
    "analytic": {"method": "analytic"},
    "permutation": {"permutations": 99, "early_stop": True},
}
PEERS = {"kci": "KCI", "rcit": "RCIT", "fisherz": "Fisher-z"}


def starting_with(*words: str) -> dict[str, Case]:
    both = PAPER_CASES | HARDER_CASES
    return {name: case for name, case in both.items() if name.startswith(words)}


TABLES = {
    "nulls": starting_with("chain", "fork ") | stress.NULLS | fresh.NULLS | starting_with("fork,"),
    "hard": stress.HARD_NULLS | fresh.HARD_NULLS,
    "business": business.NULLS,
    "dependent": stress.DEPENDENT_ROWS | fresh.DEPENDENT_ROWS,
    "linear": stress.LINEAR_LINKS,
    "curved": stress.CURVED_LINKS | fresh.CURVED_LINKS,
    "colliders": starting_with("collider"),
}


def real_links(link: float) -> dict[str, Case]:
    return {name: partial(case, link=link) for name, case in real.nulls(1)[1].items()}


REAL_TABLES = {
    "real": lambda: dict(ChainMap(*real.nulls(1)[2::-1])),
    "fresh": lambda: real.nulls(1)[3],
    "weak": partial(real_links, 0.2),
    "clear": partial(real_links, 0.4),
}


def our_pvalue(method: str, table: Draw, is_series: bool, run: int) -> float:
    rows = {"groups": "unit"} if "unit" in table.columns else {"series": True} if is_series else {}
    options = OURS[method] | table.kinds | rows | {"rng": run, "threads": 1}
    return infosift.ci_test(table.columns, "x", "y", table.z, **options).pvalue


def peer_pvalue(method: str, table: Draw, run: int) -> float:
    from causallearn.utils.cit import CIT

    from mixed.quick_kci import QuickKci

    if np.isnan(table.matrix()).any():  # The peers refuse missing values.
        return np.nan
    np.random.seed(run)  # noqa: NPY002 (RCIT draws from the global state)
    is_quick = method == "kci" and len(table.z) == 1
    test = QuickKci(table.matrix()) if is_quick else CIT(table.matrix(), method)
    return float(test(0, 1, list(range(2, 2 + len(table.z)))))


def run_once(method: str, cases: dict[str, Case], case: str, run: int) -> tuple[float, float]:
    """The p-value and the CPU seconds."""
    table = draw(case, run, cases=cases)
    if method in OURS:
        test = timed(our_pvalue, method, table, case.startswith("series"), run)
    else:
        test = timed(peer_pvalue, method, table, run)
    return test.result, test.cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=[*TABLES, *REAL_TABLES])
    parser.add_argument("--methods", nargs="+", choices=[*OURS, *PEERS], default=["default"])
    parser.add_argument("--runs", type=int, nargs="+", default=[1000], help="for all, or for each")
    parser.add_argument("--resume", action="store_true", help="keep the peers' runs")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for table in options.tables:
        measure(table, options)


def measure(table: str, options: argparse.Namespace) -> None:
    cases = REAL_TABLES[table]() if table in REAL_TABLES else TABLES[table]
    runs = np.resize(options.runs, len(options.methods))
    columns = {}
    for method, count in zip(options.methods, runs, strict=True):
        records = Records(f"{table}-{method}", resume=options.resume and method in PEERS)
        found = [
            [records.get(f"{c}/{run}", run_once, method, cases, c, run) for run in range(count)]
            for c in cases
        ]
        pvalues, seconds = np.moveaxis(found, 2, 0)
        for level in (0.05, 0.001) if method in ("default", "analytic") else (0.05,):
            rates = np.where(np.isnan(pvalues), np.nan, pvalues <= level).mean(axis=1)
            heading = PEERS.get(method, method.capitalize()) + " at 0.001" * (level == 0.001)
            columns[heading] = [*rates, np.nanmean(rates), 1000 * np.median(seconds)]
    results = Results(f"independence-{table}")
    for at, case in enumerate([*cases, "Mean", "Median CPU ms"]):
        results.add({"Case": case} | {heading: cells[at] for heading, cells in columns.items()})


if __name__ == "__main__":
    main()
