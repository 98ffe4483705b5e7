"""Dense integer codes for the values of a column."""

from dataclasses import dataclass
from typing import TypeAlias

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
    distinct, inverse = np.unique(column.present(), return_inverse=True)
    levels = len(distinct) + (column.missing is not None)
    array = np.full(len(column), len(distinct), np.uint8 if levels < 256 else np.uint32)
    array[slice(None) if column.missing is None else ~column.missing] = inverse
    return Codes(array, levels)
