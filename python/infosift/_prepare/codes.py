"""Dense integer codes for the values of a column, made by the core."""

from dataclasses import dataclass

from infosift._core import native
from infosift._core.requests import CodeArray, Kind, RawColumn, RawTable, Weights
from infosift._encode.column import Column


@dataclass(frozen=True)
class Codes:
    """Each of 0..levels occurs. Ordered values keep their order, and missing comes last."""

    kind: Kind
    array: CodeArray
    levels: int
    # If the column is binned, code i holds the values up to edge i.
    edges: tuple[float, ...] | None
    id_like: bool


def encode(column: RawColumn, counts: Weights | None = None, *, is_target: bool = False) -> Codes:
    """The finest of the column's codings."""
    table = RawTable([column], None if counts is None else RawColumn("counts", counts))
    return Codes(**native.encode(table, is_target))


def categories(column: Column) -> Codes:
    return encode(RawColumn(column.name, column.values, column.missing, "categorical"))
