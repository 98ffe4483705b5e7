"""The options, checked and in the form that the core reads."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, Self, TypeAlias, get_args

import numpy as np

from infosift._base.options import one_of, switch, whole_number
from infosift._exceptions import InputError, warn

Estimator: TypeAlias = Literal["cmih", "fp", "ms", "ravk", "lh"]
Transform: TypeAlias = Literal["auto", "rank"] | None
Scheme: TypeAlias = Literal["locat", "loct", "glot"]
TestMethod: TypeAlias = Literal["permutation", "analytic"]
Rng: TypeAlias = int | np.random.Generator

ESTIMATORS: tuple[str, ...] = get_args(Estimator)
SCHEMES: tuple[str, ...] = get_args(Scheme)
TEST_METHODS: tuple[str, ...] = get_args(TestMethod)
PERMUTATIONS = 999
MAX_PERMUTATIONS = 10_000_000
_SEEDS = 2**64


@dataclass(frozen=True)
class EstimateSettings:
    estimator: str
    neighbors: int | float | None
    transform: str | None
    seed: int

    @classmethod
    def of(
        cls,
        estimator: Estimator = "cmih",
        neighbors: float | None = None,
        transform: Transform = "auto",
        rng: Rng = 0,
    ) -> Self:
        if transform is not None and not (
            isinstance(transform, str) and transform in ("auto", "rank")
        ):
            raise InputError(f"transform must be 'auto', 'rank' or None, not {transform!r}")
        estimator_name = one_of("estimator", estimator, ESTIMATORS)
        if estimator_name == "lh":
            warn_of_idle_options("estimator='lh'", neighbors=neighbors is not None)
        return cls(estimator_name, _neighbors(neighbors), transform, seed_of(rng))


@dataclass(frozen=True)
class TestSettings:
    estimate: EstimateSettings
    scheme: str
    permutations: int
    refine: bool
    early_stop: bool
    method: str = "permutation"
    series: bool = False

    @classmethod
    def of(
        cls,
        estimate: EstimateSettings,
        *,
        scheme: Scheme = "locat",
        permutations: int = PERMUTATIONS,
        refine: bool = True,
        early_stop: bool = False,
        method: TestMethod = "permutation",
        series: bool = False,
    ) -> Self:
        return cls(
            estimate,
            one_of("scheme", scheme, SCHEMES),
            whole_number("permutations", permutations, most=MAX_PERMUTATIONS),
            switch("refine", refine),
            switch("early_stop", early_stop),
            one_of("method", method, TEST_METHODS),
            switch("series", series),
        )

    @property
    def is_analytic(self) -> bool:
        return self.method == "analytic"

    @property
    def least_pvalue(self) -> float:
        return 0.0 if self.is_analytic else 1 / (self.permutations + 1)


def warn_of_idle_options(setting: str, **are_given: bool) -> None:
    for option in filter(are_given.get, are_given):
        warn(f"{option} has no effect with {setting}; leave it out")


def _neighbors(neighbors: object) -> int | float | None:
    if neighbors is None:
        return None
    if isinstance(neighbors, Integral):
        return whole_number("neighbors", neighbors, most=2**31)
    if isinstance(neighbors, Real) and 0 < float(neighbors) < 1:
        return float(neighbors)
    raise InputError(
        "neighbors must be an int, which is a count, or a float between 0 and 1, which is a "
        f"share of the rows; not {neighbors!r}"
    )


def seed_of(rng: object) -> int:
    if isinstance(rng, np.random.Generator):
        return int(rng.integers(_SEEDS, dtype=np.uint64))
    if isinstance(rng, Integral) and not isinstance(rng, bool) and int(rng) >= 0:
        return int(rng) % _SEEDS
    raise InputError(f"rng must be a whole number of at least 0 or a NumPy Generator, not {rng!r}")
