"""The one caller of the loader, for `prepare` and for work that Python does on columns itself."""

from collections.abc import Iterable, Mapping

import polars as pl

from infosift._read import Data, Table, open_table
from infosift._read.options import KnownText


def opened(data: Data, known_text: KnownText | None = None) -> Table:
    """For a call that needs the names first. The table then stands for `data`, read only once."""
    return open_table(data, known_text)


def load(data: Data, wanted: Iterable[str] | None = None) -> dict[str, pl.Series]:
    """Those of the wanted columns that the table has, in its order; by default, all."""
    table = open_table(data)
    names = table.names if wanted is None else list(filter(set(wanted).__contains__, table.names))
    return dict(zip(names, table.load(names), strict=True)) if names else {}


def height(table: Table, loaded: Mapping[str, pl.Series]) -> int:
    """The number of rows. If no column was loaded, the first is."""
    return max(map(len, (loaded or load(table, table.names[:1])).values()), default=0)
