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
from infosift._core.requests import RawTable
from infosift._encode.texts import as_text
from infosift._read import Table
from infosift._read.engine import with_engine
from infosift._results.errors import CELL_TYPES, UNSEEN_TYPES, Errors
from infosift._results.failure import Failure
from infosift._results.repairs import Repairs
from infosift._rules.checks import BOUNDS, Check, Checks, allowance, expectation, ticks
from infosift._rules.rule import KnownRule
from infosift._rules.run import Run, context_of, shown_cells
from infosift._rules.typed import ANY, in_types, raw_columns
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
        names = [name for name in table.names if types.get(name, ANY) != ANY]
        loaded = table.load(names or table.names[:1])
        self.rows = len(loaded[0]) if loaded else 0
        # A nested column is of no type, and cannot be shown.
        self.sources = {
            name: one for name, one in zip(names, loaded, strict=False) if _is_plain(one.dtype)
        }
        self.lacking += [name for name in names if name not in self.sources]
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
            if check["check"] != "rows":
                runnable += [check] * (self.rows > 0 and self.typed.keys() >= {*check["columns"]})
            elif self.rows < check["min"]:
                message = f"the batch has {counted(self.rows, 'row')}, and needs {check['min']:,}"
                yield _as_a_whole(Failure("rows", (), message))
        for check, outcome in zip(
            runnable, self._outcomes(runner, runnable, tolerance), strict=True
        ):
            kind, names, rule = check["check"], tuple(check["columns"]), expectation(check)
            message = _message(outcome["broken"], outcome["tested"], rule, allowance(check))
            failure = Failure(kind, names, message)
            rows = np.array(outcome["rows"], np.intp)
            yield Breach(
                kind, names[kind == "order"], rule, rows, failure if outcome["fails"] else None
            )

    def _outcomes(self, runner: native.Runner, checks: list[Check], tolerance: float) -> Any:
        if not checks:
            return ()
        listing = {check["columns"][0] for check in checks if check["check"] in _OF_TEXTS}
        raw = {one.name: one for one in raw_columns(self.typed, self.checks.types, listing)}
        requests = []
        for check in checks:
            name = check["columns"][0]
            days = {bound: check[bound] for bound in BOUNDS if isinstance(check.get(bound), str)}
            requests.append(check | {bound: float(ticks(day)) for bound, day in days.items()})
            # A value that cannot be read is no gap.
            if check["check"] == "gaps" and len(unreadable := self.typed[name].unreadable):
                missing, twin = np.array(raw[name].missing), unused_name(name, raw)
                missing[unreadable] = False
                raw[twin] = raw[name]._replace(
                    name=twin, values=missing.view("u1"), missing=missing
                )
                requests[-1]["columns"] = [twin]
        options = {"checks": requests, "tolerance": tolerance}
        return native.check_batch(runner, RawTable(list(raw.values())), options)

    def errors(
        self,
        runner: native.Runner,
        rule_set: _Rules,
        rules: Sequence[KnownRule],
        tolerance: float,
        min_probability: float,
    ) -> Errors[_Rules]:
        breaches = list(self.breaches(runner, tolerance))
        usable = {
            name
            for name, (values, unreadable) in self.typed.items()
            if values.count() or not len(unreadable)
        }
        if rules := [rule for rule in rules if usable.issuperset(rule.names)]:
            table = Table(lambda names: map(self._comparable, names), tuple(self.sources))
            found = Run.of(runner, table, rules, min_probability=min_probability).errors(rule_set)
        else:
            found = _no_errors(rule_set, self.rows, min_probability)
        at_fault = [one._replace(failure=None) for one in breaches if len(one.rows)]
        cells = with_engine(_joined, found._cells, at_fault, self.sources) if at_fault else None
        cells = found._cells if cells is None else cells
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
    return f"{broken:,} of {counted(tested, 'row')} break{'s' * (broken == 1)} “{rule}{allowed}”"


def _no_repairs(source: pl.Series) -> Repairs:
    return Repairs(np.zeros(0, np.intp), [], source.alias("").clear())


def _no_errors(rules: _Rules, rows: int, min_probability: float) -> Errors[_Rules]:
    return Errors(
        rules=rules,
        unseen=pl.DataFrame(schema=UNSEEN_TYPES),
        rows=rows,
        min_probability=min_probability,
        failures=(),
        tolerance=0.0,
        doubts=(),
        _is_verdict=True,
        _cells=pl.DataFrame(schema=CELL_TYPES),
        _repairs={},
        _ties={},
        _evidence={},
        _context={},
        _fingerprint=Fingerprint({}, {}),
    )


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
