"""Dense integer codes for the values of a column."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from infosift._code.column import Column

CodeArray: TypeAlias = NDArray[np.uint8] | NDArray[np.uint32]


@dataclass(frozen=True)
class Codes:
    """Each of 0..levels occurs. Ordered values keep their order, and missing comes last."""

    array: CodeArray
    levels: int


def categories(column: Column) -> Codes:
    present, distinct = _ranks(column.present())
    if column.missing is None:
        return Codes(present.astype(_code_type(distinct), copy=False), distinct)
    array = np.full(len(column), distinct, _code_type(distinct + 1))
    array[~column.missing] = present
    return Codes(array, distinct + 1)


def _code_type(levels: int) -> type[Any]:
    return np.uint8 if levels < 256 else np.uint32


def _ranks(values: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """Each value's place among the distinct values, and how many of those there are."""
    if values.dtype.kind in "iu" and len(values) > 0:
        least = values.min()
        span = int(values.max()) - int(least) + 1
        if span <= len(values):
            # A table over the span spares the sort. Any wrap-around cancels in the difference.
            offsets = np.subtract(values, least, dtype=np.intp, casting="unsafe")
            occurs = np.zeros(span, np.bool_)
            occurs[offsets] = True
            distinct = int(np.count_nonzero(occurs))
            return (occurs.cumsum() - 1).astype(_code_type(distinct))[offsets], distinct
    levels, inverse = np.unique(values, return_inverse=True)
    return inverse, len(levels)
