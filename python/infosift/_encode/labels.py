"""Numbers the labels of all text columns together, so that the core can compare them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from infosift._encode.column import Column
from infosift._encode.texts import is_text
from infosift._read.series import OrderedCategories

_TIMES = (pl.Date, pl.Datetime, pl.Duration)


def with_shared_labels(columns: Sequence[Column]) -> list[Column]:
    """Equal labels get one value in every column, and values are in the order of their labels.

    Ordered categories keep their own order.
    """
    texts = (
        c for c in columns if is_text(c.source) and not isinstance(c.source, OrderedCategories)
    )
    own = {column.name: column.labels_by_value() for column in texts}
    everywhere = sorted({label for labels in own.values() for label in labels.values()})
    rank = {label: position for position, label in enumerate(everywhere)}

    def renumbered(column: Column) -> Column:
        labels = own[column.name]
        shared = np.zeros(int(column.values.max()) + 1, np.min_scalar_type(len(rank)))
        shared[list(labels)] = [rank[label] for label in labels.values()]
        return replace(column, values=shared[column.values])

    return [renumbered(column) if own.get(column.name) else column for column in columns]


def in_shared_units(loaded: Sequence[pl.Series]) -> list[pl.Series]:
    """Dates and times of several types in microseconds, so that equal moments are equal numbers."""
    if len({series.dtype for series in loaded if isinstance(series.dtype, _TIMES)}) < 2:
        return list(loaded)

    def converted(series: pl.Series) -> pl.Series:
        zone = getattr(series.dtype, "time_zone", None)
        unit = pl.Duration("us") if series.dtype == pl.Duration else pl.Datetime("us", zone)
        new = series.alias("").cast(unit, strict=False).alias(series.name)
        return new if new.n_unique() == series.n_unique() else series

    return [converted(series) if series.dtype in _TIMES else series for series in loaded]
