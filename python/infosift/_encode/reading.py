"""Text that stands for numbers, truth values or dates, where the type is known beforehand."""

import polars as pl

from infosift._exceptions import InputError
from infosift._read.options import ALL_MARKS
from infosift._read.text.dates import parse_moments

_TRUTHS = {"true": "1", "false": "0"}
# "1,200" alone may be a thousand and more.
_DECIMAL_COMMA = r",(\d\d?|\d{4,})([eE].*)?$|^-?0,"


def read_as(name: str, text: pl.Series, kind: str) -> tuple[pl.Series, pl.Series]:
    """The values of a "number", "boolean" or "date", and which cells hold some other text.

    The decimal mark or the order of day and month is the one that reads the most cells.
    """
    text = text.str.strip_chars()
    text = text.set(text.is_in(list(ALL_MARKS)).fill_null(False), None)
    values = _moments(name, text) if kind == "date" else _numbers(text)
    if kind == "boolean":
        values = values.set(((values != 0) & (values != 1)).fill_null(False), None) == 1
    return values, values.is_null() & text.is_not_null()


def _numbers(text: pl.Series) -> pl.Series:
    readings = [text.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64)]
    if readings[1].count() < text.count():
        texts = [text.str.to_lowercase().replace(_TRUTHS)]
        if text.str.contains(_DECIMAL_COMMA).any():
            texts.append(text.str.replace(",", ".", literal=True))
        readings += [one.cast(pl.Float64, strict=False) for one in texts]
    return max(readings, key=pl.Series.count)


def _moments(name: str, text: pl.Series) -> pl.Series:
    if text.count() == 0:
        return text.cast(pl.Datetime("us"))
    first, second = (parse_moments(text.fill_null(""), day_first) for day_first in (True, False))
    if first.count() == second.count() and (first != second).any():
        raise InputError(
            f"column {name!r} holds dates as text, such as {text.filter(first != second)[0]!r}, "
            "that may have the day or the month first; convert it to dates"
        )
    return max(first, second, key=pl.Series.count)
