"""Decides whether a column is categorical or numeric."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from infosift._base.names import Names, resolve
from infosift._encode.column import Column
from infosift._errors import InputError

Kind: TypeAlias = Literal["categorical", "numeric"]

MAX_NUMERIC_CATEGORIES = 20
_FIRST_ROWS = 512


@dataclass(frozen=True)
class KindRule:
    """The rule for column kinds, with the user's overrides."""

    categorical: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()

    @classmethod
    def of(cls, known: Sequence[str], categorical: Names, numeric: Names) -> Self:
        rule = cls(
            frozenset(resolve(categorical, known, "categorical")),
            frozenset(resolve(numeric, known, "numeric")),
        )
        if both := rule.categorical & rule.numeric:
            raise InputError(f"column {min(both)!r} is in both categorical and numeric; choose one")
        return rule

    def kind(self, column: Column, weight: int = 0) -> Kind:
        """`weight` is the number of rows that the column stands for, if more than it has."""
        if column.name in self.numeric:
            if not column.ordered:
                raise InputError(
                    f"column {column.name!r} holds {column.source.dtype} values, so it cannot be "
                    "numeric; cast it to numbers first"
                )
            return "numeric"
        if column.name in self.categorical or not column.ordered:
            return "categorical"
        return "categorical" if _has_few_values(column, weight > len(column)) else "numeric"


def _has_few_values(column: Column, rows_repeat: bool) -> bool:
    values = column.present()
    if len(values) == 0:
        return True
    if values.dtype.kind in "iu" and len(values) > MAX_NUMERIC_CATEGORIES:
        span = int(values.max()) - int(values.min())
        if span < MAX_NUMERIC_CATEGORIES:
            return True
    if len(np.unique(values[:_FIRST_ROWS])) > MAX_NUMERIC_CATEGORIES:
        return False
    distinct = len(np.unique(values))
    return distinct <= MAX_NUMERIC_CATEGORIES and (rows_repeat or distinct < len(values))
