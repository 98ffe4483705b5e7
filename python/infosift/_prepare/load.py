"""Loads the rows that a search counts, with their weights."""

import numpy as np

from infosift._core.requests import Weights
from infosift._encode.column import Column, as_column
from infosift._encode.nulls import Nulls, usable_rows
from infosift._errors import InputError
from infosift._prepare.roles import Roles
from infosift._read import Table

MAX_WEIGHT = 10**12


def load_rows(table: Table, roles: Roles, nulls: Nulls) -> tuple[list[Column], Weights | None]:
    """The target columns, then the candidates."""
    targets, weights = roles.targets, roles.weights
    names = [*targets, *roles.candidates, *([] if weights is None else [weights])]
    columns = [as_column(series) for series in table.load(names)]
    if weights is None:
        return usable_rows(columns, nulls, targets), None
    counts = counts_of(columns[-1])
    if len(counts) and not counts.any():
        raise InputError(f"weights: column {weights!r} is 0 in every row, so no rows are left")
    if not counts.all():
        columns = [column.take(np.flatnonzero(counts)) for column in columns]
    *columns, weight_column = usable_rows(columns, nulls, targets)
    return columns, weight_column.values.astype(np.uint64)


def counts_of(column: Column) -> Weights:
    values = column.values
    if (
        not column.source.dtype.is_numeric()
        or column.holds_ranks
        or column.missing is not None
        or not ((values >= 0) & (values == np.floor(values))).all()
        or values.sum(dtype=np.float64) > MAX_WEIGHT
    ):
        raise InputError(
            f"weights: column {column.name!r} must count rows, so it needs whole numbers from 0, "
            f"none missing, that add up to at most {MAX_WEIGHT:,}"
        )
    return values.astype(np.uint64)
