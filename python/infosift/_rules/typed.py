"""A table's columns in the few types that checks know, however it was saved."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._core.requests import RawColumn
from infosift._encode.column import as_column
from infosift._encode.texts import as_text, is_text
from infosift._exceptions import InputError
from infosift._read.engine import with_engine
from infosift._read.options import ALL_MARKS
from infosift._read.text.dates import parse_moments
from infosift._rules.checks import MICROSECONDS_A_DAY
from infosift._rules.json_values import as_stored

ANY = "any"
TYPES = ("number", "text", "boolean", "date", ANY)
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}
_MOST_DAYS = 2**63 // MICROSECONDS_A_DAY


class Typed(NamedTuple):
    """Dates are microseconds, and blank text is missing."""

    values: pl.Series
    # The rows whose values are not of the type. They are missing above.
    unreadable: NDArray[np.intp]


def type_of(series: pl.Series) -> str:
    dtype = series.dtype
    if series.null_count() == len(series):
        return ANY
    if dtype in (pl.Date, pl.Datetime):
        return "date"
    if is_text(series) or dtype == pl.Boolean:
        return "text" if is_text(series) else "boolean"
    return "number" if dtype.is_numeric() else ANY


def in_types(sources: Mapping[str, pl.Series], types: Mapping[str, str]) -> dict[str, Typed]:
    return with_engine(_all_typed, dict(sources), dict(types))


def raw_columns(
    typed: Mapping[str, Typed], types: Mapping[str, str], spelled: Collection[str]
) -> list[RawColumn]:
    """Of the text columns, only those that are `spelled` take their texts along."""
    raw = []
    for name, (values, _) in typed.items():
        column, kind = as_column(values), types[name]
        texts = column.labels_by_value().values() if kind == "text" and name in spelled else ()
        one = RawColumn(name, column.values, column.missing, are_times=kind == "date")
        raw.append(one._replace(kind=None if column.ordered else "categorical", texts=[*texts]))
    return raw


def _all_typed(sources: dict[str, pl.Series], types: dict[str, str]) -> dict[str, Typed]:
    return {name: _typed(name, one.alias(""), types[name]) for name, one in sources.items()}


def _typed(name: str, series: pl.Series, kind: str) -> Typed:
    none = np.zeros(0, np.intp)
    if kind == "number" and series.dtype == pl.Boolean:
        series = series.cast(pl.UInt8)
    if kind != "text" and type_of(series) == kind:
        return Typed(_plain(series), none)
    text = as_text(series)
    if series.dtype.is_float():
        text = text.str.strip_suffix(".0")
    if kind == "text":
        return Typed(text.set(text.str.strip_chars(" ") == "", None), none)
    text = text.str.strip_chars()
    text = text.set(text.is_in(list(ALL_MARKS)), None)
    values = _read(name, text, kind)
    return Typed(_plain(values), np.flatnonzero((values.is_null() & text.is_not_null()).to_numpy()))


def _plain(series: pl.Series) -> pl.Series:
    dtype = series.dtype
    if dtype == pl.Date:
        return series.cast(pl.Int64).clip(-_MOST_DAYS, _MOST_DAYS) * MICROSECONDS_A_DAY
    if dtype == pl.Datetime:
        return series.dt.epoch("us")
    if dtype.is_decimal() or dtype in (pl.Int128, pl.UInt128):
        is_whole = getattr(dtype, "scale", 0) == 0
        whole = series.cast(pl.Int64, strict=False)
        fits = is_whole and whole.null_count() == series.null_count()
        return whole if fits else series.cast(pl.Float64)
    return as_stored(series) if dtype.is_float() else series


def _read(name: str, text: pl.Series, kind: str) -> pl.Series:
    """With the decimal mark or the order of day and month that reads the most values."""
    if kind == "boolean":
        return text.str.to_lowercase().replace_strict(
            _TRUTHS, default=None, return_dtype=pl.Boolean
        )
    if kind == "number":
        pointed = text.str.replace(",", ".", literal=True)
        readings = [text.cast(pl.Int64, strict=False)]
        readings += [one.cast(pl.Float64, strict=False) for one in (text, pointed)]
        return max(readings, key=pl.Series.count)
    if text.count() == 0:
        return text.cast(pl.Int64)
    first, second = (parse_moments(text.fill_null(""), day_first) for day_first in (True, False))
    if first.count() == second.count() and (first != second).any():
        raise InputError(
            f"column {name!r} holds dates as text, such as {text.filter(first != second)[0]!r}, "
            "that may have the day or the month first; convert it to dates"
        )
    return max(first, second, key=pl.Series.count)
