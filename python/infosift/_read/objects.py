"""Python's objects and NumPy's times, of which Polars alone would merge, cut or lose some."""

import datetime as dt
from collections.abc import Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from infosift._doubts import warn_of
from infosift._read.options import NEARLY_ALL

_PLAIN = (str, bytes, bool, int, float, Decimal, dt.datetime, dt.date, dt.time)
# pandas' times are subclasses of Python's.
_MOMENTS, _DURATIONS = np.datetime64 | dt.datetime, np.timedelta64 | dt.timedelta
_POLARS_UNITS = {"us": "us", "ns": "ns", "ps": "ns", "fs": "ns", "as": "ns"}
_POLARS_DIGITS = 38


def from_objects(name: str, values: Sequence[Any]) -> pl.Series:
    """Values that cannot be compared stay objects, which are refused if they are used."""
    if set(map(type, values)) - {type(None)} not in ({str}, {int}, {float}, {bool}):
        values = list(map(_plain, values))
    types = set(map(type, values)) - {type(None)}
    kinds = {next((p for p in _PLAIN if issubclass(t, p)), t) for t in types}
    if any(issubclass(kind, Collection | complex) for kind in kinds - {str, bytes}):
        return pl.Series(values, dtype=pl.Object)
    # Integers and times that no dtype holds are codes, like values of mixed types.
    with suppress(OverflowError, TypeError, UnicodeError, pl.exceptions.InvalidOperationError):
        is_plain = kinds <= {*_PLAIN} - {Decimal} and not any(hasattr(t, "asm8") for t in types)
        if is_plain and len(kinds) <= 1:
            return pl.Series(values)
        for code, family in (("M8", _MOMENTS), ("m8", _DURATIONS)):
            if all(issubclass(kind, family) for kind in kinds):
                return _from_list_of_times(values, code)
        if all(issubclass(kind, Real | Decimal) for kind in kinds):
            return _from_numbers(values, kinds)
    return _as_categories(name, values)


def _plain(value: Any) -> Any:
    """Python's own form of the value if that is exact, and None for any that is missing."""
    kind, is_time = type(value).__name__, isinstance(value, _MOMENTS | _DURATIONS)
    if isinstance(value, Decimal):  # Comparing a signalling NaN would raise.
        return None if value.is_nan() else value
    if kind == "NAType" or ((is_time or isinstance(value, float | np.floating)) and value != value):
        return None
    if kind == "timedelta64" and value.dtype == "m8":  # It has no unit, and arrays get this one.
        return value.astype("m8[ms]")
    if kind == "Period":
        return value.to_timestamp()
    if kind == "Timestamp" and value.tzinfo and not value.nanosecond:
        return value.to_pydatetime()
    return value.item() if isinstance(value, np.generic) and not is_time else value


def _from_numbers(values: Sequence[Any], kinds: set[type]) -> pl.Series:
    present = [value for value in values if value is not None]
    if kinds == {Decimal} and all(map(Decimal.is_finite, present)):
        exponents = {value.as_tuple().exponent for value in present}
        whole_digits = max(0, 1 + max(map(Decimal.adjusted, present)))
        if whole_digits + max(0, -min(exponents)) <= _POLARS_DIGITS:
            return pl.Series(values)
        if exponents == {0}:
            raise OverflowError
    convert = int if kinds <= {int, bool} else float
    wholes = {value for value in present if isinstance(value, int)}
    if len(set(map(convert, wholes))) < len(wholes):
        raise OverflowError
    return pl.Series([None if value is None else convert(value) for value in values])


def _as_categories(name: str, values: Sequence[Any]) -> pl.Series:
    """Equal values share their shortest spelling. Text that looks like another value is quoted."""
    spelled = [(_identity(v), str(v).encode(errors="backslashreplace").decode()) for v in values]
    labels = dict(sorted(set(spelled), key=lambda pair: (len(pair[1]), pair[1]), reverse=True))
    labels.pop(None, None)
    others = {label for key, label in labels.items() if not isinstance(key, str)}
    for text in sorted(others & labels.keys()):
        while labels[text] in others or labels[text] in labels:
            labels[text] = repr(labels[text])
    words = [key for key, _ in spelled if isinstance(key, str)]
    if words and 1 - len(words) / sum(key is not None for key, _ in spelled) >= NEARLY_ALL:
        warn_of("stray_text", column=name, text=min(words))
    return pl.Series([labels.get(key) for key, _ in spelled], dtype=pl.String)


def _identity(value: Any) -> object:
    is_plain = isinstance(value, str | Real | Decimal | None) and not isinstance(value, _DURATIONS)
    return value if is_plain else (str(value),)


def from_times(values: Any) -> pl.Series:
    """Times that no unit of Polars can hold become whole numbers of their own unit."""
    # Polars would take a multiple, such as "10ms", for the plain unit.
    unit = _POLARS_UNITS.get(np.datetime_data(values.dtype)[0], "ms")
    unit = "D" if values.dtype.newbyteorder("=") == "M8[D]" else unit
    times = np.ascontiguousarray(values, f"{values.dtype.kind}8[{unit}]")
    if times is values or np.array_equal(times.astype(values.dtype), values, equal_nan=True):
        return pl.Series(times)
    return pl.Series(np.ma.array(values.astype(np.int64), mask=np.isnat(values)).tolist())


def _from_list_of_times(values: Sequence[Any], code: str) -> pl.Series:
    """In the coarsest unit that holds them all exactly. NumPy overflows without a word."""
    utc = (v.astimezone(dt.UTC) if getattr(v, "tzinfo", None) else v for v in values)
    naive = (v.replace(tzinfo=None) if isinstance(v, dt.datetime) else v for v in utc)
    exact, us = [getattr(value, "asm8", value) for value in naive], f"{code}[us]"
    are_days = all(value is None or getattr(value, "dtype", None) == "M8[D]" for value in exact)
    for unit in ["D"] * are_days + ["ms", "us", "ns"]:
        pairs = zip(times := np.array(exact, f"{code}[{unit}]"), exact, strict=True)
        if all(t.astype(getattr(v, "dtype", us)).item() == np.array(v).item() for t, v in pairs):
            return from_times(times)
    raise OverflowError
