"""The repairs of one column, and the proof that a table is the one that they were found in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.names import resolve
from infosift._base.words import counted
from infosift._encode.texts import texts_at
from infosift._exceptions import InputError
from infosift._prepare.loading import load
from infosift._read import Table
from infosift._write.fingerprint import Fingerprint, digest

# What a whole number or a date gains in a container that holds it as a float or a moment.
_PADDING = re.compile(r"(\.0*| 00:00:00\.?0*)$")


@dataclass(frozen=True)
class Repairs:
    """The cells of one column that have a repair: what each held, and what it should."""

    rows: NDArray[np.intp]
    old: list[str | None]
    new: pl.Series


def examined_columns(
    table: Table,
    height: int,
    fingerprint: Fingerprint,
    known: Mapping[str, Mapping[int, str | None]],
) -> dict[str, pl.Series]:
    """The columns that were examined, unless they have changed since.

    `known` has the text of some cells of each. It shows where a column differs, and is all there
    is to go by for a column without a digest.
    """
    columns = load(table, resolve(known, table.names, "data"))
    for name, column in columns.items():
        if len(column) != height:
            spent = "" if len(column) else " (a stream can be read only once)"
            raise _refusal(f"it has {counted(len(column), 'row')}, not {height:,}{spent}")
        expected = fingerprint.digests.get(name)
        if expected is not None and digest(column) == expected:
            continue
        rows = sorted(known[name])
        for row, now in zip(rows, texts_at(column, rows), strict=True):
            if _unpadded(now) != _unpadded(old := known[name][row]):
                raise _refusal(f"column {name!r} holds {now!r} in row {row}, not {old!r}")
        if expected is not None:
            raise _refusal(f"column {name!r} has other values, or has them in another order")
    return columns


def _unpadded(text: str | None) -> str | None:
    return text and _PADDING.sub("", text)


def _refusal(difference: str) -> InputError:
    return InputError(
        f"this is not the table that was examined: {difference}; "
        "apply the errors to the table in which they were found, or look for errors again"
    )
