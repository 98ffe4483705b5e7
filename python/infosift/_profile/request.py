"""A coded table with its options: all that a share of the work needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

from infosift._code.categories import CodeArray, categories
from infosift._code.column import Column

# Columns, target, score and violations; columns and repeats; constants. All by position.
Share: TypeAlias = tuple[
    list[tuple[list[int], int, float, int]], list[tuple[list[int], int]], list[int]
]


@dataclass(frozen=True)
class Request:
    codes: list[CodeArray]
    missing: list[int | None]
    measure: str
    max_size: int
    min_score: float

    @classmethod
    def of(cls, columns: Sequence[Column], measure: str, max_size: int, min_score: float) -> Self:
        coded = [categories(column) for column in columns]
        missing = [
            None if column.missing is None else codes.levels - 1
            for column, codes in zip(columns, coded, strict=True)
        ]
        arrays = [codes.array for codes in coded]
        return cls(arrays, missing, measure, min(max_size, len(columns)), min_score)
