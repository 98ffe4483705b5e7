"""NumPy's and pandas' times, which Polars alone would cut to a coarser unit or refuse."""

import datetime
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

# pandas' times are subclasses of Python's.
MOMENTS = (np.datetime64, datetime.datetime)
DURATIONS = (np.timedelta64, datetime.timedelta)
_ATTOSECONDS = {"ms": 10**15, "us": 10**12, "ns": 10**9, "ps": 10**6, "fs": 10**3, "as": 1}
_POLARS_UNITS = {"us": "us", "ns": "ns", "ps": "ns", "fs": "ns", "as": "ns"}


def from_array(values: NDArray[Any]) -> pl.Series:
    """Times that no unit of Polars can hold become whole numbers of their own unit."""
    dtype = values.dtype.newbyteorder("=")
    if dtype != "M8[D]":
        # Polars would take a multiple, such as "10ms", for the plain unit.
        unit = _POLARS_UNITS.get(np.datetime_data(dtype)[0], "ms")
        dtype = np.dtype(f"{dtype.kind}8[{unit}]")
    times = np.ascontiguousarray(values, dtype)
    if dtype == values.dtype or np.array_equal(times.astype(values.dtype), values, equal_nan=True):
        return pl.Series(times)
    return pl.Series(np.ma.array(values.astype(np.int64), mask=np.isnat(values)).tolist())


def from_list(values: Sequence[Any]) -> pl.Series:
    """Moments or durations, and None, in the coarsest unit that holds them all exactly."""
    present = [value for value in values if value is not None]
    if all(getattr(value, "dtype", None) == "M8[D]" for value in present):
        return from_array(np.array(values, "M8[D]"))
    exact = [None if value is None else attoseconds(value) for value in values]
    step = math.gcd(*filter(None, exact))
    unit = next(unit for unit, size in _ATTOSECONDS.items() if step % size == 0)
    counts = [None if count is None else count // _ATTOSECONDS[unit] for count in exact]
    if any(abs(count or 0) >= 2**63 for count in counts):
        return pl.Series(counts, dtype=pl.Int128)
    return from_array(
        np.array(counts, f"{'M' if isinstance(present[0], MOMENTS) else 'm'}8[{unit}]")
    )


def attoseconds(time: Any) -> int:
    """A duration, or a moment's distance from 1970, as a number that cannot overflow."""
    time = getattr(time, "asm8", time)
    if isinstance(time, datetime.datetime):
        time -= datetime.datetime(1970, 1, 1, tzinfo=time.tzinfo and datetime.UTC)
    if isinstance(time, datetime.timedelta):
        return time // datetime.timedelta(microseconds=1) * _ATTOSECONDS["us"]
    unit, multiple = np.datetime_data(time.dtype)
    if unit in _ATTOSECONDS or unit == "generic":
        return int(time.astype(np.int64)) * multiple * _ATTOSECONDS.get(unit, _ATTOSECONDS["ms"])
    return int(time.astype(f"{time.dtype.kind}8[s]").astype(np.int64)) * 10**18
