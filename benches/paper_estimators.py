"""The paper's nine scenarios: mean squared error against n."""

import argparse
import warnings

import numpy as np
from matplotlib.figure import Figure

import infosift
from harness import Results
from harness.records import Records
from harness.results import save_figure
from mixed.generators import scenario, true_information

SIZES = (500, 1000, 1500, 2000)
METHODS = {
    name: {"estimator": name.lower(), "neighbors": 0.1, "transform": None}
    for name in ("CMIh", "FP", "MS", "RAVK")
} | {"LH": {"estimator": "lh", "transform": None}, "default": {"estimator": "cmih"}}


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
    results = Results("paper-estimators")
    for number, axes in enumerate(figure.subplots(3, 3, sharex=True).flat, start=1):
        errors = np.array([mean_squared_errors(records, number, n, given.runs) for n in SIZES])
        results.add({"Scenario": number, **dict(zip(METHODS, np.sqrt(errors[-1]), strict=True))})
        axes.semilogy(SIZES, errors, marker=".", label=list(METHODS))
        axes.set_title(f"scenario {number}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")
    figure.supxlabel("rows")
    figure.supylabel("mean squared error")
    save_figure(figure, "paper-estimators")


if __name__ == "__main__":
    main()
