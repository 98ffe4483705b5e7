"""Series whose lagged arrows are known, and the searches of tigramite and lingam."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

# The (source, target, lag) of each arrow. An edge with no direction is there both ways round.
LaggedArrows = set[tuple[str, str, int]]

LAGS = 2
LEVEL = 0.01
# Bounded, so that no series explodes.
SHAPES = (np.tanh, lambda v: np.sin(1.5 * v), lambda v: 2 * np.exp(-v * v) - 1, np.cos)
# lingam lists every coefficient that its lasso leaves, and the smallest are noise.
LEAST_COEFFICIENT = 0.05


@dataclass(frozen=True)
class Series:
    columns: dict[str, np.ndarray]
    categorical: list[str]
    arrows: LaggedArrows

    def matrix(self) -> np.ndarray:
        return np.array(list(self.columns.values()), dtype=float).T


def mixed_series(seed: int, n: int = 1000, count: int = 6) -> Series:
    """Each column follows its own last value, and curves of one or two others at lags 0 to 2."""
    rng, warm = np.random.default_rng(seed), 100
    levels = np.where(rng.random(count) < 0.4, rng.integers(2, 4, count), 0)
    terms = [[] for _ in range(count)]
    for child in range(count):
        others = rng.permutation([other for other in range(count) if other != child])
        for parent in others[: rng.integers(1, 3)]:
            lag, width = rng.integers(parent > child, LAGS + 1), max(levels[child], 1)
            weights = rng.choice([-1, 1]) * rng.uniform(0.8, 1.4) * np.linspace(1, -1, width)
            shape = SHAPES[rng.integers(len(SHAPES))]
            if levels[parent]:
                effects = rng.permutation(np.linspace(-1, 1, levels[parent]))
                shape = lambda v, effects=effects: effects[int(v)]  # noqa: E731
            terms[child].append((parent, int(lag), shape, weights))
    values, memory = np.zeros((n + warm, count)), rng.uniform(0.3, 0.7, count)
    for row, child in np.ndindex(n + warm, count):
        signal = sum(w * shape(values[row - lag, p]) for p, lag, shape, w in terms[child])
        last = values[row - 1, child]
        if levels[child]:
            stays = 2 * memory[child] * (np.arange(levels[child]) == last)
            values[row, child] = np.argmax(signal + stays + rng.gumbel(size=levels[child]))
        else:
            values[row, child] = signal[0] + memory[child] * last + rng.normal()
    names = [f"v{at}" for at in rng.permutation(count)]
    arrows = {(names[p], names[c], lag) for c in range(count) for p, lag, *_ in terms[c]}
    return Series(
        dict(sorted(zip(names, values[warm:].T, strict=True))),
        [name for name, level in zip(names, levels, strict=True) if level],
        arrows | {(name, name, 1) for name in names},
    )


def netsim(folder: Path, number: int) -> Series:
    """A simulation of Smith et al. (2011), as M-Nauta/TCDF has it in data/fMRI."""
    values = np.loadtxt(folder / f"timeseries{number}.csv", delimiter=",", skiprows=1)
    links = np.loadtxt(folder / f"sim{number}_gt_processed.csv", delimiter=",", dtype=int)
    columns = {f"v{at}": column for at, column in enumerate(values.T)}
    return Series(columns, [], {(f"v{a}", f"v{b}", int(lag)) for a, b, lag in links})


def pcmci_plus(test: str, series: Series, lags: int) -> LaggedArrows:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests import parcorr, regressionCI, robust_parcorr
    from tigramite.pcmci import PCMCI

    tests = {
        "ParCorr": parcorr.ParCorr,
        "RobustParCorr": robust_parcorr.RobustParCorr,
        "RegressionCI": regressionCI.RegressionCI,
    }
    names, values = list(series.columns), series.matrix()
    kinds = np.tile([int(name in series.categorical) for name in names], (len(values), 1))
    frame = DataFrame(values, data_type=kinds if test == "RegressionCI" else None)
    marks = PCMCI(frame, tests[test]()).run_pcmciplus(tau_max=lags, pc_alpha=LEVEL)["graph"]
    found = np.argwhere((marks != "") & (marks != "<--"))
    return {(names[a], names[b], int(lag)) for a, b, lag in found}


def var_lingam(series: Series, lags: int) -> LaggedArrows:
    from lingam import VARLiNGAM

    names, values = list(series.columns), series.matrix()
    model = VARLiNGAM(lags, criterion=None, random_state=0)
    model.fit((values - values.mean(axis=0)) / values.std(axis=0))
    found = np.argwhere(abs(np.array(model.adjacency_matrices_)) > LEAST_COEFFICIENT)
    return {(names[a], names[b], int(lag)) for lag, b, a in found}
