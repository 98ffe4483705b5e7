"""The paper's bias experiment, with Good-Turing added: the entropy of a Bernoulli(p) sample.

Means and variances are exact sums over the binomial distribution, in bits.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import binom, entropy

from good_turing import smoothed
from harness import Results
from harness.results import save_figure

SAMPLE_SIZES = (2, 5, 20, 100)
ALPHAS = {"plug-in": 0.0, "α = 0.5": 0.5, "α = 1": 1.0, "α = 2": 2.0}

Array = NDArray[np.float64]


def bits(p: Array) -> Array:
    return entropy([p, 1 - p], base=2)


def estimated_shares(n: int) -> dict[str, Array]:
    """What each method takes p to be, for each number of ones."""
    ones = np.arange(n + 1)
    shares = {label: (ones + alpha) / (n + 2 * alpha) for label, alpha in ALPHAS.items()}
    return shares | {"Good-Turing": np.array([smoothed(np.r_[k, n - k], 2)[0][0] for k in ones])}


def moments(p: Array, n: int, shares: Array) -> tuple[Array, Array]:
    estimates = bits(shares.clip(0, 1))
    chances = binom.pmf(np.arange(n + 1), n, p[:, None])
    mean = chances @ estimates
    return mean, (chances * (estimates - mean[:, None]) ** 2).sum(axis=1)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    p = np.linspace(0, 1, 201)
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    panels = figure.subplots(2, len(SAMPLE_SIZES), sharex=True, sharey="row")
    results = Results("bias")
    for n, (above, below) in zip(SAMPLE_SIZES, panels.T, strict=True):
        above.plot(p, bits(p), "k:", label="true")
        for label, shares in estimated_shares(n).items():
            mean, variance = moments(p, n, shares)
            above.plot(p, mean, label=label)
            below.plot(p, variance)
            bias = mean - bits(p)
            results.add(
                {
                    "n": n,
                    "Estimate": label,
                    "Bias at p = 0.5": bias[len(p) // 2],
                    "Bias at p = 0": bias[0],
                    "Largest variance": variance.max(),
                }
            )
        above.set_title(f"n = {n}")
        below.set_xlabel("p")
    panels[0, 0].set_ylabel("mean entropy (bits)")
    panels[1, 0].set_ylabel("variance")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center")
    save_figure(figure, "bias")


if __name__ == "__main__":
    main()
