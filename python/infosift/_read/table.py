"""A table whose names are known and whose columns are loaded on request."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, TypeAlias

import polars as pl

from infosift._base.names import Names
from infosift._base.words import quoted
from infosift._exceptions import InputError
from infosift._read.columnar import PANDAS_INDEX
from infosift._read.engine import with_engine
from infosift._read.files import File, open_file
from infosift._read.memory import Fetch, from_memory
from infosift._read.options import KnownText, ReadOptions
from infosift._read.series import as_series

# pandas and pyarrow are optional, so their types cannot be named here.
Data: TypeAlias = Any


@dataclass(frozen=True)
class Table:
    """Run any query on a lazy `frame` through `with_engine`."""

    frame: pl.DataFrame | pl.LazyFrame | Fetch
    names: tuple[str, ...]

    @staticmethod
    def of(columns: Mapping[str, Any]) -> "Table":
        """Of columns that came from a table, so that their names and lengths need no check."""
        return Table(lambda names: map(columns.get, names), tuple(columns))

    def load(self, names: Sequence[str]) -> list[pl.Series]:
        """The named columns, in the order given. No others are read or converted."""
        frame, wanted = self.frame, list(dict.fromkeys(names))
        if isinstance(frame, pl.LazyFrame):
            try:
                frame = with_engine(_collect, frame, set(wanted))
            except InputError as error:
                raise InputError(f"{error} (loading {quoted(wanted)})") from error
        found = map(frame.get_column, wanted) if isinstance(frame, pl.DataFrame) else frame(wanted)
        loaded = dict(zip(wanted, map(as_series, wanted, found), strict=True))
        return [loaded[name] for name in names]

    def fetched(self) -> "Table":
        """With each column computed or fetched once, so that every later load gives the same."""
        if isinstance(self.frame, pl.LazyFrame):
            return Table(with_engine(_collect, self.frame, set(self.names)), self.names)
        if isinstance(self.frame, pl.DataFrame):
            return self
        return Table.of(dict(zip(self.names, self.frame(self.names), strict=True)))


def open_table(data: Data, known_text: KnownText | None = None) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike | File):
        data = open_file(data if isinstance(data, File) else File(data), known_text or {})
    if isinstance(data, pl.LazyFrame):
        return Table(data, with_engine(_names, data))
    if isinstance(data, pl.DataFrame):
        return Table(data, tuple(data.columns))
    names, fetch = from_memory(data)
    return Table(fetch, tuple(filterfalse(re.compile(PANDAS_INDEX).match, names)))


def read_table(
    path: str | os.PathLike[str],
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    all_rows: bool = False,
    missing: Names | None = None,
    day_first: bool | None = None,
    text: Names = (),
    sheet: str | None = None,
) -> pl.DataFrame:
    """Read a file as every function reads a path, with any of the guesses overridden.

    Whatever is left as None is guessed. An `InfosiftWarning` reports the guesses that differ
    from a plain UTF-8 CSV's, and an ambiguous file is an error that names the option to give.

    Args:
        path: CSV or TSV, a workbook, Parquet or Arrow, gzipped or not; a folder or pattern of
            Parquet files; or "-" for standard input. The options concern text and workbooks.
        separator: The character between fields.
        decimal: "." or ",". The other may separate thousands.
        encoding: Any that Python knows.
        header_row: The row that holds the names, counting from 1; 0 if there is none.
        all_rows: Keep rows under the header that look like units, totals or footnotes.
        missing: The marks of a missing value, in place of the usual ones. Empty always is one.
        day_first: Whether 01/02/2024 is the first of February.
        text: Columns to keep as text, whatever they look like.
        sheet: The name of a workbook's sheet.

    Examples:
        >>> import infosift
        >>> infosift.read_table("examples/penguins.csv").shape
        (344, 8)
    """
    options = separator, decimal, encoding, header_row, all_rows, missing, day_first, text, sheet
    table = open_table(File(path, ReadOptions(*options)))
    if isinstance(table.frame, pl.DataFrame):
        return table.frame
    return pl.DataFrame({column.name: column for column in table.load(table.names)})


def _names(frame: pl.LazyFrame) -> tuple[str, ...]:
    return tuple(frame.collect_schema())


def _collect(frame: pl.LazyFrame, names: set[str]) -> pl.DataFrame:
    # By position, since Polars takes names such as "*" and "^a$" for patterns.
    return frame.select(pl.nth([i for i, n in enumerate(_names(frame)) if n in names])).collect()
