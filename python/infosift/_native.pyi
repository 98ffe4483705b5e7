from collections.abc import Callable, Sequence
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from infosift._core.cluster import Tasks
from infosift._core.requests import (
    Answer,
    RawTable,
)

__all__ = [
    "DEFAULTS",
    "PreparedTest",
    "Runner",
    "Tester",
    "ci_test",
    "cmi",
    "discover",
    "encode",
    "entropy",
    "explain",
    "find_errors",
    "joined_profile",
    "learn_graph",
    "markov_blanket",
    "profile",
    "require_reachable",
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
class Tester:
    def __new__(cls, runner: Runner, table: RawTable, options: dict[str, Any]) -> Self: ...
    def test(self, runner: Runner | None, sets: Sequence[Sequence[str]]) -> Answer: ...
    def cmi(self, runner: Runner, sets: Sequence[Sequence[str]]) -> Answer: ...

@final
class PreparedTest:
    def __new__(
        cls, runner: Runner, table: RawTable, sets: Sequence[Sequence[str]], options: dict[str, Any]
    ) -> Self: ...
    def surrogates(self, runner: Runner, start: int, stop: int) -> NDArray[np.float64]: ...
    def conclude(self, null: NDArray[np.float64]) -> Answer: ...

def entropy(
    runner: Runner, table: RawTable, sets: Sequence[Sequence[str]], options: dict[str, Any]
) -> Answer: ...
def cmi(
    runner: Runner, table: RawTable, sets: Sequence[Sequence[str]], options: dict[str, Any]
) -> Answer: ...
def ci_test(
    runner: Runner, table: RawTable, sets: Sequence[Sequence[str]], options: dict[str, Any]
) -> Answer: ...
def markov_blanket(
    runner: Runner, table: RawTable, target: Sequence[str], options: dict[str, Any]
) -> Answer: ...
def require_reachable(options: dict[str, Any], option: str, level: float) -> None: ...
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
