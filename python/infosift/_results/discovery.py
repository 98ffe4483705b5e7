"""What `discover` and `evaluate` return."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from infosift._base.words import counted, listed
from infosift._core.requests import Kind
from infosift._doubts import Doubt
from infosift._present.charts import score_bars
from infosift._present.json import json_text
from infosift._present.summary import Summary
from infosift._present.words import edge_texts, more_lines
from infosift._results import dependency
from infosift._results.dependency import CHANCE_EVIDENCE, Dependency, may_be_chance, set_text
from infosift._results.result import LINES_SHOWN, Ranking, frame_of, public_fields

if TYPE_CHECKING:
    import altair as alt

_EDGES_SHOWN = 15


@dataclass(frozen=True)
class Stats:
    """The work done. Unlike the results, it varies with the threads."""

    scored: int
    pruned: int
    seconds: float


@dataclass(frozen=True, repr=False)
class Discovery(Ranking[Dependency]):
    """The best sets for a target, best first.

    Examples:
        >>> import infosift
        >>> found = infosift.discover("examples/penguins.csv", "species", k=3)
        >>> len(found), found.alpha, found.prior
        (3, 0.25, 'marginal')
    """

    dependencies: tuple[Dependency, ...]
    target: tuple[str, ...]
    score: str
    base: float | None
    alpha: float | None
    """As used; None for scores other than "smi"."""
    prior: str | None
    exact: bool
    """The list is proven to be the top k, among the bins on offer."""
    proven_size: int
    """Every set of up to this many columns is accounted for."""
    upper_bound: float = field(compare=False)
    """No unlisted set scores above this."""
    next_size_seconds: float | None
    """If the search stopped early: roughly what one core needs to prove one size more."""
    rows: int
    """The number of rows on which every set was scored."""
    kinds: Mapping[str, Kind] = field(hash=False)
    resolutions: Mapping[str, tuple[int, ...]] = field(hash=False)
    """For each binned column, the numbers of bins that were on offer."""
    target_edges: Mapping[str, tuple[Any, ...]] = field(hash=False)
    notes: tuple[str, ...]
    stats: Stats = field(compare=False)
    doubts: tuple[Doubt, ...]

    def to_polars(self) -> pl.DataFrame:
        """One row a set, with `columns`, `score`, `explained` and `evidence`."""
        return frame_of(self, Dependency, *dependency.FIELDS)

    def to_json(self) -> str:
        """An object with every field but `stats`, which differs from run to run."""
        sets = [public_fields(one, but=["origin", "doubts"]) for one in self]
        return json_text(public_fields(self, but=["stats"]) | {"dependencies": sets})

    def plot(self) -> "alt.Chart":
        """An Altair bar chart of the best 50 sets, grey where one may be chance."""
        bars = [
            (f"{rank}. {set_text(d)}", d.score, d.explained, d.evidence, may_be_chance(d))
            for rank, d in enumerate(self[:LINES_SHOWN], 1)
        ]
        return score_bars(bars, _headline(self), f"{self.score} ({_unit_text(self.base)})")

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        return [dependency.summary_of(_headline(self), self[:most], list(_notes(self, most)))]


def _headline(found: Discovery) -> str:
    about = f"{listed(found.target)} ({counted(found.rows, 'row')})"
    if all(map(may_be_chance, found)):
        return f"Nothing stands out from chance for {about}"
    return f"What determines {about}" + ("" if found.exact else ": the best found, not proven")


def _unit_text(base: float | None) -> str:
    return "nats" if base is None else "bits" if base == 2 else f"base-{base:g} units"


def _notes(found: Discovery, most: int) -> Iterator[str]:
    yield from more_lines(len(found) - most)
    if any(map(may_be_chance, found[:most])):
        yield f"? Evidence under {CHANCE_EVIDENCE:g}: the set may be chance."
    slow = {name for doubt in found.doubts if doubt.kind == "serial_rows" for name in doubt.columns}
    for first in found[:1]:
        idle = [name for name in first.columns if name in slow]
        if 0 < len(idle) < len(first.columns) and not may_be_chance(first):
            yield f"In the first set, {listed(idle)} may be chance: the rest may give its evidence."
    yield _proof(found)
    smoothing = "" if found.alpha is None else f", alpha {found.alpha:g}, {found.prior} prior"
    yield f"Score: {found.score} in {_unit_text(found.base)}{smoothing}."
    if any(one.edges for one in found[:most]):
        yield "[n] is a column's number of bins. Each bin holds its upper edge."
    best_edges = found[0].edges if found else {}
    for whose, edges in (("target", found.target_edges), ("first set", best_edges)):
        for name, values in edges.items():
            cuts = listed(edge_texts(values), most=_EDGES_SHOWN) or "no value"
            yield f"In the {whose}, {name} is cut at {cuts}."
    yield from found.notes


def _proof(found: Discovery) -> str:
    counts = sorted({count for offered in found.resolutions.values() for count in offered})
    choices = listed(list(map(str, counts)), "or") if len(counts) < 5 else f"up to {max(counts)}"
    binned = f", with numeric columns in {choices} bins" if counts else ""
    sets = f"sets of up to {counted(found.proven_size, 'column')}{binned}"
    if found.exact:
        return f"Exact: proven best among {sets}."
    proven = f"proven only among {sets}" if found.proven_size else "no size of set is covered"
    return f"Not exact: {proven}. No other set scores above {found.upper_bound:.4f}."
