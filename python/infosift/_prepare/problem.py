"""From the user's table and options to the rows and columns that the core works on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from infosift._core.requests import RawTable, Weights
from infosift._encode.coder import Coder
from infosift._encode.column import Column, as_column
from infosift._encode.nulls import Nulls, usable_rows
from infosift._errors import InputError
from infosift._prepare.roles import Roles
from infosift._read import Table

MAX_WEIGHT = 10**12


@dataclass(frozen=True)
class Problem:
    """The target, the candidates and the column of groups, over the rows that count."""

    roles: Roles
    columns: Mapping[str, Column]
    table: RawTable


def prepare(table: Table, roles: Roles, coder: Coder, nulls: Nulls) -> Problem:
    columns, weights = [as_column(series) for series in table.load(roles.in_use)], None
    if roles.weights is not None:
        counts = counts_of(columns[-1])
        if len(counts) and not counts.any():
            raise InputError(
                f"weights: column {roles.weights!r} is 0 in every row, so no rows are left"
            )
        if not counts.all():
            columns = [column.take(np.flatnonzero(counts)) for column in columns]
    columns = usable_rows(columns, nulls, roles.targets)
    if roles.weights is not None:
        weights = columns.pop().values.astype(np.uint64)
    raw = RawTable([coder.raw(column) for column in columns], weights)
    return Problem(roles, {column.name: column for column in columns}, raw)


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
