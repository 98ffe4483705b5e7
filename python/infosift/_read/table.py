"""A table whose names are known and whose columns are loaded on request."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import polars as pl

# pandas and pyarrow are optional, so their types cannot be named here.
Data: TypeAlias = Any


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame | pl.LazyFrame
    names: tuple[str, ...]

    def load(self, names: Sequence[str]) -> list[pl.Series]:
        """The named columns, in the order given. A lazy scan reads no others."""
        frame = self.frame
        if isinstance(frame, pl.LazyFrame):
            frame = frame.select(pl.nth([self.names.index(name) for name in names])).collect()
        return [frame.get_column(name) for name in names]


def open_table(data: Data) -> Table:
    frame = data if isinstance(data, pl.DataFrame | pl.LazyFrame) else pl.DataFrame(data)
    names = frame.columns if isinstance(frame, pl.DataFrame) else frame.collect_schema().names()
    return Table(frame, tuple(names))
