"""Turns whatever the user has into named Polars columns."""

from infosift._read.table import Data, Table, open_table, read_table

__all__ = ["Data", "Table", "open_table", "read_table"]
