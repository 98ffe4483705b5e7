"""Puts the stored values of rules below a table's rows, so that the core codes them alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

import polars as pl

from infosift._encode.texts import as_text, is_text
from infosift._exceptions import InputError
from infosift._read.engine import with_engine
from infosift._read.text.dates import parse_moments
from infosift._rules.json_values import TIME_UNITS
from infosift._rules.rule import KnownRule


def stacked(
    sources: Mapping[str, pl.Series], rules: Sequence[KnownRule]
) -> tuple[dict[str, pl.Series], list[range | None]]:
    """The longer columns, and each rule's rows in them. There is at least one row."""
    ends = {name: len(source) for name, source in sources.items()}
    below = defaultdict[str, dict[int, pl.Series]](dict)
    spans: list[range | None] = []
    for rule in rules:
        start, stored = max(ends[name] for name in rule.names), rule.stored()
        spans.append(range(start, start + len(stored[0])) if stored else None)
        for series in filter(len, stored):
            below[series.name][start], ends[series.name] = series, start + len(series)
    rows = max(1, *ends.values())
    return {name: _stack(one, below[name], rows) for name, one in sources.items()}, spans


def _stack(source: pl.Series, below: Mapping[int, pl.Series], rows: int) -> pl.Series:
    """`below` has each part by its first row. The rows between them are never read."""
    first, *rest = _comparable([source, *below.values()])
    if len(first) == rows:
        return first
    whole = first.clone()
    # A value that is there already costs less to code than a gap.
    filler = first[:1] if len(first) else pl.Series([None], dtype=first.dtype)
    for start, part in [*zip(below, rest, strict=True), (rows, whole.clear())]:
        if start > len(whole):
            whole.append(filler.new_from_index(0, start - len(whole)))
        if len(part):
            whole.append(part)
    return whole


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
    has_text = len(others) < len(types)
    with suppress(pl.exceptions.InvalidOperationError):  # A value does not fit the common type.
        if common is not None and not has_text:
            return [_cast(part, common) for part in parts]
        if common is not None and _is_written_plainly(common):
            texts = [_cast(part, common) if _is_typed(part) else part for part in parts]
            return with_engine(_as_texts, [part.rechunk() for part in texts], common)
    raise InputError(
        f"column {name!r} holds {parts[0].dtype} values, which cannot be compared with the "
        f"{types[-1]} values of the rules; cast it, or fit the rules again"
    )


def _common_type(types: list[pl.DataType]) -> pl.DataType | None:
    if len(types) == 1:
        return types[0]
    if all(dtype.is_integer() for dtype in types):
        return pl.Int128()
    if all(dtype.is_integer() or dtype.is_decimal() for dtype in types):
        return pl.Decimal(38, max(getattr(dtype, "scale", 0) for dtype in types))
    if all(dtype.is_numeric() for dtype in types):
        is_short = all(t.is_float() for t in types) and (pl.Float32 in types or pl.Float16 in types)
        return pl.Float32() if is_short else pl.Float64()
    kinds = {(dtype.base_type(), getattr(dtype, "time_zone", None) is None) for dtype in types}
    if len(kinds) == 1 and types[0] in (pl.Datetime, pl.Duration):
        return max(types, key=lambda dtype: TIME_UNITS.index(getattr(dtype, "time_unit", "ns")))
    return None


def _is_written_plainly(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Date, pl.Datetime)


def _cast(part: pl.Series, dtype: pl.DataType) -> pl.Series:
    if part.null_count() == len(part):
        return pl.Series([None] * len(part), dtype=dtype)
    return part.cast(dtype)


def _is_typed(part: pl.Series) -> bool:
    return part.dtype != pl.String or part.null_count() == len(part)


def _as_texts(parts: list[pl.Series], dtype: pl.DataType) -> list[pl.Series]:
    """Text that reads as a value of the type is spelled as that is, so "01234" equals 1234."""
    typed = {at: as_text(part) for at, part in enumerate(parts) if _is_typed(part)}
    known = pl.concat(typed.values()).implode()

    def respelled(text: pl.Series) -> pl.Series:
        readings = map(as_text, _readings(text, dtype))
        best = max(readings, key=lambda one: (one.count(), one.is_in(known).sum()))
        return best.zip_with(best.is_not_null(), text)

    return [typed[at] if at in typed else respelled(part) for at, part in enumerate(parts)]


def _readings(text: pl.Series, dtype: pl.DataType) -> list[pl.Series]:
    """The values with either decimal mark or day order. Null stands for text that is none."""
    if dtype == pl.Boolean:
        lower = text.str.to_lowercase()
        return [lower.set(~lower.is_in(["true", "false"]), None)]
    if dtype.is_numeric():
        return [_numbers(one, dtype) for one in (text, text.str.replace(",", ".", literal=True))]
    moments = [parse_moments(text.fill_null(""), day_first) for day_first in (True, False)]
    return [_if_equal(one.cast(dtype, strict=False), one) for one in moments]


def _numbers(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    if dtype.is_float():
        return text.cast(dtype, strict=False)
    short = text.str.replace(r"\.0*$", "")
    return _if_equal(short.cast(dtype, strict=False), text.cast(pl.Float64, strict=False))


def _if_equal(cast: pl.Series, read: pl.Series) -> pl.Series:
    """A cast may round."""
    return cast.set((cast.cast(read.dtype) != read).fill_null(True), None)
