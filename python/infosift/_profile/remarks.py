"""What a reader should know of single columns: that one is nearly constant, or has repeats."""

import numpy as np

from infosift._encode.codes import Codes
from infosift._encode.column import Column

# A column is nearly constant if one value fills this share of the rows that have any.
NEARLY_CONSTANT = 0.99


def is_nearly_constant(column: Column, codes: Codes) -> bool:
    counts = np.bincount(codes.array)[: codes.levels - (column.missing is not None)]
    return codes.levels > 1 and bool(counts.max() >= NEARLY_CONSTANT * counts.sum())


def repeated_rows(column: Column, codes: Codes) -> tuple[tuple[int, ...], ...]:
    """The caller's rows of each value that repeats, in order of their first."""
    is_repeated = np.bincount(codes.array)[codes.array] > 1
    rows = np.flatnonzero(is_repeated if column.missing is None else is_repeated & ~column.missing)
    numbers = rows if column.source_rows is None else column.source_rows[rows]
    groups: dict[int, list[int]] = {}
    for code, number in zip(codes.array[rows].tolist(), numbers.tolist(), strict=True):
        groups.setdefault(code, []).append(number)
    return tuple(map(tuple, groups.values()))
