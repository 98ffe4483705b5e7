"""Dense integer codes for the values of a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from infosift._core import native
from infosift._core.requests import CodeArray
from infosift._encode.column import Column, Mask


@dataclass(frozen=True)
class Codes:
    """Each of 0..levels occurs. Ordered values keep their order, and missing comes last."""

    array: CodeArray
    levels: int


def categories(column: Column) -> Codes:
    return with_missing(dense(column.present()), column.missing)


def dense(values: NDArray[Any]) -> Codes:
    """Codes for values of which none is missing."""
    if np.can_cast(values.dtype, np.int64):
        wide = (
            values if values.dtype in (np.uint8, np.int32) else values.astype(np.int64, copy=False)
        )
        if small := native.small_integer_codes(np.ascontiguousarray(wide)):
            return Codes(*small)
        if len(wide) and int(wide.max()) - int(wide.min()) < len(wide):
            return _by_look_up(wide.astype(np.int64, copy=False) - wide.min())
    distinct = np.unique(values)
    if len(distinct) < 256:
        return Codes(below(values, distinct), len(distinct))
    return Codes(np.unique(values, return_inverse=True)[1].astype(np.uint32), len(distinct))


def _by_look_up(offsets: NDArray[np.int64]) -> Codes:
    """A table over the span of the values spares the sort."""
    occurs = np.bincount(offsets) > 0
    levels = int(np.count_nonzero(occurs))
    width: type[Any] = np.uint8 if levels < 256 else np.uint32
    return Codes((occurs.cumsum() - 1).astype(width)[offsets], levels)


def below(values: NDArray[Any], edges: NDArray[Any]) -> CodeArray:
    """For each value, how many of the rising edges lie below it."""
    if len(edges) >= 256:
        return np.searchsorted(edges, values).astype(np.uint32)
    if values.dtype.kind != "f" and np.abs(edges.astype(np.float64)).max(initial=0) >= 2**53:
        return np.searchsorted(edges, values).astype(np.uint8)
    return native.bin_codes(np.ascontiguousarray(values, np.float64), edges.astype(np.float64))


def with_missing(present: Codes, missing: Mask | None) -> Codes:
    """Spreads the codes of the values that are there over all rows, with a last code between."""
    if missing is None:
        return present
    width: type[Any] = np.uint8 if present.levels < 255 else np.uint32
    array = np.full(len(missing), present.levels, width)
    array[~missing] = present.array
    return Codes(array, present.levels + 1)


def joint(parts: Sequence[Codes]) -> Codes:
    """One code for each combination that occurs."""
    codes = parts[0]
    for part in parts[1:]:
        codes = dense(codes.array.astype(np.int64) * part.levels + part.array)
    return codes


def same_but_for_labels(one: Codes, other: Codes) -> bool:
    if one.levels != other.levels:
        return False
    translation = np.empty(one.levels, other.array.dtype)
    translation[one.array] = other.array
    return bool((translation[one.array] == other.array).all())
