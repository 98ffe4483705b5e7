"""What crosses into the core. Its bindings read these fields by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

CodeArray: TypeAlias = NDArray[np.uint8] | NDArray[np.uint32]
Weights: TypeAlias = NDArray[np.uint64]
# Numbers, or the labels of categories.
Array: TypeAlias = NDArray[np.float64] | NDArray[np.uint32]
Arrays: TypeAlias = tuple[list[Array], list[Array], list[Array]]
# Columns, target, score and violations; columns and repeats; constants. All by position.
Share: TypeAlias = tuple[
    list[tuple[list[int], int, float, int]], list[tuple[list[int], int]], list[int]
]


@dataclass(frozen=True)
class CodedTable:
    """Columns with the same entry in `variables` are codings of one column of the user's."""

    columns: Sequence[CodeArray]
    variables: Sequence[int]
    target: CodeArray
    weights: Weights | None


@dataclass(frozen=True)
class Query:
    """One search. Sets are positions in `CodedTable.columns`."""

    score: str = "smi"
    alpha: float = 1.0
    prior: str = "uniform"
    level: float = 0.95
    k: int = 10
    given: Sequence[int] = ()
    max_size: int | None = None
    minimal: bool = False
    # A width asks for a beam, after an exact search of the sets up to `covered_size`.
    width: int | None = None
    covered_size: int = 1
    seconds: float | None = None
    # "paper" and "purity" are there for the benchmarks.
    bound: str = "ceiling"


@dataclass(frozen=True)
class ProfileRequest:
    """All that a share of a profile's work needs."""

    codes: list[CodeArray]
    missing: list[int | None]
    measure: str
    max_size: int
    min_score: float
