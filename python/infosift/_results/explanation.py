"""What `explain` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from infosift._base.words import counted, listed
from infosift._doubts import Doubt
from infosift._encode.column import python_values
from infosift._present.json import json_text
from infosift._present.summary import Summary
from infosift._present.words import percent, value_text
from infosift._results.result import Result, public_fields

CELLS_SHOWN = 20
ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Result):
    """The rule that a set of columns gives for the target, and the rows that break it.

    In both frames, a column of ours gets a trailing `_` if one of the user's has its name.

    Examples:
        >>> import infosift
        >>> table = {"zip": [1, 2] * 20, "city": ["Aa", "Be"] * 19 + ["Aa", "Bee"]}
        >>> infosift.explain(table, "zip", "city").exceptions.to_dicts()
        [{'row': 39, 'zip': 2, 'city': 'Bee', 'expected': 'Be'}]
    """

    columns: tuple[str, ...]
    target: tuple[str, ...]
    edges: Mapping[str, tuple[Any, ...]]
    """For each binned column, the largest value of each bin but the last."""
    explained: float
    """The share of the target's entropy removed, each row predicted from the others."""
    cells: pl.DataFrame
    """A row for each combination of values or bins that occurs, the most informative first: the
    columns, the target's commonest value, `support` (rows) and `purity` (that value's share)."""
    exceptions: pl.DataFrame
    """The rows with another target value, those of the purest cells first: `row` (the position in
    the data, from 0), the columns and target as they are in the data, and the `expected` value."""
    rows: int
    """The number of rows in use."""
    violations: int
    """How many of them break the rule."""
    _commonest: int
    _may_be_chance: bool
    doubts: tuple[Doubt, ...]

    def to_polars(self) -> pl.DataFrame:
        """The `cells`."""
        return self.cells

    def to_json(self) -> str:
        """An object with every field, each frame as a list of rows."""
        frames = {"cells": _dicts(self.cells), "exceptions": _dicts(self.exceptions)}
        return json_text(public_fields(self) | frames)

    def _summaries(self, most: int = CELLS_SHOWN) -> list[Summary]:
        return [summary for _, summary in sections(self, most, ROWS_SHOWN)]


def sections(
    explanation: Explanation, most_cells: int, most_rows: int
) -> list[tuple[str, Summary]]:
    """The cells and, if there are any, the exceptions."""
    rule = [("The rule", _cells(explanation, most_cells))]
    if explanation.violations:
        rule.append(("Rows that break it", _exceptions(explanation, most_rows)))
    return rule


def _cells(explanation: Explanation, most: int) -> Summary:
    cells, rows = explanation.cells, explanation.rows
    shown = list(rows_of(cells.head(most)))
    fit = percent(1 - explanation.violations / rows)
    headline = (
        f"{listed(explanation.target)} by {listed(explanation.columns)}: "
        f"the rule fits {fit} of {counted(rows, 'row')}"
    )
    notes = [
        *_more(cells.height - most, "cell"),
        f"Always taking the commonest value fits {percent(explanation._commonest / rows)}. "
        f"Explained, leaving each row out: {percent(explanation.explained)}.",
    ]
    return Summary(
        f"May be chance. {headline}" if explanation._may_be_chance else headline,
        [f"-> {name}" if name in explanation.target else name for name in cells.columns],
        [(*map(value_text, row[:-2]), f"{row[-2]:,}", percent(row[-1])) for row in shown],
        "<" * (cells.width - 2) + ">>",
        notes,
        [row[-1] for row in shown],
    )


def _exceptions(explanation: Explanation, most: int) -> Summary:
    exceptions = explanation.exceptions
    return Summary(
        f"{counted(explanation.violations, 'exception')}, those of the purest cells first",
        exceptions.columns,
        [list(map(value_text, row)) for row in rows_of(exceptions.head(most))],
        "".join(">" if dtype.is_numeric() else "<" for dtype in exceptions.dtypes),
        [*_more(exceptions.height - most, "row"), "Rows of data count from 0."],
    )


def rows_of(frame: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
    yield from zip(*map(python_values, frame.get_columns()), strict=True)


def _dicts(frame: pl.DataFrame) -> list[dict[str, Any]]:
    names = frame.columns
    return [dict(zip(names, row, strict=True)) for row in rows_of(frame)]


def _more(count: int, noun: str) -> list[str]:
    return [f"... and {counted(count, f'more {noun}')}."] if count > 0 else []
