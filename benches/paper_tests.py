"""The paper's 18 cases: rejection rates at 0.05 of each test."""

import argparse
import warnings

import numpy as np
from matplotlib.figure import Figure

import infosift
from harness import Results
from harness.records import Records
from harness.results import save_figure
from mixed.generators import PAPER_CASES, draw

PERMUTATIONS = 1000
METHODS = {
    f"{name} {scheme}": {"scheme": scheme.lower(), "refine": False, **options}
    for name, options in (("CMIh", {}), ("MS", {"estimator": "ms", "transform": None}))
    for scheme in ("LocT", "LocAT", "GloT")
} | {"refined": {}, "analytic": {"method": "analytic"}}


def rejects(case: str, run: int, method: str) -> bool:
    table = draw(case, run)
    options = METHODS[method] | table.kinds | {"rng": run, "threads": 1}
    if method != "analytic":
        options |= {"permutations": PERMUTATIONS, "early_stop": True}
    return infosift.ci_test(table.columns, "x", "y", table.z, **options).pvalue <= 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--resume", action="store_true", help="keep the runs already made")
    given = parser.parse_args()
    warnings.simplefilter("ignore")

    rates, records = [], Records("paper-tests", resume=given.resume)
    results = Results("paper-tests")
    for case in PAPER_CASES:
        outcomes = [
            [records.get(f"{case}/{run}/{name}", rejects, case, run, name) for name in METHODS]
            for run in range(given.runs)
        ]
        rates.append(np.mean(outcomes, axis=0))
        results.add({"Case": case, **dict(zip(METHODS, rates[-1], strict=True))})

    figure = Figure(figsize=(7, 6), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(rates, vmin=0, vmax=1, aspect="auto"), label="rejection rate")
    axes.set_xticks(range(len(METHODS)), METHODS, rotation=30, ha="right")
    axes.set_yticks(range(len(PAPER_CASES)), PAPER_CASES)
    save_figure(figure, "paper-tests")


if __name__ == "__main__":
    main()
