"""The few types in which a rule keeps its values."""

import polars as pl

from infosift._encode.texts import is_text
from infosift._exceptions import InputError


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
