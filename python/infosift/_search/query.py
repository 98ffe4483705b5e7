"""What crosses into the core. Its bindings read these fields by name."""

from collections.abc import Sequence
from dataclasses import dataclass

from infosift._code.categories import CodeArray
from infosift._code.column import Weights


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
