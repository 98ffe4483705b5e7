"""Python's Decimals, of which Polars alone would turn those it cannot hold into nulls, or panic."""

from collections.abc import Sequence
from decimal import Decimal

import polars as pl

_POLARS_DIGITS = 38


def from_list(name: str, values: Sequence[Decimal | None]) -> pl.Series:
    """Past Polars' digits, integers are codes, as Python's own are; others are floats."""
    present = [value for value in values if value is not None]
    if all(map(Decimal.is_finite, present)):
        exponents = {int(value.as_tuple().exponent) for value in present}
        whole_digits = max(0, 1 + max(map(Decimal.adjusted, present)))
        if whole_digits + max(0, -min(exponents)) <= _POLARS_DIGITS:
            return pl.Series(name, values)
        if exponents == {0}:
            return pl.Series(name, [None if v is None else str(v) for v in values], pl.String)
    return pl.Series(name, [None if v is None else float(v) for v in values], pl.Float64)
