from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from infosift._core.cluster import Tasks
from infosift._core.requests import Answer, RawTable

__all__ = [
    "DEFAULTS",
    "PreparedTest",
    "Runner",
    "Tester",
    "associations",
    "ci_test",
    "cmi",
    "cmi_interval",
    "discover",
    "encode",
    "entropy",
    "explain",
    "find_errors",
    "finding_kinds",
    "joined_profile",
    "kind_of_respelling",
    "learn_graph",
    "markov_blanket",
    "profile",
    "require_reachable",
    "search_job",
    "select",
]

_Sets: TypeAlias = Sequence[Sequence[str]]
_Options: TypeAlias = dict[str, Any]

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
    def __new__(cls, runner: Runner, table: RawTable, options: _Options) -> Self: ...
    def test(self, runner: Runner | None, sets: _Sets) -> Answer: ...
    def cmi(self, runner: Runner, sets: _Sets) -> Answer: ...

@final
class PreparedTest:
    def __new__(cls, runner: Runner, table: RawTable, sets: _Sets, options: _Options) -> Self: ...
    def surrogates(self, runner: Runner, start: int, stop: int) -> NDArray[np.float64]: ...
    def conclude(self, null: NDArray[np.float64]) -> Answer: ...

def entropy(runner: Runner, table: RawTable, sets: _Sets, options: _Options) -> Answer: ...
def cmi(runner: Runner, table: RawTable, sets: _Sets, options: _Options) -> Answer: ...
def cmi_interval(runner: Runner, table: RawTable, sets: _Sets, options: _Options) -> Answer: ...
def ci_test(runner: Runner, table: RawTable, sets: _Sets, options: _Options) -> Answer: ...
def markov_blanket(
    runner: Runner, table: RawTable, target: Sequence[str], options: _Options
) -> Answer: ...
def require_reachable(options: _Options, option: str, level: float) -> None: ...
def learn_graph(runner: Runner, table: RawTable, options: _Options) -> Answer: ...
def find_errors(runner: Runner, table: RawTable, options: _Options) -> Answer: ...
def kind_of_respelling(text: str, suggestion: str) -> str | None: ...
def finding_kinds() -> list[tuple[str, bool]]: ...
def associations(runner: Runner, table: RawTable, options: _Options) -> Answer: ...
def profile(runner: Runner, table: RawTable, options: _Options) -> Answer: ...
def joined_profile(shares: list[Answer]) -> Answer: ...
def encode(table: RawTable, is_target: bool) -> Answer: ...
def discover(
    runner: Runner,
    table: RawTable,
    target: tuple[str, ...],
    options: _Options,
    connect: Callable[[bytes], Tasks[bytes]] | None = None,
) -> Answer: ...
def explain(
    runner: Runner, table: RawTable, target: tuple[str, ...], options: _Options
) -> Answer: ...
def search_job(runner: Runner, shared: bytes, job: bytes) -> bytes: ...
def select(runner: Runner, table: RawTable, target: str, options: _Options) -> Answer: ...
