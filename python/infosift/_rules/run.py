"""One call of the core, from a table and its known rules to named findings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from infosift._core import native
from infosift._core.requests import CellFinding, UsedRule
from infosift._core.running import running
from infosift._encode.texts import texts_at
from infosift._read import Table
from infosift._results.errors import CELL_TYPES, ROWS_IN_REPORT, UNSEEN_TYPES, Errors
from infosift._results.repairs import Repairs
from infosift._rules.coding import CodedColumn
from infosift._rules.reasons import Reasons
from infosift._rules.rule import KnownRule
from infosift._rules.values import as_stored
from infosift._write.fingerprint import Fingerprint

_Rules = TypeVar("_Rules")


@dataclass(frozen=True)
class Run:
    columns: dict[str, CodedColumn]
    findings: list[CellFinding]
    # As the core has them, and by name. The known rules come first.
    used: list[UsedRule]
    rules: list[KnownRule]
    min_probability: float

    @classmethod
    def of(
        cls,
        table: Table,
        names: Sequence[str],
        known: Sequence[KnownRule],
        *,
        search: bool,
        min_probability: float,
        threads: int | None,
        progress: bool | None,
    ) -> Self:
        stored = defaultdict(list)
        for series in (series for rule in known for series in rule.stored()):
            stored[series.name].append(series)
        columns = {one.name: CodedColumn.of(one, stored[one.name]) for one in table.load(names)}
        positions = {name: position for position, name in enumerate(names)}
        stored_codes = {name: iter(column.parts[1:]) for name, column in columns.items()}
        confirmed = [
            (
                [positions[name] for name in rule.columns],
                positions[rule.target],
                [next(stored_codes[series.name]) for series in rule.stored()] or None,
            )
            for rule in known
        ]
        coded = [column.for_core() for column in columns.values()]
        with running(threads, progress) as runner:
            findings, used = native.find_errors(runner, coded, confirmed, search, min_probability)
        found = [
            KnownRule(tuple(names[position] for position in left), names[target])
            for left, target, *_ in used[len(known) :]
        ]
        return cls(columns, findings, used, [*known, *found], min_probability)

    def rules_with_values(self) -> tuple[KnownRule, ...]:
        """Those that can check another table."""
        kept = []
        for rule, (_, _, examples, _) in zip(self.rules, self.used, strict=True):
            if examples is not None:
                rows = np.asarray(examples, np.uint32)
                values = {name: as_stored(self.columns[name].source[rows]) for name in rule.names}
                kept.append(KnownRule(rule.columns, rule.target, pl.DataFrame(values)))
            elif rule.values is not None:
                kept.append(rule)
        return tuple(kept)

    def errors(self, rules: _Rules) -> Errors[_Rules]:
        names, reasons = list(self.columns), Reasons(self.columns, self.rules)
        by_column = defaultdict(list)
        for position, finding in enumerate(self.findings):
            by_column[names[finding[1]]].append(position)
        cells: list[Any] = [None] * len(self.findings)
        repairs = {}
        for name, positions in by_column.items():
            own = [self.findings[position] for position in positions]
            values = texts_at(self.columns[name].source, [finding[0] for finding in own])
            for position, finding, value in zip(positions, own, values, strict=True):
                row, _, probability, repair, _, _, rival, kind, rule = finding
                reason = reasons.of(name, finding)
                if rival is not None:
                    other = "another row's" if names[rival] == name else names[rival]
                    reason += f"; {other} is as likely to be the wrong cell"
                suggestion = reasons.labels(name)[repair] if isinstance(repair, int) else repair
                rule_text = None if rule is None else str(self.rules[rule])
                cells[position] = (
                    row,
                    name,
                    value,
                    suggestion,
                    probability,
                    reason,
                    kind,
                    rule_text,
                )
            repairs[name] = _repairs(self.columns[name], own, values)
        fields = zip(*cells, strict=True) if cells else [()] * len(CELL_TYPES)
        frame = pl.DataFrame(dict(zip(CELL_TYPES, fields, strict=True)), schema=CELL_TYPES)
        shown = list(dict.fromkeys(finding[0] for finding in self.findings))[:ROWS_IN_REPORT]
        context = {name: texts_at(column.source, shown) for name, column in self.columns.items()}
        rows = len(self.columns[names[0]].source) if names else 0
        fingerprint = Fingerprint.of(column.source for column in self.columns.values())
        return Errors(
            rules,
            self._unseen(),
            rows,
            self.min_probability,
            frame,
            repairs,
            self._ties(),
            context,
            fingerprint,
        )

    def _ties(self) -> dict[tuple[int, str], int]:
        """The tied cells. Rivals share a number."""
        names, ties = list(self.columns), {}
        numbers: dict[object, int] = {}
        for row, column, *_, rival, _, rule in self.findings:
            if rival is None:
                continue
            tie: object = (row, frozenset((column, rival)))
            if rival == column and rule is not None:
                tie = (rule, *(self.columns[key].parts[0][row] for key in self.rules[rule].columns))
            ties[row, names[column]] = numbers.setdefault(tie, len(numbers))
        return ties

    def _unseen(self) -> pl.DataFrame:
        keys: dict[tuple[tuple[str, ...], int], Any] = {}
        for rule, (*_, unseen) in zip(self.rules, self.used, strict=True):
            firsts = [row for row, _ in unseen]
            texts = [texts_at(self.columns[name].source, firsts) for name in rule.columns]
            for (row, count), *key in zip(unseen, *texts, strict=True):
                keys[rule.columns, row] = (list(rule.columns), key, row, count)
        return pl.DataFrame(list(keys.values()), schema=UNSEEN_TYPES, orient="row")


def _repairs(column: CodedColumn, own: list[CellFinding], values: list[str | None]) -> Repairs:
    kept = [at for at, one in enumerate(own) if one[3] is not None]
    repairs: list[Any] = [own[at][3] for at in kept]
    if column.values.dtype == pl.String:
        labels = column.values.to_list()
        texts = [labels[one] if isinstance(one, int) else one or None for one in repairs]
        new = pl.Series(texts, dtype=pl.String)
    else:
        new = column.values[np.asarray(repairs, np.uint32)]
    rows = np.array([own[at][0] for at in kept], np.intp)
    return Repairs(rows, np.array([own[at][2] for at in kept]), [values[at] for at in kept], new)
