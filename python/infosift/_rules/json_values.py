"""The few types in which a rule keeps its values, and their form in JSON."""

import decimal
import math
import re
from typing import Any

import numpy as np
import polars as pl

from infosift._encode.texts import is_text
from infosift._exceptions import InputError

TIME_UNITS = ("ms", "us", "ns")
_CLOCK = r"\d\d:\d\d(:\d\d(\.\d{1,9})?)?"
_DAY = r"-?\d{3,9}-\d\d-\d\d"
_EPOCH = "1970-01-01T"
_DECIMAL_DIGITS = 38
_NANOSECONDS = {"D": 86_400 * 10**9, "ms": 10**6, "us": 10**3, "ns": 1}

TYPES: dict[str, pl.DataType] = {
    "text": pl.String(),
    "integer": pl.Int64(),
    "float": pl.Float64(),
    "boolean": pl.Boolean(),
    "decimal": pl.Decimal(),
    "binary": pl.Binary(),
    "date": pl.Date(),
    "time": pl.Time(),
    **{f"datetime[{unit}]": pl.Datetime(unit) for unit in TIME_UNITS},  # type: ignore[arg-type]
    **{f"datetime[{unit}, UTC]": pl.Datetime(unit, "UTC") for unit in TIME_UNITS},  # type: ignore[arg-type]
    **{f"duration[{unit}]": pl.Duration(unit) for unit in TIME_UNITS},  # type: ignore[arg-type]
}


def as_stored(series: pl.Series) -> pl.Series:
    """The widest type of its kind, which is all that a file of rules records."""
    name, dtype, series = series.name, series.dtype, series.alias("")
    if is_text(series) or dtype == pl.Null:
        series = series.cast(pl.String)
    elif dtype.is_integer():
        narrow, wide = (series.cast(kind, strict=False) for kind in (pl.Int64, pl.Int128))
        if wide.has_nulls():
            raise InputError(f"column {name!r} holds integers of over 127 bits; cast it to text")
        series = wide if narrow.has_nulls() else narrow
    elif dtype.is_float() and dtype != pl.Float64:
        # By way of text, 0.1 stays 0.1.
        series = series.cast(pl.Float32).cast(pl.String).cast(pl.Float64)
    elif isinstance(dtype, pl.Decimal):
        series = series.cast(pl.Decimal(38, dtype.scale))
    elif isinstance(dtype, pl.Datetime) and dtype.time_zone is not None:
        series = series.cast(pl.Int64).cast(pl.Datetime(dtype.time_unit, "UTC"))
    return series.alias(name)


def to_json_values(series: pl.Series) -> tuple[str, list[Any]]:
    series, dtype = series.alias(""), series.dtype
    if dtype.is_integer():
        return "integer", series.to_list()
    if dtype.is_decimal():
        return "decimal", [f"{value:f}" for value in series]
    name = next(name for name, known in TYPES.items() if known == dtype)
    if name == "float":
        return name, [value if math.isfinite(value) else str(value) for value in series]
    if name == "binary":
        return name, [value.hex() for value in series]
    if not dtype.is_temporal():
        return name, series.to_list()
    ticks = series.to_physical().to_numpy().astype(np.int64)
    if dtype == pl.Duration:
        return name, ticks.tolist()
    if name == "date":
        return name, np.datetime_as_string(ticks.view("M8[D]")).tolist()
    # NumPy would take the least tick, a database's -infinity, for a missing value.
    per_tick = _NANOSECONDS[_unit(dtype)]
    seconds, rest = np.divmod(ticks, 10**9 // per_tick)
    pairs = zip(np.datetime_as_string(seconds.view("M8[s]")), rest * per_tick, strict=True)
    texts = [f"{whole}.{fraction:09}".rstrip("0").removesuffix(".") for whole, fraction in pairs]
    return name, [text.removeprefix(_EPOCH) for text in texts] if name == "time" else texts


def from_json_values(name: str, values: list[Any]) -> pl.Series:
    """Raises a ValueError that quotes the first value not of the type."""
    dtype = TYPES[name]
    parsed = []
    for value in values:
        try:
            parsed.append(_parse(dtype, value))
        except (ValueError, ArithmeticError):
            raise ValueError(f"{ascii(value)[:60]} is not of type {name}") from None
    if name == "integer":
        is_narrow = all(-(2**63) <= value < 2**63 for value in parsed)
        return pl.Series(parsed, dtype=dtype if is_narrow else pl.Int128)
    if name == "decimal":
        scale = max((-value.as_tuple().exponent for value in parsed), default=0)
        if any(max(value.adjusted() + 1, 0) + scale > _DECIMAL_DIGITS for value in parsed):
            raise ValueError(f"decimals may have at most {_DECIMAL_DIGITS} digits")
        return pl.Series(parsed, dtype=pl.Decimal(_DECIMAL_DIGITS, scale))
    if dtype.is_temporal():
        return pl.Series(parsed, dtype=pl.Int32 if name == "date" else pl.Int64).cast(dtype)
    return pl.Series(parsed, dtype=dtype)


def _unit(dtype: pl.DataType) -> str:
    return "D" if dtype == pl.Date else getattr(dtype, "time_unit", "ns")


def _parse(dtype: pl.DataType, value: Any) -> Any:
    match dtype, value:
        case pl.Boolean(), bool():
            return value
        case _, bool():
            pass
        case pl.String(), str():
            return value.encode().decode()
        case pl.Int64(), int() if -(2**127) <= value < 2**127:
            return value
        case pl.Duration(), int() if -(2**63) <= value < 2**63:
            return value
        case pl.Float64(), int() | float() | "inf" | "-inf" if value == value:
            return float(value)
        case pl.Decimal(), str() if re.fullmatch(r"-?\d+(\.\d+)?", value, re.ASCII):
            return decimal.Decimal(value)
        case pl.Binary(), str():
            return bytes.fromhex(value)
        case pl.Date(), str() if re.fullmatch(_DAY, value):
            return _ticks(value, dtype, bits=32)
        case pl.Time(), str() if re.fullmatch(_CLOCK, value):
            return _ticks(_EPOCH + value, dtype, bits=64)
        case pl.Datetime(), str() if re.fullmatch(f"{_DAY}T{_CLOCK}", value):
            return _ticks(value, dtype, bits=64)
    raise ValueError


def _ticks(text: str, dtype: pl.DataType, bits: int) -> int:
    """NumPy would wrap around in silence, so it gives only the seconds."""
    whole, _, fraction = text.partition(".")
    seconds = int(np.datetime64(whole, "s").astype(np.int64))
    per_tick = _NANOSECONDS[_unit(dtype)]
    ticks, rest = divmod(seconds * 10**9 + int(fraction.ljust(9, "0")), per_tick)
    if rest or not -(2 ** (bits - 1)) <= ticks < 2 ** (bits - 1):
        raise ValueError
    return ticks
