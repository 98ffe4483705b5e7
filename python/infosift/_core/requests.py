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
    # What each distinct value stands for, in their order, where spelling matters.
    texts: Sequence[str] = ()


@dataclass(frozen=True)
class RawTable:
    """As the crate's `NamedTable`."""

    columns: Sequence[RawColumn]
    counts: RawColumn | None = None
    weights: RawColumn | None = None
    groups: RawColumn | None = None
    series: bool | None = None
