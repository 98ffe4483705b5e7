"""What `discover` and `evaluate` return."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

import polars as pl

from infosift._code.kinds import Kind
from infosift._present.json import json_text
from infosift._search.summary import summarise

if TYPE_CHECKING:
    import altair as alt

FIELDS = ("columns", "score", "explained", "evidence")
SETS_SHOWN = 50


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


@dataclass(frozen=True, repr=False)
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

    def __iter__(self) -> Iterator[Dependency]:
        return iter(self.dependencies)

    def to_polars(self) -> pl.DataFrame:
        """One row a set, with `columns`, `score`, `explained` and `evidence`."""
        types = (pl.List(pl.String), pl.Float64, pl.Float64, pl.Float64)
        rows = [(list(d.columns), d.score, d.explained, d.evidence) for d in self]
        return pl.DataFrame(rows, schema=list(zip(FIELDS, types, strict=True)), orient="row")

    def to_json(self) -> str:
        """An object with every field but `stats`, which differs from run to run."""
        fields = {name: value for name, value in vars(self).items() if name != "stats"}
        return json_text(fields | {"dependencies": list(map(vars, self))})

    def plot(self) -> "alt.Chart":
        """An Altair bar chart of the best 50 sets, grey where one may be chance."""
        from infosift._search.chart import chart

        return chart(self, SETS_SHOWN)

    def __repr__(self) -> str:
        return summarise(self, SETS_SHOWN).text()

    def _repr_html_(self) -> str:
        return summarise(self, SETS_SHOWN).html()
