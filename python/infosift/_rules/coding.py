"""Gives a table's column and the stored values of the same name one set of codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._encode.codes import categories
from infosift._encode.column import as_column
from infosift._errors import InputError
from infosift._results.repairs import as_text, is_text

MISSING = np.iinfo(np.uint32).max
_UNITS = ("ms", "us", "ns")


@dataclass(frozen=True)
class CodedColumn:
    source: pl.Series
    # The value of each code.
    values: pl.Series
    # The codes of the source, and then those of each stored column.
    parts: list[NDArray[np.uint32]]

    @classmethod
    def of(cls, source: pl.Series, stored: Sequence[pl.Series]) -> Self:
        first, *rest = _comparable([source, *stored])
        whole = first.clone()
        for part in rest:
            whole.append(part)
        if whole.is_empty():
            return cls(source, whole, [np.empty(0, np.uint32)] * (1 + len(stored)))
        column = as_column(whole.alias(source.name))
        coded = categories(column)
        codes = coded.array.astype(np.uint32)
        examples = np.empty(coded.levels, np.uint32)
        examples[codes] = np.arange(len(codes), dtype=np.uint32)
        if column.missing is not None:
            codes[column.missing], examples = MISSING, examples[:-1]
        ends = np.cumsum([len(first), *map(len, rest)])
        return cls(source, whole[examples], np.split(codes, ends[:-1]))

    def for_core(self) -> tuple[NDArray[np.uint32], int, list[str]]:
        labels = self.values.to_list() if self.values.dtype == pl.String else []
        return self.parts[0], len(self.values), labels


def _comparable(parts: list[pl.Series]) -> list[pl.Series]:
    """The parts in one type. A batch is often read as another type than the first table was."""
    name = parts[0].name
    # Polars takes a name such as "^a$" for a pattern.
    parts = [part.alias("").cast(pl.String) if is_text(part) else part.alias("") for part in parts]
    if len({part.dtype for part in parts}) == 1:
        return parts
    types = list(dict.fromkeys(part.dtype for part in parts if part.null_count() < len(part)))
    others = [dtype for dtype in types if dtype != pl.String]
    common = _common_type(others) if others else pl.String()
    if common is None or (len(others) < len(types) and not _is_written_plainly(common)):
        raise InputError(
            f"column {name!r} holds {parts[0].dtype} values, which cannot be compared with the "
            f"{types[-1]} values of the rules; cast it, or fit the rules again"
        )
    if len(others) < len(types):
        return [_as_text_of(part, common) for part in parts]
    return [_cast(part, common) for part in parts]


def _common_type(types: list[pl.DataType]) -> pl.DataType | None:
    if len(types) == 1:
        return types[0]
    if all(dtype.is_integer() for dtype in types):
        return pl.Int128()
    if all(dtype.is_integer() or dtype.is_decimal() for dtype in types):
        return pl.Decimal(38, max(getattr(dtype, "scale", 0) for dtype in types))
    if all(dtype.is_numeric() for dtype in types):
        return pl.Float32() if pl.Float32 in types else pl.Float64()
    kinds = {(dtype.base_type(), getattr(dtype, "time_zone", None) is None) for dtype in types}
    if len(kinds) == 1 and types[0] in (pl.Datetime, pl.Duration):
        return max(types, key=lambda dtype: _UNITS.index(getattr(dtype, "time_unit", "ns")))
    return None


def _is_written_plainly(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Date)


def _cast(part: pl.Series, dtype: pl.DataType) -> pl.Series:
    if part.null_count() == len(part):
        return pl.Series([None] * len(part), dtype=dtype)
    return part.cast(dtype)


def _as_text_of(part: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Text that reads as a number is spelled as that number is, so "01234" equals 1234."""
    if part.dtype != pl.String:
        return as_text(_cast(part, dtype))
    if dtype == pl.Boolean:
        spellings = {text: text and text.lower() for text in set(part)}
        plain = [spellings[text] if spellings[text] in ("true", "false") else text for text in part]
        return pl.Series(plain, dtype=pl.String)
    if not dtype.is_numeric():
        return part
    numbers = as_text(part.cast(dtype, strict=False))
    return pl.Series([new or old for new, old in zip(numbers, part, strict=True)], dtype=pl.String)
