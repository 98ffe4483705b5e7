"""Between a column's own values and the numbers by which a fitted model knows them."""

import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from infosift._encode.column import Column, as_column
from infosift._encode.reading import read_as
from infosift._encode.texts import as_text, is_text
from infosift._exceptions import InputError
from infosift._read.engine import POLARS_FAILURES, with_engine
from infosift._read.options import ALL_MARKS, RARER_MARKS, USUAL_MARKS

_MOMENTS = (pl.Date, pl.Datetime)
_UNSEEN = -1.0


@dataclass(frozen=True, eq=False)
class Recoder:
    # It has the column's name and type, and no rows.
    sample: pl.Series
    # What each number stands for, where the column has text or values that NumPy cannot hold.
    labels: Mapping[int, Any] | None

    @classmethod
    def of(cls, column: Column) -> Self:
        has_labels = is_text(column.source) or column.holds_ranks
        return cls(column.source.clear(), column.labels_by_value() if has_labels else None)

    def values(self, numbers: Sequence[float], origin: int) -> pl.Series:
        """The user's own values for some of the core's, which are counted from `origin`."""
        name, dtype = self.sample.name, self.sample.dtype
        if self.labels is not None:
            labels = [self.labels[int(number)] for number in numbers]
            return pl.Series(name, labels, pl.String if is_text(self.sample) else dtype)
        if dtype.is_float() or dtype.is_decimal():
            floats = np.array(numbers, np.float64)
            floats[np.abs(floats) == np.finfo(np.float64).max] *= np.inf
            return pl.Series(name, floats, dtype if dtype.is_float() else pl.Float64)
        whole = pl.Series([int(number) + origin for number in numbers], dtype=pl.Int128)
        # Far from the origin, a float may have rounded a value past the end of its type.
        physical = pl.UInt8 if dtype == pl.Boolean else self.sample.alias("").to_physical().dtype
        return whole.cast(physical, strict=False).cast(dtype).alias(name)

    def recoded(self, new: pl.Series, *, is_ordered: bool) -> pl.Series:
        """A new column in the numbers of the fitted one, whichever type holds its values."""
        name, fitted = self.sample.name, self.sample.dtype
        column = as_column(new)
        if column.missing is not None and column.missing.all():
            return pl.Series(np.full(len(new), np.nan))
        if self.labels is not None:
            return pl.Series(self._numbers_of_labels(column, is_ordered))
        try:
            return self._converted(new.alias(""))
        except (*POLARS_FAILURES, TypeError):
            raise InputError(
                f"column {name!r} held {fitted} values when the model was fitted, and its "
                f"{new.dtype} values cannot be read as such; cast it"
            ) from None

    def _converted(self, new: pl.Series) -> pl.Series:
        fitted = self.sample.dtype
        if is_text(new):
            new = with_engine(_from_text, self.sample.name, as_text(new).rechunk(), fitted)
        if new.dtype == fitted:
            return new
        if fitted in _MOMENTS and new.dtype in _MOMENTS:
            new = new.cast(pl.Datetime("us")) if new.dtype == pl.Date else new
            zone = getattr(fitted, "time_zone", None)
            if (zone is None) != (getattr(new.dtype, "time_zone", None) is None):
                new = new.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
            return new.cast(fitted)
        if fitted.is_temporal() or new.dtype.is_temporal() or new.dtype == pl.Binary:
            if fitted.base_type() != new.dtype.base_type():
                raise TypeError
            return new.cast(fitted)
        return new.cast(pl.Float64) if as_column(new).holds_ranks else new

    def _numbers_of_labels(self, new: Column, is_ordered: bool) -> Any:
        numbers, labels = list(self.labels or {}), list((self.labels or {}).values())
        if is_ordered and self.sample.dtype.is_numeric() and new.source.dtype.is_numeric():
            # Floats would merge these values, which is why they are held as ranks.
            rows, ranks = new.present_rows(), np.full(len(new), np.nan)
            places = (bisect_left(labels, value) for value in new.source[rows])
            ranks[rows] = [numbers[min(place, len(labels) - 1)] for place in places]
            return ranks
        known = dict.fromkeys(map(_key, USUAL_MARKS | RARER_MARKS), np.nan)
        known |= {_key(label): number for number, label in zip(numbers, labels, strict=True)}
        exact = dict(zip(map(str, labels), numbers, strict=True))
        # A new label has no place in an order, so it counts as missing there.
        unseen = np.nan if is_ordered else _UNSEEN
        present = new.present_rows()
        _, firsts, codes = np.unique(new.present(), return_index=True, return_inverse=True)
        texts = as_text(new.source[present[firsts]])
        of_codes = [exact.get(text, known.get(_key(text), unseen)) for text in texts]
        found = np.full(len(new), np.nan)
        found[present] = np.array(of_codes, np.float64)[codes]
        return found


def _from_text(name: str, text: pl.Series, fitted: pl.DataType) -> pl.Series:
    is_moment = fitted in (*_MOMENTS, pl.Time)
    values, is_unreadable = read_as(name, text, "date" if is_moment else "number")
    if is_unreadable.any():
        raise TypeError
    if fitted == pl.Time:
        return values.dt.time()
    has_zone = is_moment and text.str.contains(r":\d\d[.\d]* ?(Z|UTC|GMT|[-+]\d)").any()
    return values.dt.replace_time_zone("UTC") if has_zone else values


def _key(label: Any) -> Any:
    """The same for 7, 7.0 and "007", True and "true", and "a" and "a ", as readers mix them up."""
    text = (
        unicodedata.normalize("NFC", str(label)).replace("\xa0", " ").replace("\u202f", " ").strip()
    )
    if text in ALL_MARKS:
        return text
    if text.lower() in ("true", "false"):
        return text.lower()
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text.removesuffix(".000000").removesuffix(" 00:00:00")
