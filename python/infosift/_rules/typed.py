"""A table's columns in the few types that checks know, however it was saved."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._encode.reading import read_as
from infosift._encode.texts import as_text, is_text
from infosift._read.engine import rechunked, with_engine
from infosift._read.options import ALL_MARKS
from infosift._rules.checks import MARKS, MICROSECONDS_A_DAY, Checks
from infosift._rules.json_values import as_stored

ANY = "any"
TYPES = ("number", "text", "boolean", "date", ANY)
_MOST_DAYS = 2**63 // MICROSECONDS_A_DAY
_ISO_DAY = r"^\d{4}-\d\d-\d\d($|[ T]\d\d:)"
# These rule out most columns at little cost.
_FIRST_ROWS = 100


class Typed(NamedTuple):
    """Dates are moments in microseconds, and blank text and marks such as "NA" are missing."""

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


def in_types(sources: Mapping[str, pl.Series], checks: Checks) -> dict[str, Typed]:
    return with_engine(_all_typed, rechunked(sources), checks)


def with_iso_dates(sources: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """Text that holds only dates such as 2020-01-31 becomes dates, as it does in a file."""
    return with_engine(_all_dated, rechunked(sources))


def holding_marks(texts: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """The columns in which a mark such as "NA" occurs."""
    return {name: texts[name] for name in with_engine(_names_with_marks, rechunked(texts))}


def _names_with_marks(texts: dict[str, pl.Series]) -> list[str]:
    return [name for name, text in texts.items() if as_text(text).is_in(MARKS).any()]


def _all_dated(sources: dict[str, pl.Series]) -> dict[str, pl.Series]:
    def dated(source: pl.Series) -> pl.Series:
        text = as_text(source)
        for part in (text.head(_FIRST_ROWS), text):
            if not (part.str.contains(_ISO_DAY) | part.is_in(list(ALL_MARKS))).all():
                return source
        dates, is_unreadable = read_as(source.name, text, "date")
        return source if is_unreadable.any() or not dates.count() else dates

    return {name: dated(one) if is_text(one) else one for name, one in sources.items()}


def _all_typed(sources: dict[str, pl.Series], checks: Checks) -> dict[str, Typed]:
    return {name: _typed(name, one.alias(""), checks) for name, one in sources.items()}


def _typed(name: str, series: pl.Series, checks: Checks) -> Typed:
    kind, none = checks.types[name], np.zeros(0, np.intp)
    if kind == "number" and series.dtype == pl.Boolean:
        series = series.cast(pl.UInt8)
    if kind != "text" and type_of(series) == kind:
        return Typed(_plain(series), none)
    # Ordered categories become plain text.
    text = pl.Series(as_text(series))
    if series.dtype.is_float():
        text = text.str.strip_suffix(".0")
    if kind == "text":
        is_gap = (text.is_in(checks.marks(name)) | text.str.contains("^ *$")).fill_null(False)
        return Typed(text.set(is_gap, None) if is_gap.any() else text, none)
    values, is_unreadable = read_as(name, text, kind)
    return Typed(_plain(values), np.flatnonzero(is_unreadable.to_numpy()))


def _plain(series: pl.Series) -> pl.Series:
    dtype = series.dtype
    if dtype == pl.Date:
        days = series.cast(pl.Int64).clip(-_MOST_DAYS, _MOST_DAYS)
        return (days * MICROSECONDS_A_DAY).cast(pl.Datetime("us"))
    if dtype == pl.Datetime:
        return series.dt.epoch("us").cast(pl.Datetime("us"))
    if dtype.is_decimal() or dtype in (pl.Int128, pl.UInt128):
        is_whole = getattr(dtype, "scale", 0) == 0
        whole = series.cast(pl.Int64, strict=False)
        fits = is_whole and whole.null_count() == series.null_count()
        return whole if fits else series.cast(pl.Float64)
    return as_stored(series) if dtype.is_float() else series
