"""Columns that are known by their positions in an array."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from infosift._core.requests import RawTable
from infosift._mixed.table import prepare_for_tests


def names_at(positions: Iterable[int] | int) -> list[str]:
    return [f"x{at}" for at in (positions if isinstance(positions, Iterable) else [positions])]


def table_of(array: NDArray[Any], **options: Any) -> RawTable:
    """`array` is rows by columns, and the options are those of `prepare`."""
    columns = dict(zip(names_at(range(array.shape[1])), array.T, strict=True))
    return prepare_for_tests(columns, **options).table
