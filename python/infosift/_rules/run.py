"""One call of the core, from a table and its known rules to named findings."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from infosift._core import native
from infosift._core.requests import Answer
from infosift._doubts import raised
from infosift._encode.column import Column
from infosift._encode.texts import texts_at
from infosift._prepare.loading import height, load
from infosift._prepare.prepared import prepare
from infosift._present.marked_rows import Evidence, Mark, grouped
from infosift._read import Table
from infosift._results.errors import CELL_TYPES, UNSEEN_TYPES, Errors
from infosift._results.repairs import Repairs
from infosift._rules.reasons import Reasons
from infosift._rules.rule import KnownRule
from infosift._rules.stacked import stacked
from infosift._write.fingerprint import Fingerprint

DEFAULTS = native.DEFAULTS["find_errors"]

_Rules = TypeVar("_Rules")

_TICKS_A_DAY = {"ms": 864e5, "us": 864e8, "ns": 864e11}


@dataclass(frozen=True)
class Run:
    rows: int
    sources: dict[str, pl.Series]
    # As the core saw them, with the stored values below.
    columns: dict[str, pl.Series]
    # The sources again, coded where that was done for the core.
    coded: list[pl.Series | Column]
    found: Answer
    # One for each of the answer's rules. The known ones come first.
    rules: list[KnownRule]
    min_probability: float

    @classmethod
    def of(
        cls,
        runner: native.Runner,
        table: Table,
        known: Sequence[KnownRule],
        columns_to_search: Collection[str] = (),
        **options: Any,
    ) -> Self:
        """The `options` are those of the crate's `ErrorOptions`."""
        used = {*columns_to_search, *(name for rule in known for name in rule.names)}
        # A set of no rules still counts the rows.
        sources = load(table, used or table.names[:1])
        rows, (columns, spans) = height(table, sources), stacked(sources, known)
        prepared = prepare(Table.of(columns), spelled=columns)
        options["search"] = bool(columns_to_search)
        options["day_lengths"] = {
            name: _TICKS_A_DAY[one.dtype.time_unit]
            for name, one in columns.items()
            if isinstance(one.dtype, pl.Datetime)
        }
        options["stored_rows"] = height(table, columns) - rows
        options["confirmed"] = [
            {
                "columns": rule.columns,
                "target": rule.target,
                "stored": None if span is None else {"start": span.start, "end": span.stop},
            }
            for rule, span in zip(known, spans, strict=True)
        ]
        found = native.find_errors(runner, prepared.table, options)
        others = [KnownRule(one["columns"], one["target"]) for one in found["rules"][len(known) :]]
        is_plain = not known and options["stored_rows"] == 0
        # Below a batch, values of another type may change how its own are coded.
        every = [*sources.values(), *(series for rule in known for series in rule.stored())]
        typed = {one.name for one in every if not is_plain and one.dtype != pl.String}
        coded = [
            source if name in typed else prepared.columns[name].head(rows)
            for name, source in sources.items()
        ]
        rules = [*known, *others]
        return cls(rows, sources, columns, coded, found, rules, options["min_probability"])

    @classmethod
    def of_nothing(cls, rows: int, min_probability: float) -> Self:
        """For a batch that no dependency applies to."""
        return cls(rows, {}, {}, [], {"cells": (), "rules": (), "doubts": ()}, [], min_probability)

    def rules_with_values(self) -> tuple[KnownRule, ...]:
        """Those that can check another table."""
        kept = []
        for rule, used in zip(self.rules, self.found["rules"], strict=True):
            if used["examples"] is not None:
                kept.append(rule.with_values(self.sources, used["examples"]))
            elif rule.values is not None:
                kept.append(rule)
        return tuple(kept)

    def errors(self, rules: _Rules) -> Errors[_Rules]:
        cells = self.found["cells"]
        reasons = Reasons(self.columns, self.rules, cells)
        by_column = defaultdict(list)
        for cell in cells:
            by_column[cell["column"]].append(cell)
        repairs = {}
        for name, own in by_column.items():
            values = texts_at(self.sources[name], [cell["row"] for cell in own])
            for cell, value in zip(own, values, strict=True):
                cell["value"], cell["suggestion"] = value, reasons.suggestion(cell)
                cell["reason"] = reasons.of(cell)
            repairs[name] = _repairs(self.columns[name], own)
        fields = {field: [cell[field] for cell in cells] for field in CELL_TYPES}
        fields["rule"] = list(map(reasons.rule, cells))
        frame = pl.DataFrame(fields, schema=CELL_TYPES)
        evidence = self._evidence(shown_cells(frame))
        return Errors(
            rules=rules,
            unseen=self._unseen(),
            rows=self.rows,
            min_probability=self.min_probability,
            failures=(),
            tolerance=0.0,
            doubts=raised(self.found["doubts"]),
            _is_verdict=False,
            _cells=frame,
            _repairs=repairs,
            _ties=self._ties(),
            _evidence=evidence,
            _context=context_of(evidence, self.sources),
            _fingerprint=Fingerprint.of(self.coded),
        )

    def _evidence(self, shown: Collection[tuple[int, str]]) -> dict[tuple[int, str], Evidence]:
        return {
            at: (
                tuple(cell["related"] if cell["rule"] is None else self.rules[cell["rule"]].names),
                tuple(cell["witnesses"]),
            )
            for cell in self.found["cells"]
            if (at := (cell["row"], cell["column"])) in shown
        }

    def _ties(self) -> dict[tuple[int, str], int]:
        """The tied cells. Rivals share a number."""
        tied = [cell for cell in self.found["cells"] if cell["rival"] is not None]
        rows = [cell["row"] for cell in tied]
        texts = cache(lambda name: texts_at(self.columns[name], rows))
        numbers: dict[object, int] = {}
        ties = {}
        for at, cell in enumerate(tied):
            row, name, rule = cell["row"], cell["column"], cell["rule"]
            tie: object = (row, frozenset((name, cell["rival"])))
            if cell["rival"] == name and rule is not None:
                tie = (rule, *(texts(key)[at] for key in self.rules[rule].columns))
            ties[row, name] = numbers.setdefault(tie, len(numbers))
        return ties

    def _unseen(self) -> pl.DataFrame:
        keys: dict[tuple[tuple[str, ...], int], Any] = {}
        for rule in self.found["rules"]:
            names, firsts = rule["columns"], [key["first_row"] for key in rule["unseen"]]
            texts = [texts_at(self.sources[name], firsts) for name in names]
            for row, unseen, *key in zip(firsts, rule["unseen"], *texts, strict=True):
                keys[names, row] = (list(names), key, row, unseen["rows"])
        return pl.DataFrame(list(keys.values()), schema=UNSEEN_TYPES, orient="row")


