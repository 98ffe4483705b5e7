"""A column of Python objects, of which Polars alone would merge some, lose others, or panic."""

import datetime
from collections.abc import Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from infosift._errors import warn
from infosift._read import times
from infosift._read.options import NEARLY_ALL

_PLAIN = (str, bytes, bool, int, float, Decimal, datetime.datetime, datetime.date, datetime.time)
_NUMBERS, _TIMES = (Real, Decimal), (*times.MOMENTS, *times.DURATIONS)
_POLARS_DIGITS = 38


def from_objects(name: str, values: Sequence[Any]) -> pl.Series:
    """Values that cannot be compared stay objects, which are refused if they are used."""
    if _kinds(values) not in ({str}, {int}, {float}, {bool}):
        values = list(map(_plain, values))
    kinds = _kinds(values)
    if any(issubclass(kind, Collection | complex) for kind in kinds - {str, bytes}):
        return pl.Series(values, dtype=pl.Object)
    # Integers and times that no dtype holds are codes, like values of mixed types.
    with suppress(OverflowError, TypeError, UnicodeError, pl.exceptions.InvalidOperationError):
        if len(kinds) <= 1 and kinds <= {*_PLAIN} - {Decimal}:
            return pl.Series(values)
        if any(all(issubclass(k, of) for k in kinds) for of in (times.MOMENTS, times.DURATIONS)):
            return times.from_list(values)
        if all(issubclass(kind, _NUMBERS) for kind in kinds):
            return _from_numbers(values, kinds)
    return _as_categories(name, values)


def _kinds(values: Sequence[Any]) -> set[type]:
    types = set(map(type, values)) - {type(None)}
    return {
        k if hasattr(k, "asm8") else next((p for p in _PLAIN if issubclass(k, p)), k) for k in types
    }


def _plain(value: Any) -> Any:
    """Python's own form of the value if that is exact, and None for any that is missing."""
    if isinstance(value, Decimal):  # Comparing a signalling NaN would raise.
        return None if value.is_nan() else value
    kind = type(value).__name__
    if kind == "NAType" or (isinstance(value, (float, np.floating, *_TIMES)) and value != value):
        return None
    if kind == "Period":
        return value.to_timestamp()
    if kind == "Timestamp" and value.tzinfo and not value.nanosecond:
        return value.to_pydatetime()
    return (
        value.item() if isinstance(value, np.generic) and not isinstance(value, _TIMES) else value
    )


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
    return pl.Series([None if value is None else convert(value) for value in values])


def _as_categories(name: str, values: Sequence[Any]) -> pl.Series:
    """Equal values share their shortest spelling. Text that looks like another value is quoted."""
    spelled = [(_identity(value), str(value)) for value in values]
    labels = dict(sorted(set(spelled), key=lambda pair: (len(pair[1]), pair[1]), reverse=True))
    labels.pop(None, None)
    taken, others = set(labels.values()), {v for k, v in labels.items() if not isinstance(k, str)}
    for text in sorted(others & labels.keys()):
        while labels[text] in taken:
            labels[text] = repr(labels[text])
        taken.add(labels[text])
    words = [key for key, _ in spelled if isinstance(key, str)]
    if words and len(words) <= (1 - NEARLY_ALL) * sum(key is not None for key, _ in spelled):
        warn(
            f"column {name!r} holds text, such as {min(words)!r}, among other values, so all are "
            "read as text; mend those values, or replace them with None"
        )
    valid = {key: text.encode(errors="backslashreplace").decode() for key, text in labels.items()}
    return pl.Series([valid.get(key) for key, _ in spelled], dtype=pl.String)


def _identity(value: Any) -> object:
    if isinstance(value, _TIMES):
        return isinstance(value, times.MOMENTS), times.attoseconds(value)
    return value if value is None or isinstance(value, (str, *_NUMBERS)) else (str(value),)
