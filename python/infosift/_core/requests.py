"""What crosses into the core. Its bindings read these fields by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Kind: TypeAlias = Literal["categorical", "ordinal", "numeric"]
# The fields of one of the core's answers, with tuples for its lists.
Answer: TypeAlias = dict[str, Any]
CodeArray: TypeAlias = NDArray[np.uint8] | NDArray[np.uint32]
Weights: TypeAlias = NDArray[np.uint64]
# Numbers, or the labels of categories.
Array: TypeAlias = NDArray[np.float64] | NDArray[np.uint32]
Arrays: TypeAlias = tuple[list[Array], list[Array], list[Array]]
# Rules (columns, target, score, violations, rows), keys (columns, repeats, by chance), constants.
Share: TypeAlias = tuple[
    list[tuple[list[int], int, float, int, int]], list[tuple[list[int], int, bool]], list[int]
]
# Row, column, probability, a code or text to suggest, the cause's name and numbers, rival column,
# kind and rule.
CellFinding: TypeAlias = tuple[
    int, int, float, int | str | None, str, tuple[int, int, int], int | None, str, int | None
]
# Columns, target, the rows that show its values, and each unseen key's first row and count.
UsedRule: TypeAlias = tuple[list[int], int, list[int] | None, list[tuple[int, int]]]


class RawColumn(NamedTuple):
    """A column for the core to code. Without a `kind`, the core guesses it."""

    name: str
    values: NDArray[Any]
    missing: NDArray[np.bool_] | None = None
    kind: Kind | None = None
    bins: Literal["auto"] | int | Sequence[float] | None = "auto"
    # Such values are never taken for row numbers.
    are_times: bool = False
    # It stays even if it looks like an identifier of the rows.
    is_kept: bool = False


@dataclass(frozen=True)
class RawTable:
    """As the crate's `NamedTable`."""

    columns: Sequence[RawColumn]
    counts: RawColumn | None = None
    weights: RawColumn | None = None
    groups: RawColumn | None = None
    series: bool | None = None


@dataclass(frozen=True)
class ProfileRequest:
    """All that a share of a profile's work needs."""

    codes: list[CodeArray]
    missing: list[int | None]
    measure: str
    max_size: int
    min_score: float
    skip_missing: bool = False
