"""Columns that are known by their positions in an array."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from infosift._prepare.sample import Sample
from infosift._read import open_table


def names_at(positions: Iterable[int] | int) -> list[str]:
    return [f"x{at}" for at in (positions if isinstance(positions, Iterable) else [positions])]


def encode(array: NDArray[Any], categorical: list[str], numeric: list[str]) -> Sample:
    """`array` is rows by columns."""
    columns = dict(zip(names_at(range(array.shape[1])), array.T, strict=True))
    table = open_table(columns)
    return Sample.load(table, table.names, categorical, numeric)
