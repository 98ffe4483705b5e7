"""The paper's 18 cases: rejection rates at 0.05 of each of its tests."""

import argparse
import warnings

import numpy as np

import infosift
from harness import Results
from harness.records import Records
from mixed.generators import PAPER_CASES, draw

PERMUTATIONS = 1000
METHODS = {
    f"{name} {scheme}": {"scheme": scheme.lower(), "refine": False, **options}
    for name, options in (("CMIh", {}), ("MS", {"estimator": "ms", "transform": None}))
    for scheme in ("LocT", "LocAT", "GloT")
}


def rejects(case: str, run: int, method: str) -> bool:
    table = draw(case, run)
    options = METHODS[method] | table.kinds | {"rng": run, "threads": 1}
    options |= {"permutations": PERMUTATIONS, "early_stop": True}
    return infosift.ci_test(table.columns, "x", "y", table.z, **options).pvalue <= 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--resume", action="store_true", help="keep the runs already made")
    given = parser.parse_args()
    warnings.simplefilter("ignore")

    records = Records("paper-tests", resume=given.resume)
    results = Results("paper-tests")
    for case in PAPER_CASES:
        outcomes = [
            [records.get(f"{case}/{run}/{name}", rejects, case, run, name) for name in METHODS]
            for run in range(given.runs)
        ]
        rates = np.mean(outcomes, axis=0)
        results.add({"Case": case, **dict(zip(METHODS, rates, strict=True))})


if __name__ == "__main__":
    main()
