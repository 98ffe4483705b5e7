"""Shrinks a lazy table too large to load into its distinct coded rows, with their counts."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from infosift._code.column import as_column
from infosift._code.nulls import Nulls
from infosift._read import Table
from infosift._read.engine import with_engine
from infosift._search.features import Coder
from infosift._search.load import counts_of
from infosift._search.roles import Roles

# Up to here a table is simply loaded: some 2 GB at eight bytes a value.
MOST_VALUES_LOADED = 250_000_000
# Rows are tallied this many at a time, which bounds the memory that grouping takes.
_BATCH_ROWS = 2_000_000
_COUNT = "count"


def condensed(table: Table, roles: Roles, coder: Coder, nulls: Nulls) -> tuple[Table, Roles, Coder]:
    """An equivalent search on a table that fits in memory; the same one if it already does."""
    if not isinstance(table.frame, pl.LazyFrame):
        return table, roles, coder
    names = [*roles.targets, *roles.candidates]
    if with_engine(_row_count, table.frame) * len(names) <= MOST_VALUES_LOADED:
        return table, roles, coder
    frame, binned = with_engine(_distinct_rows, table, roles, coder, nulls)
    weights = "#" * (1 + max(map(len, names)))
    frame.columns = [*names, weights]
    kinds = replace(coder.kinds, numeric=coder.kinds.numeric | binned)
    return (
        Table(frame, (*names, weights)),
        replace(roles, weights=weights),
        replace(coder, kinds=kinds),
    )


def _row_count(frame: pl.LazyFrame) -> int:
    return int(frame.select(pl.len()).collect(engine="streaming").item())


def _distinct_rows(
    table: Table, roles: Roles, coder: Coder, nulls: Nulls
) -> tuple[pl.DataFrame, set[str]]:
    """Each numeric value becomes a value of its finest bin, from which the same bins follow."""
    names = [*roles.targets, *roles.candidates]
    position = {name: at for at, name in enumerate(table.names)}
    # Columns go by number here, as Polars takes some names for patterns.
    columns = [pl.nth(position[name]).alias(str(at)) for at, name in enumerate(names)]
    weight = pl.lit(1, pl.UInt32) if roles.weights is None else pl.nth(position[roles.weights])
    frame = table.frame.lazy().select(*columns, weight.alias(_COUNT))
    schema = frame.collect_schema()
    required = {"category": len(roles.targets), "drop": len(names)}.get(nulls, 0)
    usable = frame.filter(True, *(_is_present(str(at), schema[str(at)]) for at in range(required)))

    stand_ins = {}
    for at, name in enumerate(names):
        if schema[str(at)].is_numeric() or schema[str(at)].is_temporal():
            tallied = _tally(usable.select(str(at), _COUNT), roles)
            stand_in = _bin_stand_in(tallied, name, coder, is_target=name in roles.targets)
            if stand_in is not None:
                stand_ins[name] = stand_in
    return _tally(usable.with_columns(stand_ins.values()), roles), set(stand_ins)


def _is_present(name: str, dtype: pl.DataType) -> pl.Expr:
    return pl.col(name).is_not_nan() if dtype.is_float() else pl.col(name).is_not_null()


def _tally(frame: pl.LazyFrame, roles: Roles) -> pl.DataFrame:
    def merged(parts: list[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(parts).group_by(pl.exclude(_COUNT)).agg(pl.col(_COUNT).sum())

    parts = [frame.clear().collect().cast({_COUNT: pl.UInt64})]
    for batch in frame.collect_batches(chunk_size=_BATCH_ROWS, maintain_order=False):
        if roles.weights is not None:
            counts_of(as_column(batch[_COUNT].alias(roles.weights)))
        parts.append(merged([batch.filter(pl.col(_COUNT) > 0).cast({_COUNT: pl.UInt64})]))
        if sum(map(len, parts[1:])) >= max(len(parts[0]), _BATCH_ROWS):
            parts = [merged(parts)]
    return merged(parts)


def _bin_stand_in(
    tallied: pl.DataFrame, name: str, coder: Coder, *, is_target: bool
) -> pl.Expr | None:
    """Maps a column to the largest value of each bin, unless it is not binned."""
    values, counts = tallied.get_columns()
    column = as_column(values.alias(name))
    if len(column.present()) == 0:
        return None
    coding = coder.code(column, counts.to_numpy(), is_target=is_target).codings[-1]
    if coding.edges is None:
        return None
    rows = np.flatnonzero(coding.codes.array <= len(coding.edges))
    largest: Any = values.gather(rows).to_frame("v").group_by(pl.Series(coding.codes.array[rows]))
    tops = pl.lit(largest.max()["v"].sort())
    value = pl.col(values.name)
    top = tops.gather(tops.search_sorted(value).clip(upper_bound=len(coding.edges)))
    return pl.when(_is_present(values.name, values.dtype)).then(top).alias(values.name)
