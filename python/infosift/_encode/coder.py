"""The user's choices of kinds and bins, checked and put on each column for the core."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias

from infosift._base.names import Names, resolve
from infosift._base.options import whole_number
from infosift._core import native
from infosift._core.requests import Kind, RawColumn
from infosift._encode.bins import physical_edges
from infosift._encode.column import Column
from infosift._exceptions import InputError
from infosift._read.series import OrderedCategories

Bins: TypeAlias = Literal["auto"] | int | Mapping[str, int | Iterable[Any]] | None

MAX_BINS = native.MAX_BINS


@dataclass(frozen=True)
class Coder:
    """The core guesses the kinds that neither the user nor a column's type decides."""

    categorical: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()
    bins: Literal["auto"] | int | None = "auto"
    bins_by_name: Mapping[str, int | list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, known: Sequence[str], bins: Bins, categorical: Names, numeric: Names) -> Self:
        labels = frozenset(resolve(categorical, known, "categorical"))
        amounts = frozenset(resolve(numeric, known, "numeric"))
        by_name = {}
        if isinstance(bins, Mapping):
            by_name = {n: _count_or_edges(n, bins[n]) for n in resolve(bins, known, "bins")}
            # Asking for a column's bins says that it is numeric.
            amounts, bins = amounts.union(by_name), "auto"
        elif isinstance(bins, Integral):
            bins = whole_number("bins", bins, least=2, most=MAX_BINS)
        elif not (bins is None or (isinstance(bins, str) and bins == "auto")):
            raise InputError(
                f"bins must be 'auto', a count, None, or a dict from column names to counts or "
                f"edges, not {bins!r}"
            )
        if both := labels & amounts:
            raise InputError(f"column {min(both)!r} is in both categorical and numeric; choose one")
        return cls(labels, amounts, bins, by_name)

    def pinning(self, edges: Mapping[str, Sequence[Any] | None]) -> Self:
        """Cuts each of these columns at its edges, or with None takes it as categories."""
        cuts = {name: [*some] for name, some in edges.items() if some is not None}
        by_name = {name: bins for name, bins in self.bins_by_name.items() if name not in edges}
        categorical = self.categorical.union(edges).difference(cuts)
        numeric = self.numeric.difference(edges).union(cuts)
        return replace(self, categorical=categorical, numeric=numeric, bins_by_name=by_name | cuts)

    def _kind(self, column: Column) -> Kind | None:
        is_ordinal = isinstance(column.source, OrderedCategories)
        if column.name in self.categorical:
            return "categorical"
        if column.name not in self.numeric:
            return "ordinal" if is_ordinal else None if column.ordered else "categorical"
        if not (column.ordered or is_ordinal):
            raise InputError(
                f"column {column.name!r} holds {column.source.dtype} values, so it cannot be "
                "numeric; cast it to numbers first"
            )
        return "numeric"

    def raw(self, column: Column, *, is_kept: bool = False) -> RawColumn:
        kind = self._kind(column)
        bins: Any = self.bins_by_name.get(column.name, self.bins)
        if isinstance(bins, list):
            bins = physical_edges(column, bins)
        is_whole = column.values.dtype.kind != "f"
        are_times = is_whole and (column.holds_ranks or column.source.dtype.is_temporal())
        return RawColumn(column.name, column.values, column.missing, kind, bins, are_times, is_kept)


def _count_or_edges(name: str, bins: int | Iterable[Any]) -> int | list[Any]:
    if isinstance(bins, Iterable) and not isinstance(bins, str):
        return list(bins)
    return whole_number(f"bins for column {name!r}", bins, least=2, most=MAX_BINS)
