from collections.abc import Callable
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from infosift._core.cluster import Tasks
from infosift._core.requests import (
    Answer,
    Array,
    Arrays,
    RawTable,
)
from infosift._core.settings import EstimateSettings, TestSettings

__all__ = [
    "DEFAULTS",
    "AnalyticTester",
    "PreparedTest",
    "Runner",
    "TestOutcome",
    "ci_test",
    "cmi",
    "discover",
    "encode",
    "entropy",
    "explain",
    "find_errors",
    "joined_profile",
    "learn_graph",
    "profile",
    "row_order",
    "search_job",
    "select",
]

# The default options of each job.
DEFAULTS: dict[str, dict[str, Any]]

@final
class Runner:
    def __new__(
        cls, threads: int | None, on_progress: Callable[[str, int, int | None], None] | None = None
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
    @property
    def looks_serial(self) -> bool: ...
    @property
    def misfit(self) -> bool: ...

@final
class AnalyticTester:
    def __new__(
        cls, runner: Runner, columns: list[Array], settings: TestSettings, groups: Array | None
    ) -> Self: ...
    def test(self, runner: Runner | None, sets: list[list[int]]) -> TestOutcome: ...

@final
class PreparedTest:
    def __new__(
        cls, runner: Runner, arrays: Arrays, settings: TestSettings, groups: Array | None
    ) -> Self: ...
    def surrogates(self, runner: Runner, start: int, stop: int) -> NDArray[np.float64]: ...
    def conclude(self, null: NDArray[np.float64]) -> TestOutcome: ...

def entropy(
    runner: Runner, columns: list[Array], given: list[Array], settings: EstimateSettings
) -> tuple[float, int]: ...
def cmi(runner: Runner, arrays: Arrays, settings: EstimateSettings) -> tuple[float, int]: ...
def row_order(runner: Runner, columns: list[Array]) -> NDArray[np.uint32]: ...
def ci_test(
    runner: Runner, arrays: Arrays, settings: TestSettings, groups: Array | None
) -> TestOutcome: ...
def learn_graph(runner: Runner, table: RawTable, options: dict[str, Any]) -> Answer: ...
def find_errors(runner: Runner, table: RawTable, options: dict[str, Any]) -> Answer: ...
def kind_of_respelling(text: str, suggestion: str) -> str | None: ...
def finding_kinds() -> list[tuple[str, bool]]: ...
def profile(runner: Runner, table: RawTable, options: dict[str, Any]) -> Answer: ...
def joined_profile(shares: list[Answer]) -> Answer: ...
def encode(table: RawTable, is_target: bool) -> Answer: ...
def discover(
    runner: Runner,
    table: RawTable,
    target: tuple[str, ...],
    options: dict[str, Any],
    connect: Callable[[bytes], Tasks[bytes]] | None = None,
) -> Answer: ...
def explain(
    runner: Runner, table: RawTable, target: tuple[str, ...], options: dict[str, Any]
) -> Answer: ...
def search_job(runner: Runner, shared: bytes, job: bytes) -> bytes: ...
def select(runner: Runner, table: RawTable, target: str, options: dict[str, Any]) -> Answer: ...
