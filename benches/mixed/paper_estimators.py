"""The paper's nine scenarios: mean squared error against n, drawn to out/estimators.png."""

import argparse
import warnings

import numpy as np
from generators import scenario, true_information
from matplotlib.figure import Figure
from records import OUT, print_header, print_row

import infosift

SIZES = (500, 1000, 1500, 2000)
METHODS = {
    name: {"estimator": name.lower(), "neighbors": 0.1, "transform": None}
    for name in ("CMIh", "FP", "MS", "RAVK")
} | {"LH": {"estimator": "lh", "transform": None}, "default": {}}


def mean_squared_errors(number: int, n: int, runs: int) -> np.ndarray:
    tables = (scenario(number, np.random.default_rng([number, n, run]), n) for run in range(runs))
    estimates = [
        [
            infosift.cmi(t.columns, "x", "y", t.z, threads=1, **t.kinds, **o)
            for o in METHODS.values()
        ]
        for t in tables
    ]
    return np.mean((np.array(estimates) - true_information(number)) ** 2, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore")

    figure = Figure(figsize=(9, 7), layout="constrained")
    print_header(f"RMSE at n = {SIZES[-1]}", *METHODS)
    for number, axes in enumerate(figure.subplots(3, 3, sharex=True).flat, start=1):
        errors = np.array([mean_squared_errors(number, n, runs) for n in SIZES])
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
