"""Rejection rates at 0.05 of the default test, KCI and RCIT, on the same draws of 500 rows."""

import argparse
import time
import warnings

import numpy as np
from generators import HARDER_CASES, PAPER_CASES, draw
from records import Records, print_header, print_row

import infosift

LEVEL = 0.05
OPTIONS = {"permutations": 99, "early_stop": True, "threads": 1}
METHODS = ("infosift", "kci", "rcit")


def run_once(method: str, case: str, run: int) -> tuple[float, float]:
    """The p-value and the CPU seconds."""
    table = draw(case, run)
    if method == "infosift":
        started = time.process_time()
        pvalue = infosift.ci_test(
            table.columns, "x", "y", table.z, rng=run, **OPTIONS, **table.kinds
        ).pvalue
    else:
        from causallearn.utils.cit import CIT

        np.random.seed(run)  # noqa: NPY002 (RCIT draws from the global state)
        started = time.process_time()
        pvalue = CIT(table.matrix(), method)(0, 1, list(range(2, len(table.columns))))
    return float(pvalue), time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--peer-runs", type=int, default=100, help="the first draws of each case")
    parser.add_argument("--resume", action="store_true", help="keep the runs already made")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    records = {name: Records(f"level-{name}", resume=options.resume) for name in options.methods}
    seconds: dict[str, list[float]] = {name: [] for name in options.methods}
    print_header("case", *options.methods)
    for case in PAPER_CASES | HARDER_CASES:
        cells = []
        for method in options.methods:
            runs = range(options.runs if method == "infosift" else options.peer_runs)
            found = np.array(
                [records[method].get(f"{case}/{run}", run_once, method, case, run) for run in runs]
            )
            seconds[method].extend(found[:, 1])
            rejected = found[:, 0] <= LEVEL
            cells.append(f"{rejected.mean():.3f}")
            if len(runs) > options.peer_runs:
                cells[-1] += f" ({rejected[: options.peer_runs].mean():.2f})"
        print_row(case, *cells)
    print_row("mean CPU seconds", *(f"{np.mean(spent):.3f}" for spent in seconds.values()))


if __name__ == "__main__":
    main()
