from collections.abc import Callable, Sequence
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from infosift._core.cluster import Tasks
from infosift._core.requests import (
    Array,
    Arrays,
    CodeArray,
    CodedTable,
    ProfileRequest,
    Query,
    Share,
)
from infosift._core.settings import EstimateSettings, TestSettings

__all__ = [
    "Found",
    "PreparedTest",
    "Runner",
    "TestOutcome",
    "assess",
    "bin_codes",
    "ci_test",
    "cmi",
    "distinct_rows",
    "entropy",
    "equal_frequency",
    "profile",
    "search",
    "search_job",
    "small_integer_codes",
]

@final
class Runner:
    def __new__(
        cls, threads: int | None, on_progress: Callable[[int], None] | None = None
    ) -> Self: ...
    @property
    def threads(self) -> int: ...

@final
class TestOutcome:
    @property
    def statistic(self) -> float: ...
    @property
    def pvalue(self) -> float: ...
    @property
    def null_distribution(self) -> NDArray[np.float64]: ...
    @property
    def stopped_early(self) -> bool: ...
    @property
    def least_pvalue(self) -> float: ...
    @property
    def lone_rows(self) -> int: ...

@final
class PreparedTest:
    def __new__(cls, runner: Runner, arrays: Arrays, settings: TestSettings) -> Self: ...
    def surrogates(self, runner: Runner, start: int, stop: int) -> NDArray[np.float64]: ...
    def conclude(self, null: NDArray[np.float64]) -> TestOutcome: ...

def entropy(
    runner: Runner, columns: list[Array], given: list[Array], settings: EstimateSettings
) -> tuple[float, int]: ...
def cmi(runner: Runner, arrays: Arrays, settings: EstimateSettings) -> tuple[float, int]: ...
def ci_test(runner: Runner, arrays: Arrays, settings: TestSettings) -> TestOutcome: ...
def profile(runner: Runner, request: ProfileRequest, share: tuple[int, int]) -> Share: ...
def small_integer_codes(
    values: NDArray[Any],
) -> tuple[NDArray[np.uint8], int] | None: ...
def bin_codes(values: NDArray[np.float64], edges: NDArray[np.float64]) -> NDArray[np.uint8]: ...
def equal_frequency(
    values: NDArray[Any], weights: NDArray[np.uint64] | None, counts: Sequence[int]
) -> list[tuple[NDArray[Any], CodeArray]]: ...
def distinct_rows(
    arrays: Sequence[CodeArray], weights: NDArray[np.uint64] | None, most: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint64]] | None: ...

@final
class Found:
    @property
    def sets(self) -> list[list[int]]: ...
    @property
    def scores(self) -> list[float]: ...
    @property
    def exact(self) -> bool: ...
    @property
    def proven_size(self) -> int: ...
    @property
    def upper_bound(self) -> float: ...
    @property
    def scored(self) -> int: ...
    @property
    def pruned(self) -> int: ...

def search(
    runner: Runner, table: CodedTable, query: Query, tasks: Tasks[bytes] | None = None
) -> Found: ...
def search_job(runner: Runner, table: CodedTable, query: Query, job: bytes) -> bytes: ...
def assess(
    runner: Runner, table: CodedTable, sets: Sequence[Sequence[int]], alphas: Sequence[float]
) -> list[tuple[float, float, list[float]]]: ...
