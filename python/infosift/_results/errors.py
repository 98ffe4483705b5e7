"""What `find_errors` and `RuleSet.check` return."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import polars as pl

from infosift._base.words import counted, listed
from infosift._doubts import Doubt
from infosift._prepare.loading import opened
from infosift._present.json import json_text
from infosift._present.marked_rows import Evidence, Mark, grouped, marked_rows_page
from infosift._present.summary import Summary
from infosift._present.words import MISSING, more_lines, probability_text, shortened
from infosift._read import Data, Table
from infosift._results.acceptance import KINDS, SAFE_KINDS, Accepted, chosen_repairs
from infosift._results.failure import Failure
from infosift._results.repairs import Repairs, examined_columns
from infosift._results.result import NAMES, Result, public_fields, with_doubts
from infosift._write.changes import Changes
from infosift._write.fingerprint import Fingerprint
from infosift._write.frames import repaired_copy

_Rules = TypeVar("_Rules")

_NUMBERS = {"row": pl.Int64(), "probability": pl.Float64()}
CELL_TYPES = {name: _NUMBERS.get(name, pl.String()) for name in Mark._fields}
UNSEEN_TYPES: dict[str, pl.DataType] = {
    "columns": NAMES,
    "key": NAMES,
    "first_row": pl.Int64(),
    "rows": pl.Int64(),
}
CELLS_SHOWN = 20
KEYS_SHOWN = 3
_LONGEST_SHOWN = 40


@dataclass(frozen=True, repr=False, eq=False)
class Errors(Result, Generic[_Rules]):
    """The cells that are likely to be wrong. `len` counts them, and `to_polars` lists them.

    It is true if there is any cell or failure, so ask a checked batch whether it has `passed`.

    Attributes:
        rules: The `RuleSet` that was used, less any rules too loose to check another table.
        unseen: The keys for which stored rules have no value: their `columns`, the `key` as text,
            its `first_row` and the number of its `rows`.
        rows: The number of rows that were looked at.
        min_probability: The least probability of a cell that is listed.
        failures: The drafted checks that a batch fails, each with `kind`, `columns` and `message`.
        tolerance: The share of the rows that may have a listed cell in a table that has `passed`.
        doubts: The reasons to doubt this result.

    Examples:
        >>> import infosift
        >>> rules = infosift.RuleSet.fit({"zip": [3011], "city": ["Bern"]}, [("zip", "city")])
        >>> batch = {"zip": [3011, 8010], "city": ["Genf", "Graz"]}
        >>> errors = rules.check(batch)
        >>> len(errors), errors.unseen["key"].to_list()
        (1, [['8010']])
        >>> errors.apply(batch)["city"].to_list()
        ['Bern', 'Graz']
    """

    rules: _Rules
    unseen: pl.DataFrame
    rows: int
    min_probability: float
    failures: tuple[Failure, ...]
    tolerance: float
    doubts: tuple[Doubt, ...] = field()
    # Whether a batch was checked, and not searched.
    _is_verdict: bool
    _cells: pl.DataFrame
    _repairs: dict[str, Repairs]
    # The row and column of each tied cell. Rivals share a number.
    _ties: dict[tuple[int, str], int]
    # For each cell that the report shows.
    _evidence: dict[tuple[int, str], Evidence]
    # The text of every column, in the rows that the report shows.
    _context: dict[str, dict[int, str | None]]
    _fingerprint: Fingerprint

    def __len__(self) -> int:
        return self._cells.height

    def __bool__(self) -> bool:
        return bool(len(self) or self.failures)

    @property
    def passed(self) -> bool:
        """Whether there are no `failures`, and the rows of listed cells are within `tolerance`."""
        return not self.failures and _marked_rows(self) / max(self.rows, 1) <= self.tolerance

    def to_polars(self) -> pl.DataFrame:
        """One row a cell, likeliest first.

        The columns are `row`, `column`, `value`, `suggestion`, `probability`, `reason`, `kind` and
        `rule`. Rows count from 0, and values are text. A suggestion is null where none is known,
        and empty where the cell should be missing. The rule is null where none bears on the cell.
        """
        return self._cells.clone()

    def to_json(self) -> str:
        """An object with the `cells` and every field. Its `rules` leave out the stored values."""
        rules: Any = self.rules
        frames: Any = {"cells": self._cells.to_dicts(), "unseen": self.unseen.to_dicts()}
        frames["passed"] = self.passed
        pairs = [{"columns": columns, "target": target} for columns, target in rules]
        return json_text(frames | {"rules": pairs} | public_fields(self, but=("rules", "unseen")))

    def to_html(self) -> str:
        """A page for review, with the cells in groups by kind, rule and column.

        Each group shows up to ten of its cells, beside rows that argue against them.
        """
        overview = Summary(_headline(self), notes=_kind_notes(self) + _unseen_notes(self))
        summaries = with_doubts(self, [*_verdict(self), overview])
        groups = grouped(map(Mark._make, self._cells.iter_rows()))
        return marked_rows_page(summaries, groups, SAFE_KINDS, self._evidence, self._context)

    def apply(
        self, data: Data, min_probability: float | None = None, *, accept: Accepted | None = None
    ) -> Data:
        """A copy of the table with the safe repairs written in. Each column keeps its type.

        The safe kinds are `confirmed`, `variant`, `encoding` and `typo`. Any other finding may be
        a rare but true value, so its cell changes only if you accept it.

        A pandas frame comes back as pandas, with its index. Anything else comes back as a Polars
        frame.

        Args:
            data: The table in which the errors were found, in any container. Another is refused.
            min_probability: If given, the findings from this probability are written in place of
                the safe ones, whatever their kind. Ties are left.
            accept: More to write: one kind, several, or the rows of `to_polars()` that you have
                reviewed, as a Polars or pandas frame. You may edit their suggestions. Only such a
                frame can settle a tie.
        """
        table = opened(data, self._fingerprint.known_text).fetched()
        return repaired_copy(data, table, changes_in(self, table, min_probability, accept))

    def _summaries(self, most: int = CELLS_SHOWN) -> list[Summary]:
        rows = []
        for row, name, old, new, p, why, kind, rule in self._cells[: min(most, len(self))].rows():
            texts = _shown(old), "" if new is None else _shown(new)
            rows.append([str(row), name, *texts, probability_text(p), kind, rule or "", why])
        head = [*(name for name in CELL_TYPES if name != "reason"), "reason"]
        notes = more_lines(len(self) - len(rows)) + _kind_notes(self) + _unseen_notes(self)
        cells = Summary(_headline(self), head, rows, "><<<><<<", notes)
        # Beside a failed check, "no cell" would read as a pass.
        if self.failures and not (rows or notes):
            return _verdict(self)
        return [*_verdict(self), cells]


def changes_in(
    errors: Errors[Any], table: Table, min_probability: float | None, accept: Accepted | None
) -> dict[str, Changes]:
    """What `apply` writes, by column."""
    chosen = chosen_repairs(errors._cells, errors._repairs, errors._ties, min_probability, accept)
    known = {name: dict(texts) for name, texts in errors._context.items()}
    for name, repairs in errors._repairs.items():
        known[name].update(zip(repairs.rows.tolist(), repairs.old, strict=True))
    columns = examined_columns(table, errors.rows, errors._fingerprint, known)
    changes = {name: Changes.of(columns[name], *new) for name, new in chosen.items()}
    return {name: own for name, own in changes.items() if len(own.rows)}


def _kind_notes(errors: Errors[Any]) -> list[str]:
    counts = Counter(kind for kind in errors._cells["kind"] if kind in KINDS).most_common()
    safe = [f"{kind} ({count:,})" for kind, count in counts if kind in SAFE_KINDS]
    others = [f"{kind} ({count:,})" for kind, count in counts if kind not in SAFE_KINDS]
    notes = {"Repaired by default": safe, "Left unless accepted": others}
    return [f"{title}: {', '.join(kinds)}" for title, kinds in notes.items() if kinds]


def _marked_rows(errors: Errors[Any]) -> int:
    return len(set(errors._cells["row"].to_list()))


def _verdict(errors: Errors[Any]) -> list[Summary]:
    if notes := list(map(str, errors.failures)):
        return [Summary(f"The batch fails {counted(len(notes), 'check')}", notes=notes)]
    if not errors._is_verdict:
        return []
    line = "The batch passes" if errors.passed else "The batch fails"
    if marked := _marked_rows(errors):
        line += f", with a broken rule in {marked:,} of {counted(errors.rows, 'row')}"
        if errors.tolerance > 0:
            line += f" and a tolerance of {errors.tolerance:g}"
    else:
        line += f" {counted(len(errors.rules), 'rule')}"
    return [Summary(line)]


def _headline(errors: Errors[Any]) -> str:
    cells = counted(len(errors), "cell") if len(errors) else "No cell"
    bar = f"a probability of {errors.min_probability:g} or more"
    return f"{cells} with {bar} of being wrong, in {counted(errors.rows, 'row')}"


def _unseen_notes(errors: Errors[Any]) -> list[str]:
    keys = [
        " + ".join(f"{name} '{_shown(value)}'" for name, value in zip(columns, key, strict=True))
        for columns, key, *_ in errors.unseen.iter_rows()
    ]
    return [f"Keys not seen before: {listed(keys, most=KEYS_SHOWN)}"] if keys else []


def _shown(text: str | None) -> str:
    if not text:
        return MISSING
    return shortened(text if text == text.strip() else f"'{text}'", _LONGEST_SHOWN)
