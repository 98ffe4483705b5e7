"""Digests that tell whether a column still holds the same values in the same order.

Pickles hold them, so the bytes that are hashed must never change. They depend on the values alone,
and not on the type: pandas holds whole numbers as floats if one is missing, and dates as moments.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._encode.column import Column, as_column, first_places
from infosift._encode.texts import is_text
from infosift._read.options import ALL_MARKS

_Part: TypeAlias = bytes | NDArray[Any]
_TICKS_A_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True)
class Fingerprint:
    digests: dict[str, str]
    # What lets a file be read as these columns were: see `KnownText`.
    known_text: dict[str, frozenset[str]]

    @classmethod
    def of(cls, columns: Iterable[pl.Series | Column]) -> Self:
        digests, known_text = {}, {}
        for column in (one if isinstance(one, Column) else as_column(one) for one in columns):
            digests[column.name], texts = _digest_and_texts(column)
            if is_text(column.source):
                known_text[column.name] = frozenset(ALL_MARKS.intersection(texts))
        return cls(digests, known_text)


def digest(series: pl.Series) -> str:
    return _digest_and_texts(as_column(series))[0]


def _digest_and_texts(column: Column) -> tuple[str, list[str]]:
    """The digest, and the distinct values of a column of text."""
    series, texts = column.source, list[str]()
    missing = np.zeros(len(column), bool) if column.missing is None else column.missing
    has_values = not missing.all()
    parts: list[_Part] = []
    if has_values and series.dtype.is_temporal():
        parts = _times(column)
    elif has_values and (is_text(series) or column.holds_ranks or series.dtype.is_decimal()):
        values, codes = _distinct(column)
        parts, texts = _spelled(values, codes), values if is_text(series) else []
    elif has_values:
        parts = _numbers(column.present())
    hasher = hashlib.sha256(b"%d" % len(column))
    for part in (np.packbits(missing), *parts):
        if isinstance(part, bytes):
            hasher.update(part)
        else:
            hasher.update(np.ascontiguousarray(part, part.dtype.newbyteorder("<")).data)
    return hasher.hexdigest(), texts


def _distinct(column: Column) -> tuple[list[Any], NDArray[np.int64]]:
    """The values in the order in which they first occur, and each cell's position among them."""
    codes = column.present()
    if codes.dtype.kind == "f" or codes.min() < 0 or codes.max() > len(column):
        codes = np.unique(codes, return_inverse=True)[1]
    first = first_places(codes)
    order = np.argsort(first)[: (first < len(codes)).sum()]
    positions = np.empty(len(first), np.int64)
    positions[order] = np.arange(len(order))
    rows = first[order] if column.missing is None else column.present_rows()[first[order]]
    # Text tends to be numbered so already.
    is_in_order = (order == np.arange(len(order))).all()
    places = codes.astype(np.int64) if is_in_order else positions.take(codes)
    return column.labels_at(rows), places


def _spelled(values: list[Any], codes: NDArray[np.int64]) -> list[_Part]:
    """Numbers count as such if that loses nothing, as pandas' categories are read as text."""
    if isinstance(values[0], bytes):
        return [b"binary", json.dumps([value.hex() for value in values]).encode(), codes]
    texts = list(map(_plain if isinstance(values[0], Decimal) else str, values))
    for kind, dtype in ((int, np.int64), (float, np.float64)):
        try:
            if all(text in (plain := str(kind(text)), plain.removesuffix(".0")) for text in texts):
                numbers = np.array(list(map(kind, texts)), dtype)
                if len(np.unique(numbers)) == len(numbers):
                    return _numbers(numbers[codes])
        except (ValueError, OverflowError):
            continue
    return [b"text", json.dumps(texts).encode(), codes]


def _plain(number: Decimal) -> str:
    text = f"{number:f}"
    text = text.rstrip("0").removesuffix(".") if "." in text else text
    return repr(float(text)) if "." in text and Decimal(repr(float(text))) == number else text


def _numbers(values: NDArray[Any]) -> list[_Part]:
    if values.dtype == np.float32:
        # By way of text, 0.1 stays 0.1.
        values = pl.Series(values).cast(pl.String).cast(pl.Float64).to_numpy()
    if values.dtype.kind == "f":
        if not ((np.abs(values) < 2**63).all() and (values == np.floor(values)).all()):
            return [b"float", values + 0.0]  # The sum turns -0.0 into 0.0.
    elif values.max() >= 2**63:
        return [b"unsigned", values]
    return [b"integer", values.astype(np.int64, copy=False)]


def _times(column: Column) -> list[_Part]:
    """Seconds and nanoseconds. A zone is left out, as it does not move the moment."""
    dtype, ticks = column.source.dtype, column.present().astype(np.int64)
    if dtype == pl.Date:
        return [b"moment", ticks * 86_400, np.zeros_like(ticks)]
    per_second = _TICKS_A_SECOND[getattr(dtype, "time_unit", "ns")]
    seconds, rest = np.divmod(ticks, per_second)
    return [b"moment" if dtype == pl.Datetime else b"span", seconds, rest * (10**9 // per_second)]
