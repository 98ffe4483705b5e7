"""The user's choices of kinds and bins, checked and put on each column for the core."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias

from infosift._base.names import Names, resolve
from infosift._base.options import whole_number
from infosift._core.requests import RawColumn
from infosift._encode.bins import physical_edges
from infosift._encode.column import Column
from infosift._encode.kinds import KindRule
from infosift._exceptions import InputError

Bins: TypeAlias = Literal["auto"] | int | Mapping[str, int | Iterable[Any]] | None

MAX_BINS = 1_000_000


@dataclass(frozen=True)
class Coder:
    kinds: KindRule = field(default_factory=KindRule)
    bins: Literal["auto"] | int | None = "auto"
    bins_by_name: Mapping[str, int | list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, known: Sequence[str], bins: Bins, categorical: Names, numeric: Names) -> Self:
        kinds = KindRule.of(known, categorical, numeric)
        if bins is None or (isinstance(bins, str) and bins == "auto"):
            return cls(kinds, bins)
        if isinstance(bins, Integral):
            return cls(kinds, whole_number("bins", bins, least=2, most=MAX_BINS))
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

    def pinning(self, edges: Mapping[str, Sequence[Any] | None]) -> Self:
        """Cuts each of these columns at its edges, or with None takes it as categories."""
        cuts = {name: [*some] for name, some in edges.items() if some is not None}
        own, binned = frozenset(edges), frozenset(cuts)
        kinds = KindRule(
            (self.kinds.categorical - own) | (own - binned), (self.kinds.numeric - own) | binned
        )
        by_name = {name: bins for name, bins in self.bins_by_name.items() if name not in own}
        return replace(self, kinds=kinds, bins_by_name=by_name | cuts)

    def raw(self, column: Column, *, is_kept: bool = False) -> RawColumn:
        kind = self.kinds.kind(column)
        bins: Literal["auto"] | int | list[Any] | None = self.bins_by_name.get(
            column.name, self.bins
        )
        if isinstance(bins, list):
            bins = physical_edges(column, bins)
        is_whole = column.values.dtype.kind != "f"
        are_times = is_whole and (column.holds_ranks or column.source.dtype.is_temporal())
        return RawColumn(column.name, column.values, column.missing, kind, bins, are_times, is_kept)


def _count_or_edges(name: str, bins: int | Iterable[Any]) -> int | list[Any]:
    if isinstance(bins, Iterable) and not isinstance(bins, str):
        return list(bins)
    return whole_number(f"bins for column {name!r}", bins, least=2, most=MAX_BINS)
