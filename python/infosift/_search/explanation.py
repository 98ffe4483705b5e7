"""What `explain` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from infosift._present.json import json_text
from infosift._present.summary import Summary
from infosift._present.words import counted, listed, percent, value_text
from infosift._search.results import Dependency
from infosift._search.summary import may_be_chance

CELLS_SHOWN = 20
ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """The rule that a set of columns gives for the target, and the rows that break it.

    In both frames, a column of ours gets a trailing `_` if one of the user's has its name.
    """

    dependency: Dependency
    target: tuple[str, ...]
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

    def to_polars(self) -> pl.DataFrame:
        """The `cells`."""
        return self.cells

    def to_json(self) -> str:
        """An object with the fields of the dependency and of this, each frame a list of rows."""
        return json_text(
            {
                **vars(self.dependency),
                "target": self.target,
                "rows": self.rows,
                "violations": self.violations,
                "cells": self.cells.to_dicts(),
                "exceptions": self.exceptions.to_dicts(),
            }
        )

    def __repr__(self) -> str:
        return "\n\n".join(summary.text() for _, summary in sections(self))

    def _repr_html_(self) -> str:
        return "".join(summary.html() for _, summary in sections(self))


def sections(
    explanation: Explanation, most_cells: int = CELLS_SHOWN, most_rows: int = ROWS_SHOWN
) -> list[tuple[str, Summary]]:
    """The cells and, if there are any, the exceptions."""
    rule = [("The rule", _cells(explanation, most_cells))]
    if explanation.violations:
        rule.append(("Rows that break it", _exceptions(explanation, most_rows)))
    return rule


def _cells(explanation: Explanation, most: int) -> Summary:
    dependency, cells, rows = explanation.dependency, explanation.cells, explanation.rows
    shown = cells.head(most).rows()
    fit = percent(1 - explanation.violations / rows)
    headline = (
        f"{listed(explanation.target)} by {listed(dependency.columns)}: "
        f"the rule fits {fit} of {counted(rows, 'row')}"
    )
    notes = [
        *_more(cells.height - most, "cell"),
        f"Always taking the commonest value fits {percent(explanation._commonest / rows)}. "
        f"Explained, leaving each row out: {percent(dependency.explained)}.",
    ]
    return Summary(
        f"May be chance. {headline}" if may_be_chance(dependency) else headline,
        _with_arrows(cells.columns, explanation.target),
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
        [list(map(value_text, row)) for row in exceptions.head(most).rows()],
        "".join(">" if dtype.is_numeric() else "<" for dtype in exceptions.dtypes),
        [*_more(exceptions.height - most, "row"), "Rows of data count from 0."],
    )


def _with_arrows(header: Sequence[str], targets: Sequence[str]) -> list[str]:
    return [f"-> {name}" if name in targets else name for name in header]


def _more(count: int, noun: str) -> list[str]:
    return [f"... and {counted(count, f'more {noun}')}."] if count > 0 else []