def shown_cells(cells: pl.DataFrame) -> set[tuple[int, str]]:
    """The row and column of each cell that the report shows."""
    groups = grouped(map(Mark._make, cells.iter_rows()))
    return {(mark.row, mark.column) for group in groups for mark in group.shown}


def context_of(
    evidence: Mapping[tuple[int, str], Evidence], sources: Mapping[str, pl.Series]
) -> dict[str, dict[int, str | None]]:
    """The text of every column, in the rows of these cells and of their witnesses."""
    rows = sorted({row for (own, _), (_, others) in evidence.items() for row in (own, *others)})
    return {
        name: dict(zip(rows, texts_at(source, rows) if rows else (), strict=True))
        for name, source in sources.items()
    }


def _repairs(column: pl.Series, cells: list[Answer]) -> Repairs:
    cells = [cell for cell in cells if cell["repair"] is not None]
    if column.dtype == pl.String:
        texts = [None if cell["repair"] == "" else cell["suggestion"] for cell in cells]
        new = pl.Series(texts, dtype=pl.String)
    else:
        copied = [cell for cell in cells if isinstance(cell["repair"], int)]
        written = [cell for cell in cells if isinstance(cell["repair"], str)]
        new = column[np.array([cell["repair"] for cell in copied], np.uint32)]
        for cell, is_lost in zip(written, _as_type(written, column.dtype).is_null(), strict=True):
            # The type cannot hold it, as whole numbers cannot hold 4.5.
            if is_lost and cell["repair"]:
                cell["repair"] = cell["suggestion"] = None
        written = [cell for cell in written if cell["repair"] is not None]
        cells, new = copied + written, new.append(_as_type(written, column.dtype))
    rows = np.array([cell["row"] for cell in cells], np.intp)
    return Repairs(rows, [cell["value"] for cell in cells], new)


def _as_type(cells: list[Answer], dtype: pl.DataType) -> pl.Series:
    """Only numbers get a new text. A cell of another type can only be emptied."""
    if not (cells and dtype.is_numeric()):
        return pl.Series([None] * len(cells), dtype=dtype)
    texts = pl.Series([cell["repair"] or None for cell in cells], dtype=pl.String)
    return texts.cast(dtype, strict=False)
