"""`prepare`: the one way from the user's table and options to the table that the core takes."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import Any

import numpy as np
import polars as pl

from infosift._base.names import Names
from infosift._base.options import switch
from infosift._core.requests import RawColumn, RawTable
from infosift._encode.coder import Bins, Coder
from infosift._encode.column import Column, as_column
from infosift._encode.labels import in_shared_units, with_shared_labels
from infosift._encode.nulls import Nulls, usable_rows
from infosift._prepare.roles import Roles
from infosift._prepare.streaming import condensed
from infosift._read import Data, open_table


@dataclass(frozen=True)
class Prepared:
    """The columns in use, over the rows that count."""

    # Those of the whole table.
    names: tuple[str, ...]
    roles: Roles
    columns: Mapping[str, Column]
    # Its columns are the targets and then the candidates.
    table: RawTable


def prepare(
    data: Data,
    target: Names | EllipsisType = ...,
    *,
    columns: Names = None,
    exclude: Names = (),
    given: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    bins: Bins = "auto",
    nulls: Nulls = "category",
    weights: str | None = None,
    counts: str | None = None,
    groups: str | None = None,
    series: bool | None = None,
    comparable: bool = False,
    spelled: Container[str] = (),
    pinned: Mapping[str, Sequence[Any] | None] | None = None,
    streams: bool = False,
) -> Prepared:
    """The options are those of the public functions, and a job without a target gives none.

    If `comparable`, equal labels and moments have equal values in all columns. The `spelled`
    columns take their texts along. `pinned` has the edges of some columns' bins, or None for
    labels. If `streams`, a lazy table too large to load may be replaced by its distinct coded rows.
    """
    table = open_table(data)
    names = table.names
    roles = Roles.of(names, target, columns, exclude, given, weights, counts, groups)
    coder = Coder.of(names, bins, categorical, numeric).pinning(pinned or {})
    if streams and not series:
        table, roles, coder = condensed(table, roles, coder, nulls)
    series = None if series is None else switch("series", series)
    sources = table.load(roles.in_use)
    used = list(map(as_column, in_shared_units(sources) if comparable else sources))
    used = usable_rows(_without_zeros(used, roles), nulls, roles.targets)
    by_name = {column.name: column for column in (with_shared_labels(used) if comparable else used)}
    kept = roles.named | coder.categorical

    def raw(name: str) -> RawColumn:
        column = coder.raw(by_name[name], is_kept=name in kept)
        return _with_texts(column, by_name[name]) if name in spelled else column

    def amounts_of(name: str | None) -> RawColumn | None:
        return None if name is None else Coder().raw(by_name[name])

    raw_table = RawTable(
        columns=list(map(raw, [*roles.targets, *roles.candidates])),
        counts=amounts_of(roles.counts),
        weights=amounts_of(roles.weights),
        groups=None if roles.groups is None else raw(roles.groups),
        series=series,
    )
    return Prepared(names, roles, by_name, raw_table)


def _with_texts(raw: RawColumn, column: Column) -> RawColumn:
    if column.holds_ranks:
        # They are no amounts.
        return raw._replace(kind="categorical")
    is_text = column.source.dtype == pl.String
    return raw._replace(texts=list(column.labels_by_value().values())) if is_text else raw


def _without_zeros(used: list[Column], roles: Roles) -> list[Column]:
    """A row of no weight or count is no row."""
    amounts = next((one for one in used if one.name in (roles.weights, roles.counts)), None)
    # The core words the errors of such a column, so a bad one goes on to it as it is.
    if amounts is None or amounts.missing is not None or not amounts.ordered:
        return used
    rows = np.flatnonzero(amounts.values)
    return [column.take(rows) for column in used] if 0 < len(rows) < len(amounts.values) else used
