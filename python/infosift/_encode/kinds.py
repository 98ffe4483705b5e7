"""The kinds that the user, or a column's type, decides. The core guesses the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from infosift._base.names import Names, resolve
from infosift._core.requests import Kind
from infosift._encode.column import Column
from infosift._exceptions import InputError
from infosift._read.series import OrderedCategories

# The core takes a column with no more distinct numbers than this as ordinal.
MAX_NUMERIC_CATEGORIES = 20


@dataclass(frozen=True)
class KindRule:
    """The user's overrides."""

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

    def kind(self, column: Column) -> Kind | None:
        if column.name in self.numeric:
            if not (column.ordered or isinstance(column.source, OrderedCategories)):
                raise InputError(
                    f"column {column.name!r} holds {column.source.dtype} values, so it cannot be "
                    "numeric; cast it to numbers first"
                )
            return "numeric"
        if isinstance(column.source, OrderedCategories) and column.name not in self.categorical:
            return "ordinal"
        return "categorical" if column.name in self.categorical or not column.ordered else None
