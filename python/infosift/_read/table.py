"""A table whose names are known and whose columns are loaded on request."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import polars as pl

from infosift._read.engine import with_engine
from infosift._read.files import open_file
from infosift._read.memory import from_memory
from infosift._read.options import ReadOptions

# pandas and pyarrow are optional, so their types cannot be named here.
Data: TypeAlias = Any


@dataclass(frozen=True)
class Table:
    """Run any query on a lazy `frame` through `with_engine`."""

    frame: pl.DataFrame | pl.LazyFrame
    names: tuple[str, ...]

    def load(self, names: Sequence[str]) -> list[pl.Series]:
        """The named columns, in the order given. A lazy scan reads no others."""
        frame = self.frame
        if isinstance(frame, pl.LazyFrame):
            wanted = set(names)
            positions = [position for position, name in enumerate(self.names) if name in wanted]
            frame = with_engine(_collect, frame, positions)
        return [frame.get_column(name) for name in names]


def open_table(data: Data) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        data = open_file(data, ReadOptions())
    if isinstance(data, pl.LazyFrame):
        return Table(data, with_engine(_names, data))
    frame = data if isinstance(data, pl.DataFrame) else from_memory(data)
    return Table(frame, tuple(frame.columns))


def _names(frame: pl.LazyFrame) -> tuple[str, ...]:
    return tuple(frame.collect_schema())


def _collect(frame: pl.LazyFrame, positions: list[int]) -> pl.DataFrame:
    # By position, since Polars takes names such as "*" and "^a$" for patterns.
    return frame.select(pl.nth(positions)).collect()
