"""The columns of a sparse matrix, at about one byte a value."""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._read.series import as_series


def narrow_columns(
    matrix: Any, exact: Collection[str]
) -> tuple[dict[str, pl.Series], dict[str, NDArray[Any]]]:
    """Every column, and the rising values of those that are held as ranks.

    Ranks have the same categories and bins as the values. Small counts need no ranks, and a column
    that is mostly filled is no larger dense than sparse.
    """
    matrix = matrix.tocsc(copy=True)
    matrix.sum_duplicates()
    columns, values_by_rank = {}, {}
    for position, (start, end) in enumerate(zip(matrix.indptr, matrix.indptr[1:], strict=False)):
        name, rows, stored = f"x{position}", matrix.indices[start:end], matrix.data[start:end]
        zero, gaps = 0, rows[np.isnan(stored)]
        if ((stored >= 0) & (stored < 256) & (stored == np.floor(stored))).all():
            stored = stored.astype(np.uint8)
        elif name not in exact and 2 * len(rows) <= matrix.shape[0]:
            values, ranks = np.unique(np.append(stored, stored.dtype.type(0)), return_inverse=True)
            values_by_rank[name] = values
            stored, zero = ranks[:-1].astype(np.min_scalar_type(len(values))), ranks[-1]
        dense = np.full(matrix.shape[0], zero, stored.dtype)
        dense[rows] = stored
        column = as_series(name, dense)
        columns[name] = column.scatter(gaps, None) if len(gaps) else column
    return columns, values_by_rank
