"""Runs the checks of a rule set on a batch, and joins their findings to its dependencies'."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.names import unused_name
from infosift._base.words import counted, quoted
from infosift._core import native
from infosift._encode.texts import as_text
from infosift._prepare.loading import height, load
from infosift._prepare.prepared import prepare
from infosift._read import Table
from infosift._read.engine import rechunked, with_engine
from infosift._results.errors import Errors
from infosift._results.failure import Failure
from infosift._results.repairs import Repairs
from infosift._rules.checks import BOUNDS, Check, Checks, allowance, expectation, ticks
from infosift._rules.rule import KnownRule
from infosift._rules.run import Run, context_of, shown_cells
from infosift._rules.typed import ANY, in_types
from infosift._write.fingerprint import Fingerprint

_Rules = TypeVar("_Rules")
# Every cell of a large batch may fail. The report shows later ones without their rows.
_MOST_WITH_ROWS = 100_000
_OF_TEXTS = ("categories", "length")


class Breach(NamedTuple):
    """The rows at fault under one check, and its failure if the tolerance does not cover them."""

    kind: str
    column: str
    rule: str
    rows: NDArray[Any]
    failure: Failure | None


class Batch:
    """The columns that a set expects, as far as the batch has them."""

    def __init__(self, table: Table, checks: Checks) -> None:
        self.checks, types = checks, checks.types
        self.lacking = [name for name in types if name not in table.names]
        loaded = load(table, (name for name in types if types[name] != ANY))
        self.rows = height(table, loaded)
        # A nested column is of no type, and cannot be shown.
        self.sources = {name: one for name, one in loaded.items() if _is_plain(one.dtype)}
        self.lacking += [name for name in loaded if name not in self.sources]
        self.typed = in_types(self.sources, checks)

    def breaches(self, runner: native.Runner, tolerance: float) -> Iterator[Breach]:
        if self.lacking:
            message = f"the batch has no usable column {quoted(self.lacking, 'or')}"
            yield _as_a_whole(Failure("columns", tuple(self.lacking), message))
        for name, (_, rows) in self.typed.items():
            if len(rows):
                rule = f"{name} is of type {self.checks.types[name]}"
                failure = Failure("type", (name,), _message(len(rows), self.rows, rule))
                is_tolerated = len(rows) / self.rows <= tolerance
                yield Breach("type", name, rule, rows, None if is_tolerated else failure)
        runnable = []
        for check in self.checks.entries:
            if check["check"] == "rows" and self.rows < check["min"]:
                message = f"the batch has {counted(self.rows, 'row')}, and needs {check['min']:,}"
                yield _as_a_whole(Failure("rows", (), message))
            elif self.rows and "columns" in check and self.typed.keys() >= {*check["columns"]}:
                runnable.append(check)
        outcomes = self._outcomes(runner, runnable, tolerance) if runnable else ()
        for check, outcome in zip(runnable, outcomes, strict=True):
            kind, names, rule = check["check"], tuple(check["columns"]), expectation(check)
            message = _message(outcome["broken"], outcome["tested"], rule, allowance(check))
            failure, rows = Failure(kind, names, message), np.array(outcome["rows"], np.intp)
            at_fault = names[1] if kind == "order" else names[0]
            yield Breach(kind, at_fault, rule, rows, failure if outcome["fails"] else None)

    def _outcomes(self, runner: native.Runner, checks: list[Check], tolerance: float) -> Any:
        columns, requests = {name: one.values for name, one in self.typed.items()}, []
        for check in checks:
            values, unreadable = self.typed[check["columns"][0]]
            days = {bound: check[bound] for bound in BOUNDS if isinstance(check.get(bound), str)}
            requests.append(check | {bound: float(ticks(day)) for bound, day in days.items()})
            # A value that cannot be read is no gap, so the gaps are counted in a twin.
            if check["check"] == "gaps" and len(unreadable):
                twin = unused_name("twin", columns)
                columns[twin] = values.to_physical().cast(pl.Float64).clone().scatter(unreadable, 0)
                requests[-1]["columns"] = [twin]
        listing = {check["columns"][0] for check in checks if check["check"] in _OF_TEXTS}
        table = prepare(Table.of(columns), spelled=listing).table
        return native.check_batch(runner, table, {"checks": requests, "tolerance": tolerance})

    def errors(
        self,
        runner: native.Runner,
        rule_set: _Rules,
        rules: Sequence[KnownRule],
        tolerance: float,
        min_probability: float,
    ) -> Errors[_Rules]:
        breaches = list(self.breaches(runner, tolerance))
        readable = {name for name, one in self.typed.items() if not len(one.unreadable)}
        usable = readable.union(name for name, one in self.typed.items() if one.values.count())
        if rules := [rule for rule in rules if usable.issuperset(rule.names)]:
            table = Table.of({name: self._comparable(name) for name in self.sources})
            run = Run.of(runner, table, rules, min_probability=min_probability)
        else:
            run = Run.of_nothing(self.rows, min_probability)
        found = run.errors(rule_set)
        at_fault = [one._replace(failure=None) for one in breaches if len(one.rows)]
        cells = found._cells
        if at_fault:
            cells = with_engine(_joined, cells, at_fault, rechunked(self.sources))
        shown = shown_cells(cells[: min(cells.height, _MOST_WITH_ROWS)])
        evidence = dict.fromkeys(shown, ((), ())) | found._evidence
        none = {one.column: _no_repairs(self.sources[one.column]) for one in at_fault}
        return replace(
            found,
            failures=tuple(one.failure for one in breaches if one.failure),
            tolerance=tolerance,
            _is_verdict=True,
            _cells=cells,
            _repairs=none | found._repairs,
            _evidence=evidence,
            _context=context_of(evidence, self.sources),
            _fingerprint=Fingerprint.of(self.sources.values()),
        )

    def _comparable(self, name: str) -> pl.Series:
        """Dependencies read text for themselves, but do not take 1 for true."""
        source, (values, _) = self.sources[name], self.typed[name]
        is_recast = pl.Boolean in (source.dtype, values.dtype) and source.dtype != pl.String
        return values if is_recast else source


def _is_plain(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype == pl.Object)


def _as_a_whole(failure: Failure) -> Breach:
    return Breach(failure.kind, "", "", np.zeros(0, np.intp), failure)


def _message(broken: int, tested: int, rule: str, allowed: str = "") -> str:
    verb = "breaks" if broken == 1 else "break"
    return f"{broken:,} of {counted(tested, 'row')} {verb} “{rule}{allowed}”"


def _no_repairs(source: pl.Series) -> Repairs:
    return Repairs(np.zeros(0, np.intp), [], source.alias("").clear())


def _joined(
    cells: pl.DataFrame, breaches: Sequence[Breach], sources: Mapping[str, pl.Series]
) -> pl.DataFrame:
    """A cell is listed once, and by a dependency if one lists it, as that has a suggestion."""
    frames = [cells]
    for kind, name, rule, rows, _ in breaches:
        own = pl.DataFrame({"row": rows, "value": as_text(sources[name][rows])})
        texts = {"column": name, "reason": f"breaks “{rule}”", "kind": kind, "rule": rule}
        own = own.with_columns(**{field: pl.lit(text) for field, text in texts.items()})
        frames.append(own.with_columns(probability=1.0))
    joined = pl.concat(frames, how="diagonal_relaxed")
    joined = joined.unique(["row", "column"], keep="first", maintain_order=True)
    return joined.sort("probability", "row", descending=[True, False], maintain_order=True)
