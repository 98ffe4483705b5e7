"""What `discover` and `evaluate` return."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import polars as pl

from infosift._code.kinds import Kind


@dataclass(frozen=True)
class Dependency:
    """A set of columns, and how well it determines the target."""

    columns: tuple[str, ...]
    """Names, in table order."""
    score: float
    """The value that the search maximises."""
    explained: float
    """The share of the target's entropy removed, each row predicted from the others."""
    evidence: float
    """The log odds against chance, allowing for the sets tried. Under 3, it may be chance."""
    edges: Mapping[str, tuple[Any, ...]] = field(hash=False)
    """For each binned column, the largest value of each bin but the last; valid as `bins=`."""


@dataclass(frozen=True)
class Stats:
    """The work done. Unlike the results, it varies with the threads."""

    scored: int
    pruned: int
    seconds: float


@dataclass(frozen=True)
class Discovery(Sequence[Dependency]):
    """The best sets for a target, best first."""

    dependencies: tuple[Dependency, ...]
    target: tuple[str, ...]
    score: str
    base: float | None
    alpha: float | None
    """As used; None for scores other than "smi". Passed back with `prior`, it repeats the list."""
    prior: str | None
    exact: bool
    """The list is proven to be the top k, among the bins on offer."""
    proven_size: int
    """Every set of up to this many columns is accounted for."""
    upper_bound: float = field(compare=False)
    """No set left unexamined scores above this."""
    rows: int
    """The number of rows on which every set was scored."""
    kinds: Mapping[str, Kind] = field(hash=False)
    resolutions: Mapping[str, tuple[int, ...]] = field(hash=False)
    """For each binned column, the numbers of bins that were on offer."""
    target_edges: Mapping[str, tuple[Any, ...]] = field(hash=False)
    notes: tuple[str, ...]
    stats: Stats = field(compare=False)

    def __len__(self) -> int:
        return len(self.dependencies)

    @overload
    def __getitem__(self, index: int) -> Dependency: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Dependency, ...]: ...
    def __getitem__(self, index: int | slice) -> Dependency | tuple[Dependency, ...]:
        return self.dependencies[index]

    def _records(self) -> list[dict[str, Any]]:
        return [
            {
                "columns": list(d.columns),
                "score": d.score,
                "explained": d.explained,
                "evidence": d.evidence,
            }
            for d in self
        ]

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(self._records())

    def to_json(self) -> str:
        return json.dumps({"dependencies": self._records()})
