"""What crosses into the core. Its bindings read these fields by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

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
class Query:
    """The options of one search, as in the crate's `DiscoverOptions`."""

    target: Sequence[str] = ()
    score: str = "smi"
    # None lets the core choose.
    alpha: float | None = None
    prior: str = "marginal"
    level: float = 0.95
    k: int = 10
    given: Sequence[str] = ()
    max_size: int | None = None
    minimal: bool = False
    # A width asks for a beam.
    width: int | None = None
    tolerance: float = 0.0
    seconds: float | None = None
    picked_from: int | None = None
    # "paper" and "purity" are there for the benchmarks.
    bound: str = "ceiling"


class Found(TypedDict):
    """The core's answer to a `Query`, as in the crate's `Discovery`."""

    # Names, the keys of their `edges`, score, explained share and evidence.
    sets: list[tuple[list[str], list[tuple[str, int]], float, float, float]]
    # By a column's name and number of bins.
    edges: Mapping[tuple[str, int], list[float]]
    # Name, kind, levels, resolutions, whether it is like an ID, and why it was left out.
    columns: list[tuple[str, Kind, int, list[int], bool, Literal["constant", "id"] | None]]
    alpha: float | None
    exact: bool
    proven_size: int
    upper_bound: float
    timed_out: bool
    alpha_timed_out: bool
    rows: int
    repeated_share: float | None
    twins: list[str] | None
    scored: int
    pruned: int


@dataclass(frozen=True)
class ProfileRequest:
    """All that a share of a profile's work needs."""

    codes: list[CodeArray]
    missing: list[int | None]
    measure: str
    max_size: int
    min_score: float
    skip_missing: bool = False
