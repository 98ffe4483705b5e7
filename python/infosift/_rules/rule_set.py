"""Checks and dependencies, which outlive the table that they came from."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import polars as pl

from infosift._base.names import Names, resolve
from infosift._base.options import real_number, seconds
from infosift._base.words import counted
from infosift._core import native
from infosift._core.running import running
from infosift._doubts import Doubt, raised, warn_of_idle_options
from infosift._exceptions import InputError
from infosift._prepare.loading import opened
from infosift._prepare.roles import Roles
from infosift._present.summary import Summary
from infosift._present.words import more_lines
from infosift._read import Data, Table
from infosift._read.options import KnownText
from infosift._results.errors import Errors
from infosift._results.result import LINES_SHOWN, NAMES, Result
from infosift._rules.checks import Checks
from infosift._rules.draft import drafted
from infosift._rules.file import read_rules, rules_text, write_rules
from infosift._rules.pandera_schema import schema_of
from infosift._rules.rule import KnownRule, RulePairs, parse_rules
from infosift._rules.run import DEFAULTS, Run
from infosift._rules.sql import queries
from infosift._rules.verdict import Batch


@dataclass(frozen=True, repr=False, eq=False)
class RuleSet(Result):
    """What later batches of a table must obey: checks of its columns, and dependencies.

    Make one with `fit` or `load`, or take the `rules` of `find_errors`. `len` counts the rules of
    every kind. Iterating gives the dependencies, as the pairs of columns and target that `fit`
    takes.

    Examples:
        >>> import infosift
        >>> rules = infosift.RuleSet.fit({"status": ["open", "closed", "held"] * 20})
        >>> rules.check({"status": ["open", "held"]}).passed
        True
        >>> print(rules.check({"status": ["open", "clsoed"]}).failures[0])
        categories: 1 of 2 rows breaks “status is 'closed', 'held' or 'open'”
    """

    _rules: tuple[KnownRule, ...]
    _checks: Checks = field(default_factory=lambda: Checks({}, ()))
    _doubts: tuple[Doubt, ...] = field(default_factory=tuple)

    def __post_init__(self) -> None:
        if not all(isinstance(rule, KnownRule) for rule in self._rules):
            raise InputError("make a RuleSet with RuleSet.fit(data) or RuleSet.load(path)")

    @property
    def doubts(self) -> tuple[Doubt, ...]:  # type: ignore[override]
        """The reasons to doubt a draft, or the file that was loaded. They are not saved."""
        return self._doubts

    @classmethod
    def fit(
        cls,
        data: Data,
        rules: RulePairs | None = None,
        *,
        columns: Names | None = None,
        exclude: Names = (),
        time_limit: float | None = native.DEFAULTS["draft_checks"]["time_limit"],
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Draft rules from a good table, or learn the values of dependencies that you name.

        A draft has the columns and their types, ranges and shifts, categories, gaps, uniqueness,
        arithmetic, orders of dates and dependencies, as far as the table's own parts bear them
        out. Of a named dependency, each key gets its commonest value, or all that tie for it.

        Args:
            data: A frame, a dict of columns, a 2-D array or a file path.
            rules: Pairs of columns and target, such as `[("zip", "city"), (["a", "b"], "c")]`,
                or rules of a `profile`. If any are named, nothing is drafted.
            columns: The columns to draft rules for; by default, all.
            exclude: Columns to leave out of the draft.
            time_limit: Seconds after which no more rules between columns are drafted.
            threads: By default, the cores that the process may use.
            progress: Whether to show progress; by default, on a terminal or in a notebook.
        """
        table = opened(data)
        if rules is None:
            names = Roles.of(table.names, ..., columns, exclude).candidates
            with running(threads, progress) as runner:
                return cls(*drafted(runner, table, names, seconds(time_limit)))
        warn_of_idle_options("named rules", columns=columns is not None, exclude=exclude != ())
        known = parse_rules(rules, table.names)
        if not known:
            raise InputError("rules is empty; name at least one, such as ('zip', 'city')")
        with running(threads, progress) as runner:
            fitted = Run.of(runner, table, known, min_probability=1).rules_with_values()
        for rule in fitted:
            if rule.stored()[0].is_empty():
                raise InputError(f"no row has a value in every column of the rule {rule}")
        return cls(fitted)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote, or that was written by hand in its format."""
        rules, checks, doubts = read_rules(path)
        return cls(rules, checks, raised(doubts))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules as JSON. If that fails, a file that was at `path` stays as it was."""
        write_rules(self._rules, self._checks, path)

    def check(
        self,
        batch: Data,
        tolerance: float = native.DEFAULTS["check_batch"]["tolerance"],
        *,
        min_probability: float = DEFAULTS["min_probability"],
        threads: int | None = None,
        progress: bool | None = None,
    ) -> "Errors[RuleSet]":
        """Check a batch. The result has `passed`, the `failures`, and the cells at fault.

        A key that a dependency has never seen is no violation, and is listed in `unseen`.

        Args:
            batch: A frame, a dict of columns, a 2-D array or a file path.
            tolerance: The share of the rows that may break rules. Their cells are still listed.
            min_probability: Up to 0.5, at least one cell is reported for each violation.
            threads: By default, the cores that the process may use.
            progress: Whether to show progress; by default, on a terminal or in a notebook.
        """
        min_probability = real_number("min_probability", min_probability, most=1)
        tolerance = real_number("tolerance", tolerance, most=1)
        with running(threads, progress) as runner:
            if self._checks:
                checked = Batch(opened(batch, _known_text(self)), self._checks)
                return checked.errors(runner, self, self._rules, tolerance, min_probability)
            run = Run.of(runner, *open_for(self, batch), min_probability=min_probability)
        return replace(run.errors(self), tolerance=tolerance, _is_verdict=True)

    def to_sql(self, table: str | Sequence[str], dialect: str = "duckdb") -> list[str]:
        """One query for each row of `to_polars()`. It returns rows only if `table` breaks the rule.

        The queries of a draft agree with `check`. In a set of dependencies alone, each returns the
        keys that have several values in `table`.

        Args:
            table: Its name, or the parts of its name, such as `("shop", "orders")`.
            dialect: "duckdb", "sqlite", "postgres", "mysql" or "mariadb", which are tested, or any
                other that sqlglot writes. All but the first need the extra `sql`.
        """
        parts = [table] if isinstance(table, str) else table
        if not (isinstance(parts, Sequence) and parts and all(isinstance(p, str) for p in parts)):
            raise InputError(f"table takes a name, or a list of the parts of one, not {table!r}")
        return queries(self._rules, self._checks, parts, dialect)

    def to_pandera(self) -> Any:
        """A pandera `DataFrameSchema` for pandas frames. It needs the extra `pandera`."""

        def check_alone(rules: tuple[KnownRule, ...], checks: Checks, frame: Data) -> Any:
            return RuleSet(rules, checks).check(frame, progress=False)

        return schema_of(self._rules, self._checks, check_alone)

    def to_polars(self) -> pl.DataFrame:
        """One row a rule, with its `columns`, `kind` and wording as `rule`.

        A dependency also has its `target` and the number of its stored `values`.
        """
        rows: list[Any] = [(on, None, None, kind, to) for kind, on, to in self._checks.described()]
        for rule in self._rules:
            size = len(rule.stored()[0])
            rows.append((list(rule.columns), rule.target, size, "dependency", str(rule)))
        schema: Any = {"columns": NAMES, "target": str, "values": int, "kind": str, "rule": str}
        return pl.DataFrame(rows, schema, orient="row")

    def to_json(self) -> str:
        """What `save` writes."""
        return rules_text(self._rules, self._checks)

    def __len__(self) -> int:
        return len(self._checks) + len(self._rules)

    def __iter__(self) -> Iterator[tuple[tuple[str, ...], str]]:
        return ((rule.columns, rule.target) for rule in self._rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleSet) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(tuple(self))

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        frame = self.to_polars()
        shown = frame[:most].rows()
        notes = more_lines(len(self) - len(shown))
        headline = counted(len(self), "rule")
        if self._checks:
            rows = [[kind, to + (f", for {n:,} keys" if n else "")] for *_, n, kind, to in shown]
            return [Summary(headline, ["kind", "rule"], rows, "<<", notes)]
        rows = [[", ".join(left), to, f"{n:,}"] for left, to, n, *_ in shown]
        return [Summary(headline, frame.columns[:3], rows, "<<>", notes)]


def _known_text(rules: RuleSet) -> KnownText:
    """In a file, what the rules hold as text stays text."""
    texts = (name for name, kind in rules._checks.types.items() if kind == "text")
    known = defaultdict[str, set[str]](set, {name: set() for name in texts})
    for check in rules._checks.entries:
        if check["check"] == "categories":
            known[check["columns"][0]].update(check["values"])
    for series in (series for rule in rules._rules for series in rule.stored()):
        if series.dtype == pl.String:
            known[series.name].update(series.to_list())
    return dict(known)


def open_for(rules: RuleSet, data: Data) -> tuple[Table, list[KnownRule]]:
    """A table that has all the columns of the dependencies, and those."""
    table = opened(data, _known_text(rules))
    for rule in rules._rules:
        resolve(rule.names, table.names, f"the rule {rule}")
    return table, list(rules._rules)
