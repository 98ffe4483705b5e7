"""The paper's bias experiment: the plug-in and smoothed entropy of a Bernoulli(p) sample.

Means and variances are exact sums over the binomial distribution, in bits.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import binom, entropy

from figures import save

SAMPLE_SIZES = (2, 5, 20, 100)
ALPHAS = {"plug-in": 0.0, "α = 0.5": 0.5, "α = 1": 1.0, "α = 2": 2.0}

Array = NDArray[np.float64]


def bits(p: Array) -> Array:
    return entropy([p, 1 - p], base=2)


def moments(p: Array, n: int, alpha: float) -> tuple[Array, Array]:
    ones = np.arange(n + 1)
    estimates = bits((ones + alpha) / (n + 2 * alpha))
    chances = binom.pmf(ones, n, p[:, None])
    mean = chances @ estimates
    return mean, (chances * (estimates - mean[:, None]) ** 2).sum(axis=1)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    p = np.linspace(0, 1, 201)
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    panels = figure.subplots(2, len(SAMPLE_SIZES), sharex=True, sharey="row")
    print("   n  estimate  bias at p = 0.5  bias at p = 0  largest variance")
    for n, (above, below) in zip(SAMPLE_SIZES, panels.T, strict=True):
        above.plot(p, bits(p), "k:", label="true")
        for label, alpha in ALPHAS.items():
            mean, variance = moments(p, n, alpha)
            above.plot(p, mean, label=label)
            below.plot(p, variance)
            bias = mean - bits(p)
            middle = bias[len(p) // 2]
            print(f"{n:4}  {label:8} {middle:16.3f} {bias[0]:14.3f} {variance.max():17.4f}")
        above.set_title(f"n = {n}")
        below.set_xlabel("p")
    panels[0, 0].set_ylabel("mean entropy (bits)")
    panels[1, 0].set_ylabel("variance")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center")
    save(figure, "bias")


if __name__ == "__main__":
    main()
