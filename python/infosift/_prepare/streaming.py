"""Shrinks a lazy table too large to load into its distinct coded rows, with their counts."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import polars as pl

from infosift._core.requests import RawColumn
from infosift._encode.coder import Coder
from infosift._encode.column import as_column
from infosift._encode.nulls import Nulls
from infosift._prepare.codes import encode
from infosift._prepare.roles import Roles
from infosift._read import Table
from infosift._read.engine import with_engine

# Up to here a table is simply loaded: some 2 GB at eight bytes a value.
MOST_VALUES_LOADED = 250_000_000
# Rows are tallied this many at a time, which bounds the memory that grouping takes.
_BATCH_ROWS = 1_000_000
_COUNT = "count"


def condensed(table: Table, roles: Roles, coder: Coder, nulls: Nulls) -> tuple[Table, Roles, Coder]:
    """An equivalent search on a table that fits in memory; the same one if it already does."""
    if not isinstance(table.frame, pl.LazyFrame) or (roles.groups, roles.weights) != (None, None):
        return table, roles, coder
    names = [*roles.targets, *roles.candidates]
    if with_engine(_row_count, table.frame) * len(names) <= MOST_VALUES_LOADED:
        return table, roles, coder
    frame, dictionaries = with_engine(_distinct_rows, table, roles, coder, nulls)
    counts = "#" * (1 + max(map(len, names)))
    frame.columns = [*names, counts]
    binned = {name for name, entry in dictionaries.items() if entry.binned}
    identifiers = frozenset(name for name, entry in dictionaries.items() if entry.id_like)
    return (
        Table(frame, (*names, counts)),
        replace(roles, counts=counts, identifiers=identifiers),
        replace(coder, numeric=coder.numeric | binned),
    )


def _row_count(frame: pl.LazyFrame) -> int:
    return int(frame.select(pl.len()).collect(engine="streaming").item())


@dataclass(frozen=True)
class _Dictionary:
    """The values of a column, rising; of a binned one, the largest in each of its finest bins.

    From those, the same bins follow again. Missing values take the code after the last.
    """

    values: pl.Series
    binned: bool
    id_like: bool = False
    varies: bool = False
    # An identifier that is left out takes the first code in every row, so that rows condense.
    is_blank: bool = False

    def encode(self) -> pl.Expr:
        count, column, dtype = len(self.values), pl.col(self.values.name), self.values.dtype
        if count == 0 or self.is_blank:
            return column.is_not_null().cast(pl.UInt64) * 0
        place = _sortable(pl.lit(self.values), dtype).search_sorted(_sortable(column, dtype))
        return pl.when(_is_present(column, dtype)).then(place).otherwise(count).cast(pl.UInt64)

    def decode(self, codes: pl.Series) -> pl.Series:
        return self.values.extend_constant(None, 1).gather(codes)


def _distinct_rows(
    table: Table, roles: Roles, coder: Coder, nulls: Nulls
) -> tuple[pl.DataFrame, dict[str, _Dictionary]]:
    """The distinct rows with their counts last."""
    names = [*roles.targets, *roles.candidates]
    usable = _usable_rows(table, roles, nulls)
    dictionaries = [
        _dictionary(usable, str(at), name, coder, is_target=name in roles.targets)
        for at, name in enumerate(names)
    ]
    # The core's rule: an identifier stays if it was asked for, or if no other candidate varies.
    candidates = dictionaries[len(roles.targets) :]
    kept = {*roles.targets, *roles.named, *coder.categorical, *coder.numeric}
    any_other = any(entry.varies and not entry.id_like for entry in candidates)
    dictionaries = [
        replace(entry, is_blank=entry.id_like and any_other and name not in kept)
        for name, entry in zip(names, dictionaries, strict=True)
    ]
    # Grouping by a few packed integers is several times faster than by every column.
    keys: list[pl.Expr] = []
    places, used_bits = [], 64
    for dictionary in dictionaries:
        bits = max(len(dictionary.values).bit_length(), 1)
        if used_bits + bits > 63:
            keys, used_bits = [*keys, pl.lit(0, pl.UInt64)], 0
        keys[-1] += dictionary.encode() * pl.lit(2**used_bits, pl.UInt64)
        places.append((len(keys) - 1, used_bits, bits))
        used_bits += bits
    tallied = _tally(usable, [key.alias(str(at)) for at, key in enumerate(keys)])
    columns = [
        dictionary.decode(tallied[str(key)] // 2**shift % 2**bits)
        for dictionary, (key, shift, bits) in zip(dictionaries, places, strict=True)
    ]
    return pl.DataFrame([*columns, tallied[_COUNT]]), dict(zip(names, dictionaries, strict=True))


def _usable_rows(table: Table, roles: Roles, nulls: Nulls) -> pl.LazyFrame:
    """Its columns are numbered, as Polars takes some names for patterns."""
    names, frame = [*roles.targets, *roles.candidates], cast(pl.LazyFrame, table.frame)
    position = {name: pl.nth(at) for at, name in enumerate(table.names)}
    weight = pl.lit(1)
    if roles.counts is not None:
        weight = position[roles.counts]
        distinct = frame.select(weight.unique()).collect(engine="streaming")
        amounts = as_column(distinct.to_series())
        encode(RawColumn("", np.zeros(len(amounts))), amounts.values)
    columns = [position[name].alias(str(at)) for at, name in enumerate(names)]
    frame = frame.select(*columns, weight.cast(pl.UInt64).alias(_COUNT))
    dtypes = frame.collect_schema().dtypes()
    required = {"category": len(roles.targets), "drop": len(names)}.get(nulls, 0)
    present = (_is_present(pl.nth(at), dtypes[at]) for at in range(required))
    return frame.filter(pl.col(_COUNT) > 0, *present)


def _is_present(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    return column.is_not_nan() if dtype.is_float() else column.is_not_null()


def _sortable(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    return column.cast(pl.String) if dtype in (pl.Categorical, pl.Enum) else column


def _tally(frame: pl.LazyFrame, keys: list[pl.Expr]) -> pl.DataFrame:
    """The keys are computed batch by batch, as Polars would load whole columns to look them up."""

    def merged(parts: list[pl.DataFrame]) -> pl.DataFrame:
        # With millions of groups a sort beats hashing, and the search then reads rows in order.
        rows = pl.concat(parts).sort(pl.exclude(_COUNT))
        is_last = pl.any_horizontal(pl.exclude(_COUNT).ne_missing(pl.exclude(_COUNT).shift(-1)))
        totals = rows.with_columns(pl.col(_COUNT).cum_sum()).filter(is_last)
        return totals.with_columns(pl.col(_COUNT) - pl.col(_COUNT).shift(fill_value=0))

    parts = [frame.clear().collect().select(*keys, _COUNT)]
    for batch in frame.collect_batches(chunk_size=_BATCH_ROWS, maintain_order=False):
        parts.append(batch.select(*keys, _COUNT))
        if sum(map(len, parts[1:])) >= max(2 * len(parts[0]), _BATCH_ROWS):
            parts = [merged(parts)]
    return merged(parts)


def _dictionary(
    frame: pl.LazyFrame, number: str, name: str, coder: Coder, *, is_target: bool
) -> _Dictionary:
    value, dtype = pl.col(number), frame.collect_schema()[number]
    as_column(pl.Series(name, dtype=dtype))  # Refuses a nested column before any scan.
    tallied = frame.group_by(value).agg(pl.col(_COUNT).sum()).collect(engine="streaming")
    values, counts = tallied.sort(_sortable(value, dtype)).get_columns()
    column = as_column(values.alias(name))
    kept = column.present_rows()
    if len(kept) == 0:
        return _Dictionary(values.clear(), binned=False)
    coding = encode(coder.raw(column), counts.to_numpy(), is_target=is_target)
    if coding.edges is not None:
        bins = coding.array[kept]
        kept = kept[np.append(bins[1:] != bins[:-1], True)]
    return _Dictionary(
        values.gather(kept), coding.edges is not None, coding.id_like, coding.levels > 1
    )
