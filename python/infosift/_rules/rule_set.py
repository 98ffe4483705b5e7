"""Rules with their expected values, which outlive the table that they came from."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from infosift._base.names import resolve
from infosift._base.options import real_number
from infosift._base.words import counted
from infosift._core.running import running
from infosift._exceptions import InputError
from infosift._present.summary import Summary
from infosift._read import Data, Table, open_table
from infosift._read.options import ALL_MARKS
from infosift._results.errors import Errors
from infosift._results.result import LINES_SHOWN, NAMES, Result
from infosift._rules.file import read_rules, rules_text, write_rules
from infosift._rules.rule import KnownRule, RulePairs, parse_rules
from infosift._rules.run import DEFAULTS, Run
from infosift._rules.sql import violations_query


@dataclass(frozen=True, repr=False, eq=False)
class RuleSet(Result):
    """Rules such as zip → city, each with the value that it expects for every key.

    Make one with `fit` or `load`, or take the `rules` of `find_errors`. Iterating gives pairs of
    columns and target, as `fit` takes them.

    Examples:
        >>> import infosift
        >>> known = {"zip": [3011, 8010], "city": ["Bern", "Graz"]}
        >>> list(infosift.RuleSet.fit(known, [("zip", "city")]))
        [(('zip',), 'city')]
    """

    _rules: tuple[KnownRule, ...]

    def __post_init__(self) -> None:
        if not all(isinstance(rule, KnownRule) for rule in self._rules):
            raise InputError("make a RuleSet with RuleSet.fit(data, rules) or RuleSet.load(path)")

    @classmethod
    def fit(
        cls,
        data: Data,
        rules: RulePairs,
        *,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Learn the expected values of rules that you vouch for.

        Each key gets its commonest value. Where several tie, all of them are allowed.

        Args:
            data: A frame, a dict of columns, a 2-D array or a file path.
            rules: Pairs of columns and target, such as `[("zip", "city"), (["a", "b"], "c")]`,
                or rules of a `profile`.
            threads: By default, the cores that the process may use.
            progress: Whether to show progress; by default, on a terminal or in a notebook.
        """
        table = open_table(data)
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
        return cls(read_rules(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules as JSON. If that fails, a file that was at `path` stays as it was."""
        write_rules(self._rules, path)

    def check(
        self,
        batch: Data,
        *,
        min_probability: float = DEFAULTS["min_probability"],
        threads: int | None = None,
        progress: bool | None = None,
    ) -> "Errors[RuleSet]":
        """Find the cells of a batch that differ from the stored values, or lack one.

        A key that a rule has never seen is no violation, and is listed in the result's `unseen`.

        Args:
            batch: A frame, a dict of columns, a 2-D array or a file path.
            min_probability: Up to 0.5, at least one cell is reported for each violation.
            threads: By default, the cores that the process may use.
            progress: Whether to show progress; by default, on a terminal or in a notebook.
        """
        min_probability = real_number("min_probability", min_probability, most=1)
        table, known = open_for(self, batch)
        with running(threads, progress) as runner:
            run = Run.of(runner, table, known, min_probability=min_probability)
        return run.errors(self)

    def to_sql(self, table: str | Sequence[str]) -> list[str]:
        """One query for each rule, which returns the keys that have several values in `table`.

        Args:
            table: Its name, or the parts of its name, such as `("shop", "orders")`.
        """
        parts = [table] if isinstance(table, str) else table
        if not (isinstance(parts, Sequence) and parts and all(isinstance(p, str) for p in parts)):
            raise InputError(f"table takes a name, or a list of the parts of one, not {table!r}")
        return [violations_query(rule, parts) for rule in self._rules]

    def to_polars(self) -> pl.DataFrame:
        """One row a rule, with `columns`, `target` and the number of stored `values`."""
        rows = [(list(rule.columns), rule.target, len(rule.stored()[0])) for rule in self._rules]
        schema = {"columns": NAMES, "target": pl.String(), "values": pl.Int64()}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def to_json(self) -> str:
        """What `save` writes."""
        return rules_text(self._rules)

    def __len__(self) -> int:
        return len(self._rules)

    def __iter__(self) -> Iterator[tuple[tuple[str, ...], str]]:
        return ((rule.columns, rule.target) for rule in self._rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleSet) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(tuple(self))

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        frame = self.to_polars()
        rows = [[", ".join(left), to, f"{n:,}"] for left, to, n in frame[:most].rows()]
        more = len(self) - len(rows)
        notes = [f"… and {more:,} more; to_polars() has them all."] if more else []
        return [Summary(counted(len(self), "rule"), frame.columns, rows, "<<>", notes)]


def open_for(rules: RuleSet, data: Data) -> tuple[Table, list[KnownRule]]:
    """A table that has all the rules' columns. In a file, what they hold as text stays text."""
    known_text = defaultdict[str, set[str]](set)
    for series in (series for rule in rules._rules for series in rule.stored()):
        if series.dtype == pl.String:
            known_text[series.name].update(ALL_MARKS.intersection(series.to_list()))
    table = open_table(data, known_text)
    for rule in rules._rules:
        resolve(rule.names, table.names, f"the rule {rule}")
    return table, list(rules._rules)
