"""The paper's nine scenarios: mean squared error against n, drawn to out/estimators.png."""

import argparse
import warnings

import numpy as np
from generators import scenario, true_information
from matplotlib.figure import Figure
from records import OUT, Records, print_header, print_row

import infosift

SIZES = (500, 1000, 1500, 2000)
METHODS = {
    name: {"estimator": name.lower(), "neighbors": 0.1, "transform": None}
    for name in ("CMIh", "FP", "MS", "RAVK")
} | {"LH": {"estimator": "lh", "transform": None}, "default": {}}


def estimate(number: int, n: int, run: int, method: str) -> float:
    table = scenario(number, np.random.default_rng([number, n, run]), n)
    options = METHODS[method] | table.kinds
    return infosift.cmi(table.columns, "x", "y", table.z, threads=1, **options)


def mean_squared_errors(records: Records, number: int, n: int, runs: int) -> np.ndarray:
    estimates = [
        [records.get(f"{number}/{n}/{run}/{m}", estimate, number, n, run, m) for m in METHODS]
        for run in range(runs)
    ]
    return np.mean((np.array(estimates) - true_information(number)) ** 2, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--resume", action="store_true", help="keep the runs already made")
    given = parser.parse_args()
    records = Records("paper-estimators", resume=given.resume)
    warnings.simplefilter("ignore")

    figure = Figure(figsize=(9, 7), layout="constrained")
    print_header(f"RMSE at n = {SIZES[-1]}", *METHODS)
    for number, axes in enumerate(figure.subplots(3, 3, sharex=True).flat, start=1):
        errors = np.array([mean_squared_errors(records, number, n, given.runs) for n in SIZES])
        print_row(number, *(f"{error:.3f}" for error in np.sqrt(errors[-1])))
        axes.semilogy(SIZES, errors, marker=".", label=list(METHODS))
        axes.set_title(f"scenario {number}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")
    figure.supxlabel("rows")
    figure.supylabel("mean squared error")
    OUT.mkdir(exist_ok=True)
    figure.savefig(OUT / "estimators.png", dpi=80)


if __name__ == "__main__":
    main()
