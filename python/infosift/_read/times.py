"""NumPy's and pandas' times, which Polars alone would cut to a coarser unit or refuse."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_NUMPY_TYPES = (np.datetime64, np.timedelta64)
# pandas' times are subclasses of Python's.
TYPES = (*_NUMPY_TYPES, datetime.datetime, datetime.timedelta)
_POLARS_UNITS = {"us": "us", "ns": "ns", "ps": "ns", "fs": "ns", "as": "ns"}


def from_array(name: str, values: NDArray[Any]) -> pl.Series:
    """Times that no unit of Polars can hold become whole numbers of their own unit."""
    dtype = values.dtype.newbyteorder("=")
    if dtype != "M8[D]":
        # Polars would take a multiple, such as "10ms", for the plain unit.
        unit = _POLARS_UNITS.get(np.datetime_data(dtype)[0], "ms")
        dtype = np.dtype(f"{dtype.kind}8[{unit}]")
    times = np.ascontiguousarray(values, dtype)
    if dtype == values.dtype or np.array_equal(times.astype(values.dtype), values, equal_nan=True):
        return pl.Series(name, times)
    return pl.Series(name, np.ma.array(values.astype(np.int64), mask=np.isnat(values)).tolist())


def from_list(name: str, values: Sequence[Any]) -> pl.Series | None:
    """Times and None as a column, if they need NumPy's units.

    Nanoseconds beside a time too far off for that unit become whole numbers, which keep the order.
    """
    if not _is_of_one_numpy_type(values):
        if not any(map(_splits_a_microsecond, values)):
            return None
        values = list(map(_as_numpy, values))
    if _is_of_one_numpy_type(values) and (array := _as_array(values)) is not None:
        return from_array(name, array)
    counts = list(map(_nanoseconds, values))
    is_whole = counts.count(None) == sum(value is None for value in values)
    is_of_one_kind = len({type(v) is np.datetime64 for v in values if v is not None}) == 1
    if is_whole and is_of_one_kind and any(map(_splits_a_microsecond, values)):
        return pl.Series(name, counts, pl.Int128)
    return None


def as_plain(value: Any) -> Any:
    """A time in microseconds, which reach further than nanoseconds, unless that would change it."""
    if isinstance(value, _NUMPY_TYPES):
        plain = value.astype(f"{value.dtype.kind}8[us]")
        return plain.item() if np.isnat(value) or plain.astype(value.dtype) == value else value
    is_too_fine = isinstance(value, TYPES) and getattr(value, "unit", None) == "ns"
    return value.as_unit("us") if is_too_fine and not _splits_a_microsecond(value) else value


def _is_of_one_numpy_type(values: Sequence[Any]) -> bool:
    return set(map(type, values)) - {type(None)} in ({np.datetime64}, {np.timedelta64})


def _as_array(values: Sequence[Any]) -> NDArray[Any] | None:
    present = [value for value in values if value is not None]
    try:
        times = np.array(values, type(present[0]))
    except (OverflowError, TypeError):
        return None
    # NumPy silently wraps a time that is too large for the finer unit.
    converted = (value for value in present if value.dtype != times.dtype)
    fits = all(value.astype(times.dtype).astype(value.dtype) == value for value in converted)
    return times if fits else None


def _nanoseconds(value: Any) -> int | None:
    if type(value) is datetime.timedelta:
        return value // datetime.timedelta(microseconds=1) * 1000
    if isinstance(value, _NUMPY_TYPES):
        for unit, scale in (("us", 1000), ("ns", 1)):
            time = value.astype(f"{value.dtype.kind}8[{unit}]")
            if time.astype(value.dtype) == value:
                return int(time.astype(np.int64)) * scale
    return None


def _splits_a_microsecond(value: Any) -> bool:
    if isinstance(value, _NUMPY_TYPES):
        is_fine = _POLARS_UNITS.get(np.datetime_data(value.dtype)[0]) == "ns"
        return is_fine and bool(value > value.astype(f"{value.dtype.kind}8[us]"))
    is_time = isinstance(value, TYPES)
    return is_time and getattr(value, "nanosecond", getattr(value, "nanoseconds", 0)) > 0


def _as_numpy(value: Any) -> Any:
    if type(value) is datetime.datetime:
        return np.datetime64(value.replace(tzinfo=None)) - np.timedelta64(value.utcoffset() or 0)
    # NumPy silently wraps a longer duration, which no array of nanoseconds could hold anyway.
    if type(value) is datetime.timedelta and np.timedelta64(value).item() == value:
        return np.timedelta64(value)
    return getattr(value, "asm8", value)
