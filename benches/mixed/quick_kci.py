"""The p-values of causal-learn's default KCI (Zhang et al. 2011), from low-rank kernel factors.

causal-learn decomposes matrices of n by n for each test, and takes minutes a graph. This stands in
for it where accuracy is compared on hundreds of graphs.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from causallearn.utils.cit import CIT_Base
from scipy import linalg, special, stats

# causal-learn's settings for 200 to 1,199 rows.
PLAIN_WIDTH = 0.5
CONDITIONAL_WIDTH = 0.7
RIDGE = 1e-3
LEAST_EIGENVALUE = 1e-5
# The most by which a factor's product may miss an entry of its kernel matrix.
TOLERANCE = 1e-7
# A null variance is at most 2 mean², so a statistic of this many means has a p-value below 1e-13.
FAR = 60


class QuickKci(CIT_Base):
    def __init__(self, data: np.ndarray, **options: object) -> None:
        super().__init__(data, **options)
        if not 200 <= len(data) < 1200:
            raise ValueError("causal-learn has other kernel widths for this number of rows")
        self.method = "quick-kci"
        self._scores = stats.zscore(data, ddof=1)
        self._pvalue = lru_cache(None)(self._compute)
        self._residual = lru_cache(1024)(self._residual_factor)
        self._fit = lru_cache(256)(self._ridge_factor)

    def __call__(self, X: int, Y: int, condition_set: Iterable[int] = ()) -> float:
        return self._pvalue(min(X, Y), max(X, Y), tuple(sorted(condition_set)))

    def _compute(self, x: int, y: int, z: tuple[int, ...]) -> float:
        if not z:
            a, b = (_centred_factor(self._scores[:, [side]] / PLAIN_WIDTH) for side in (x, y))
            rows = len(self._scores)
            mean = _squares(a) * _squares(b) / rows
            variance = 2 * _squares(a @ a.T) * _squares(b @ b.T) / rows**2
            return _gamma_tail(_squares(a @ b.T), mean, variance)
        (whole_a, a), (whole_b, b) = self._residual(x, z, True), self._residual(y, z, False)
        statistic = _squares(whole_a @ whole_b.T)
        mean = np.square(a).sum(axis=0) @ np.square(b).sum(axis=0)
        if statistic > FAR * mean:
            return 0.0
        return _gamma_tail(statistic, mean, 2 * _squares((a.T @ a) * (b.T @ b)))

    def _residual_factor(
        self, column: int, z: tuple[int, ...], with_z: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """What z leaves of a column's kernel: all of it, and the part that the null is made of."""
        points = self._scores[:, [column]]
        if with_z:
            points = np.hstack([points, self._scores[:, z] / 2])
        factor, fit = _centred_factor(points / _width(z)), self._fit(z)
        factor -= factor @ fit.T @ fit
        values, vectors = np.linalg.eigh(factor @ factor.T)
        return factor, vectors[:, values > LEAST_EIGENVALUE * values[-1]].T @ factor

    def _ridge_factor(self, z: tuple[int, ...]) -> np.ndarray:
        """W such that W'W takes a vector to its kernel ridge fit on z."""
        factor = _centred_factor(self._scores[:, z] / _width(z))
        root = np.linalg.cholesky(factor @ factor.T + RIDGE * np.eye(len(factor)))
        return linalg.solve_triangular(root, factor, lower=True)


def _width(z: tuple[int, ...]) -> float:
    return CONDITIONAL_WIDTH * len(z) ** 0.5


def _centred_factor(points: np.ndarray) -> np.ndarray:
    """F such that F'F is the centred Gaussian kernel of width 1, by pivoted Cholesky."""
    rows, halves = len(points), np.square(points).sum(axis=1) / 2
    factor, missing, rank = np.empty((rows, rows)), np.ones(rows), 0
    while missing[pivot := missing.argmax()] > TOLERANCE:
        kernel = np.exp(points @ points[pivot] - halves - halves[pivot])
        factor[rank] = (kernel - factor[:rank, pivot] @ factor[:rank]) / np.sqrt(missing[pivot])
        missing -= np.square(factor[rank])
        rank += 1
    return factor[:rank] - factor[:rank].mean(axis=1, keepdims=True)


def _squares(matrix: np.ndarray) -> float:
    return float(np.vdot(matrix, matrix))


def _gamma_tail(statistic: float, mean: float, variance: float) -> float:
    return float(special.gammaincc(mean**2 / variance, statistic * mean / variance))
