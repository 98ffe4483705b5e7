"""One set of columns with its score, and the table that lists such sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from infosift._core import native
from infosift._doubts import Doubt
from infosift._present.summary import Summary
from infosift._present.words import percent
from infosift._results.result import LINES_SHOWN, Result, frame_of

FIELDS = ("columns", "score", "explained", "evidence")
CHANCE_EVIDENCE = native.CHANCE_EVIDENCE


@dataclass(frozen=True)
class Origin:
    """How a set was scored, so that `evaluate` can do the same."""

    score: str
    alpha: float | None
    prior: str | None
    level: float
    base: float | None
    target: tuple[str, ...]
    target_edges: Mapping[str, tuple[Any, ...]]


@dataclass(frozen=True)
class Dependency(Result):
    """A set of columns, and how well it determines the target.

    Examples:
        >>> import infosift
        >>> best = infosift.discover("examples/penguins.csv", "species")[0]
        >>> best.edges
        {'bill_length_mm': (40.7, 46.7)}
    """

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
    origin: Origin | None = field(repr=False, compare=False)
    """How it was scored, so that `evaluate` and `explain` can do the same."""
    doubts: tuple[Doubt, ...] = field(repr=False, compare=False)
    """Those of the call that gave it."""

    def to_polars(self) -> pl.DataFrame:
        """One row, with `columns`, `score`, `explained` and `evidence`."""
        return frame_of([self], Dependency, *FIELDS)

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        return [summary_of("", [self])]


def summary_of(headline: str, shown: Sequence[Dependency], notes: Sequence[str] = ()) -> Summary:
    best = max((dependency.score for dependency in shown), default=0.0)
    decimals = 6 if 0 < best < 0.01 else 4
    rows = [
        (
            str(rank),
            set_text(dependency),
            f"{dependency.score:z.{decimals}f}",
            percent(dependency.explained),
            f"{dependency.evidence:z,.1f}" + ("?" if may_be_chance(dependency) else " "),
        )
        for rank, dependency in enumerate(shown, 1)
    ]
    bars = [dependency.score / best if best > 0 else 0.0 for dependency in shown]
    header = ("#", "columns", "score", "explained", "evidence ")
    return Summary(headline, header, rows, "><>>>", notes, bars)


def may_be_chance(dependency: Dependency) -> bool:
    return dependency.evidence < CHANCE_EVIDENCE


def set_text(dependency: Dependency) -> str:
    """The names, with the number of bins of each binned column."""
    edges = dependency.edges
    return ", ".join(
        f"{name} [{len(edges[name]) + 1}]" if name in edges else name for name in dependency.columns
    )
