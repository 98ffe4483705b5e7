"""The cells of one column that are to change."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._doubts import warn_of
from infosift._encode.column import as_column
from infosift._encode.texts import as_text, is_text
from infosift._prepare.codes import categories


@dataclass(frozen=True)
class Changes:
    """A cell is best repaired with a copy of another, which has the caller's type and spelling.

    `sources` has a row of `column` that holds each new value. Past the column's end, it counts on
    into `novel`, the new values that no row holds.
    """

    column: pl.Series
    rows: NDArray[np.intp]
    sources: NDArray[np.intp]
    novel: pl.Series

    @classmethod
    def of(cls, column: pl.Series, rows: NDArray[np.intp], values: pl.Series) -> Self:
        values, fits = _converted(values, column.dtype)
        if unfit := int((~fits).sum()):
            warn_of("unfit_repairs", column=column.name, cells=unfit, dtype=column.dtype)
        values, rows, height = values[np.flatnonzero(fits)], rows[fits], len(column)
        coded = categories(as_column(column.clone().append(values)))
        first = np.full(coded.levels, len(coded.array))
        np.minimum.at(first, coded.array, np.arange(len(coded.array)))
        differs = coded.array[rows] != coded.array[height:]
        sources = first[coded.array[height:][differs]]
        is_novel = sources >= height
        novel, positions = np.unique(sources[is_novel] - height, return_inverse=True)
        sources[is_novel] = height + positions
        return cls(column, rows[differs], sources, values[novel])

    def positions(self) -> NDArray[np.intp]:
        """For each row, where its value is in the column followed by the novel values."""
        positions = np.arange(len(self.column))
        positions[self.rows] = self.sources
        return positions

    def repaired(self) -> pl.Series:
        return self.column.clone().append(self.novel)[self.positions()]


def _converted(values: pl.Series, dtype: pl.DataType) -> tuple[pl.Series, NDArray[np.bool_]]:
    """The values in the type, and which of them it holds without loss."""
    if values.dtype == dtype:
        return values, np.ones(len(values), bool)
    values = as_text(values) if is_text(values) else values.alias("")
    if dtype == pl.Null or (dtype == pl.Boolean and values.dtype == pl.String):
        truths = {"true": True, "false": False} if dtype == pl.Boolean else {}
        new = pl.Series([truths.get(value) for value in values], dtype=dtype)
    else:
        is_label = is_text(pl.Series(dtype=dtype))
        new = (as_text(values) if is_label else values).cast(dtype, strict=False)
    back = new if is_text(new) else new.cast(values.dtype, strict=False)
    pairs = zip(as_text(values), as_text(back), strict=True)
    return new, np.array([wanted == held for wanted, held in pairs], bool)
