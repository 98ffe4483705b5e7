"""The one policy on missing values."""

from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from infosift._base.options import one_of
from infosift._encode.column import Column
from infosift._exceptions import InputError, TooFewRowsError

Nulls: TypeAlias = Literal["category", "drop", "raise"]

NULL_POLICIES: tuple[str, ...] = get_args(Nulls)


def with_rows_kept(nulls: Nulls) -> Nulls:
    """The policy for `prepare`, where the core drops rows test by test and so needs them all."""
    return "category" if nulls == "drop" else nulls


def usable_rows(
    columns: Sequence[Column], nulls: Nulls, required: Collection[str] = ()
) -> list[Column]:
    """The columns cut to the rows that count. Rows that lack a `required` value never do."""
    one_of("nulls", nulls, NULL_POLICIES)
    if columns and len(columns[0]) == 0:
        raise TooFewRowsError("the table has no rows")
    gaps = {column.name: column.missing for column in columns if column.missing is not None}
    if gaps and nulls == "raise":
        name, missing = next(iter(gaps.items()))
        raise InputError(
            f"column {name!r} has {int(missing.sum()):,} missing values; "
            "fill them, or choose nulls='category' or nulls='drop'"
        )
    gaps = {name: gap for name, gap in gaps.items() if nulls == "drop" or name in required}
    if not gaps:
        return list(columns)
    rows = np.flatnonzero(~np.logical_or.reduce(list(gaps.values())))
    if len(rows) == 0:
        worst = max(gaps, key=lambda name: int(gaps[name].sum()))
        raise TooFewRowsError(
            f"no rows are left once those with missing values are dropped; column {worst!r} "
            "lacks the most, so fill it or leave it out"
        )
    return [column.take(rows) for column in columns]
