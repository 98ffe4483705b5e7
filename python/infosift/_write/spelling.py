"""Spells a value that no cell of a text file holds as the column spells its other values."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import product
from typing import Any

import polars as pl

from infosift._encode.column import python_values
from infosift._encode.texts import as_text

_ORDERS = (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%d", "%b", "%Y"))
_CLOCKS = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", "T%H:%M:%SZ", "T%H:%M:%S.%f", " %H:%M:%S.%f")
_MOST_PLACES = 10


def spellings(values: pl.Series, examples: pl.Series, texts: Sequence[str]) -> list[str | None]:
    """Each value in the form that turns most of the `examples` into their `texts`."""
    plain = as_text(values).to_list()
    pairs = [
        pair for pair in zip(python_values(examples), texts, strict=True) if pair[0] is not None
    ]
    best, most = None, 0
    for form in _forms(values.dtype):
        if (count := sum(form(value) == text for value, text in pairs)) > most:
            best, most = form, count
    if best is None:
        return plain
    return [None if value is None else best(value) for value in python_values(values)]


def _forms(dtype: pl.DataType) -> Iterator[Callable[[Any], str]]:
    if dtype == pl.Boolean:
        yield from (str, lambda truth: str(truth).lower(), lambda truth: str(truth).upper())
    elif dtype.is_numeric():
        for marks, group, places in product((".,", ",."), ("", ","), range(_MOST_PLACES, -1, -1)):
            yield _number_form(marks, group, places)
    elif dtype in (pl.Date, pl.Datetime):
        for order, mark, clock in product(_ORDERS, "-/. ", _CLOCKS):
            yield _date_form(mark.join(order) + clock)


def _number_form(marks: str, group: str, places: int) -> Callable[[Any], str]:
    """With at least so many places, and more where the number needs them."""

    def spelled(number: Any) -> str:
        whole, _, fraction = format(number, group).partition(".")
        fraction = fraction.rstrip("0").ljust(places, "0") if "e" not in fraction else fraction
        return f"{whole}.{fraction}".removesuffix(".").translate(str.maketrans(".,", marks))

    return spelled


def _date_form(pattern: str) -> Callable[[Any], str]:
    return lambda day: day.strftime(pattern) if isinstance(day, date) else str(day)
