"""Codes each column of a search: as categories, or in bins at one or several resolutions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from infosift._base.names import Names, resolve
from infosift._base.options import whole_number
from infosift._core.requests import Weights
from infosift._encode.bins import Coding, at_edges, equal_frequency, resolutions, target_bins
from infosift._encode.categories import categories
from infosift._encode.column import Column
from infosift._encode.kinds import MAX_NUMERIC_CATEGORIES, Kind, KindRule
from infosift._errors import InputError

Bins: TypeAlias = Literal["auto"] | int | Mapping[str, int | Iterable[Any]] | None

MAX_BINS = 1_000_000
# Labels that are almost all different, or whole numbers that are and that leave few gaps.
_ID_DISTINCT_SHARE = 0.95
_ID_SPAN_PER_ROW = 2


@dataclass(frozen=True)
class Feature:
    """A column with its codings, the coarsest first."""

    column: Column
    kind: Kind
    codings: Sequence[Coding]
    id_like: bool

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def resolutions(self) -> tuple[int, ...]:
        """The number of bins of each coding; empty if the column is not binned."""
        return tuple(len(c.edges) + 1 for c in self.codings if c.edges is not None)

    @property
    def constant(self) -> bool:
        return self.codings[-1].codes.levels == 1


@dataclass(frozen=True)
class Coder:
    """The user's choices of kinds and bins."""

    kinds: KindRule
    bins: Literal["auto"] | int | None
    bins_by_name: Mapping[str, int | Sequence[Any]]

    @classmethod
    def of(cls, known: Sequence[str], bins: Bins, categorical: Names, numeric: Names) -> Self:
        kinds = KindRule.of(known, categorical, numeric)
        if bins is None or (isinstance(bins, str) and bins == "auto"):
            return cls(kinds, bins, {})
        if isinstance(bins, Integral):
            return cls(kinds, whole_number("bins", bins, least=2, most=MAX_BINS), {})
        if not isinstance(bins, Mapping):
            raise InputError(
                f"bins must be 'auto', a count, None, or a dict from column names to counts or "
                f"edges, not {bins!r}"
            )
        by_name = {name: _count_or_edges(name, bins[name]) for name in resolve(bins, known, "bins")}
        # Asking for a column's bins says that it is numeric.
        return cls(
            KindRule.of(known, kinds.categorical, kinds.numeric | {*by_name}), "auto", by_name
        )

    def code(self, column: Column, weights: Weights | None, *, is_target: bool = False) -> Feature:
        rows = len(column) if weights is None else int(weights.sum())
        kind = self.kinds.kind(column, rows)
        bins = self.bins_by_name.get(column.name, self.bins) if kind == "numeric" else None
        if bins is None:
            codings = [Coding(categories(column))]
            distinct = codings[0].codes.levels
            id_like = distinct > max(_ID_DISTINCT_SHARE * rows, MAX_NUMERIC_CATEGORIES)
            return Feature(column, kind, codings, id_like)
        if isinstance(bins, int):
            codings = equal_frequency(column, [bins], weights)
        elif bins != "auto":
            codings = [at_edges(column, bins)]
        else:
            counts = [target_bins(rows)] if is_target else resolutions(rows)
            codings = equal_frequency(column, counts, weights)
        return Feature(column, kind, codings, rows == len(column) and _numbers_rows(column))


def _count_or_edges(name: str, bins: int | Iterable[Any]) -> int | Sequence[Any]:
    if isinstance(bins, Iterable) and not isinstance(bins, str):
        return list(bins)
    return whole_number(f"bins for column {name!r}", bins, least=2, most=MAX_BINS)


def _numbers_rows(column: Column) -> bool:
    if not column.source.dtype.is_integer() or column.holds_ranks or column.missing is not None:
        return False
    rows, least = len(column), column.values.min()
    span = int(column.values.max()) - int(least) + 1
    if rows <= MAX_NUMERIC_CATEGORIES or not rows <= span <= _ID_SPAN_PER_ROW * rows:
        return False
    return len(np.unique_counts(column.values).values) == rows
