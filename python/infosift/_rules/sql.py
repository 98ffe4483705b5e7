"""Rules as queries. They are written in standard SQL, which sqlglot turns into each dialect."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from infosift._base.extras import require
from infosift._base.names import unused_name
from infosift._core import native
from infosift._exceptions import InputError
from infosift._rules.checks import BOUNDS, Check, Checks, signed_sum
from infosift._rules.json_values import to_json_values
from infosift._rules.rule import KnownRule

_EVIDENCE = native.DEFAULTS["check_batch"]["evidence"]


class _Habits(NamedTuple):
    """How a database comes to compare values as `check` does."""

    # Byte by byte, whatever the collation.
    exact: str = "{}"
    # As a double, and null for NaN.
    number: str = "CAST({} AS DOUBLE)"
    moment: str = "{}"
    day: str = "CAST({} AS DATE)"
    # Where a column's type does not bind its values: whether one is no number, or no date.
    no_number: str | None = None
    no_date: str | None = None
    # Whether a setting decides what a backslash means.
    shuns_backslashes: bool = False


_WITHOUT_NAN = "NULLIF(CAST({} AS DOUBLE), 'NaN')"
_HABITS = {
    "duckdb": _Habits('{} COLLATE "binary"', _WITHOUT_NAN),
    "postgres": _Habits('{} COLLATE "C"', _WITHOUT_NAN),
    "mysql": _Habits("CAST({} AS BINARY)", shuns_backslashes=True),
    "sqlite": _Habits(
        '{} COLLATE "binary"',
        number="CASE WHEN CAST({0} AS DOUBLE) = {0} OR TYPEOF({0}) = 'integer' "
        "THEN CAST({0} AS DOUBLE) END",
        moment="JULIANDAY({})",
        day="JULIANDAY({})",
        no_number="(TYPEOF({0}) = 'text' AND {0} <> '' AND CAST({0} AS DOUBLE) <> {0})",
        no_date="({0} <> '' AND JULIANDAY({0}) IS NULL)",
    ),
}
_OTHER_NAMES = {"mariadb": "mysql", "postgresql": "postgres"}


def queries(
    rules: Sequence[KnownRule], checks: Checks, table: Sequence[str], dialect: object
) -> list[str]:
    if not isinstance(dialect, str) or not dialect:
        raise InputError(f"dialect takes a name, such as 'postgres', not {dialect!r}")
    dialect = _OTHER_NAMES.get(dialect.lower(), dialect.lower())
    habits, source = _HABITS.get(dialect, _Habits()), f"{'.'.join(map(_quoted, table))} AS t"
    if checks:
        writer = _Writer(source, checks, habits)
        written = [writer.columns()] if checks.types else []
        written += [*map(writer.check, checks.entries), *map(writer.dependency, rules)]
    else:
        # The default stays plain enough for any database.
        plain = _Habits() if dialect == "duckdb" else habits
        written = [_keys_of_several_values(rule, source, plain) for rule in rules]
    if dialect == "duckdb":
        return written
    sqlglot = require("sqlglot", extra="sql")
    try:
        target = sqlglot.Dialect.get_or_raise(dialect)
    except ValueError as error:
        raise InputError(f"dialect: {error}") from None
    return [sqlglot.parse_one(query).sql(target, pretty=True) for query in written]


def _keys_of_several_values(rule: KnownRule, source: str, habits: _Habits) -> str:
    def compared(values: pl.Series) -> str:
        column = _column(values.name)
        if values.dtype == pl.String and habits != _Habits():
            return habits.exact.format(f"CAST({column} AS TEXT)")
        is_float = values.dtype.is_float() and habits.number == _WITHOUT_NAN
        return habits.number.format(column) if is_float else column

    *key, target = map(compared, rule.stored())
    shown = [
        own if own == _column(name) else f"MIN({_column(name)}) AS {_quoted(name)}"
        for name, own in zip(rule.columns, key, strict=True)
    ]
    count = unused_name("distinct_values", {name.lower() for name in rule.names})
    return (
        f"SELECT {', '.join(shown)}, COUNT(DISTINCT {target}) AS {count}\n"
        f"FROM {source}\n"
        f"WHERE {_all(f'{column} IS NOT NULL' for column in key)}\n"
        f"GROUP BY {', '.join(key)}\n"
        f"HAVING COUNT(DISTINCT {target}) > 1"
    )


@dataclass(frozen=True)
class _Writer:
    """A check that lists cells returns their rows, and any other returns one row of counts."""

    source: str
    checks: Checks
    habits: _Habits

    def columns(self) -> str:
        """The database refuses this if a column is not there."""
        names = self.checks.types
        cases = "".join(f" WHEN {test} THEN 1" for test in map(self._is_mistyped, names) if test)
        where = f"CASE{cases} END = 1" if cases else "1 = 0"
        return f"SELECT {', '.join(map(_column, names))}\nFROM {self.source}\nWHERE {where}"

    def check(self, check: Check) -> str:
        kind, share = check["check"], check.get("share", 0)
        if kind == "rows":
            counted = f"(SELECT COUNT(*) AS tested FROM {self.source}) AS c"
            return f"SELECT c.tested\nFROM {counted}\nWHERE c.tested < {check['min']}"
        is_grouped = kind in ("commonest", "unique", "duplicates")
        values = [self._value(name, is_grouped) for name in check["columns"]]
        has_values = _all(f"{self._value(name)} IS NOT NULL" for name in check["columns"])
        if is_grouped:
            rows = f"FROM {self.source} WHERE {'1 = 1' if kind == 'duplicates' else has_values}"
            groups = f"(SELECT COUNT(*) AS n {rows} GROUP BY {', '.join(values)}) AS g"
            broken = "MAX(g.n)" if kind == "commonest" else "SUM(CASE WHEN g.n > 1 THEN g.n END)"
            counts = f"SELECT {broken} AS broken, SUM(g.n) AS tested FROM {groups}"
            if kind != "unique" or share:
                return _if_too_many(counts, check)
            twins = unused_name("same_rows", {name.lower() for name in self.checks.types})
            sizes = f"COUNT(*) OVER (PARTITION BY {', '.join(values)}) AS {twins}"
            return f"SELECT g.*\nFROM (SELECT t.*, {sizes} {rows}) AS g\nWHERE g.{twins} > 1"
        is_broken = self._is_broken(check, values)
        tested = "*" if kind == "gaps" else f"CASE WHEN {has_values} THEN 1 END"
        broken = f"COUNT(CASE WHEN {is_broken} THEN 1 END)"
        counts = f"SELECT {broken} AS broken, COUNT({tested}) AS tested FROM {self.source}"
        if kind in ("shift", "length") or (kind == "gaps" and share):
            return _if_too_many(counts, check)
        too_many = f"\nAND EXISTS ({_if_too_many(counts, check)})" if share else ""
        return f"SELECT t.*\nFROM {self.source}\nWHERE ({is_broken}){too_many}"

    def dependency(self, rule: KnownRule) -> str:
        """Flat, as databases limit how deeply conditions nest."""
        columns, literals = zip(*map(self._compared, rule.stored()), strict=True)
        allowed = defaultdict(list)
        for *key, value in zip(*literals, strict=True):
            is_key = _all(f"{c} = {own}" for c, own in zip(columns, key, strict=False))
            allowed[is_key].append(value)
        cases = "".join(
            f"\nWHEN {key} THEN CASE WHEN {columns[-1]} IN ({', '.join(values)}) THEN 0 ELSE 1 END"
            for key, values in allowed.items()
        )
        where = f"CASE{cases}\nEND = 1" if cases else "1 = 0"
        return f"SELECT t.*\nFROM {self.source}\nWHERE {where}"

    def _is_broken(self, check: Check, values: list[str]) -> str:
        first, *others = values
        match check["check"]:
            case "gaps":
                # A value of another type is no gap.
                wrong = self._is_mistyped(check["columns"][0])
                return f"{first} IS NULL" + (f" AND {wrong} IS NOT TRUE" if wrong else "")
            case "range" | "shift" | "length" as kind:
                if kind == "length":
                    first = f"LENGTH(TRIM({self._present_text(check['columns'][0])}))"
                ends = [(s, check[b]) for s, b in zip("<>", BOUNDS, strict=True) if b in check]
                return " OR ".join(f"{first} {sign} {self._bound(end)}" for sign, end in ends)
            case "categories":
                listed = ", ".join(map(self._text, check["values"]))
                return f"{first} NOT IN ({listed})" if listed else f"{first} IS NOT NULL"
            case "order":
                return f"{first} > {others[0]}"
        rounding, relative = check["rounding"], check["relative"]
        if check["check"] == "sum":
            expected = signed_sum(others, check.get("subtracted", 0), "-")
            size = " + ".join(f"ABS({one})" for one in values)
            slack = f"{sum(rounding)!r} + {relative!r} * ({size})"
        else:
            (a, b), (own, of_a, of_b) = others, rounding
            expected = f"{a} * {b}"
            moved = f"{of_a!r} * ABS({b}) + {of_b!r} * (ABS({a}) + {of_a!r})"
            slack = f"{own!r} + ({moved}) + {relative!r} * ABS({first})"
        excess = f"ABS({first} - ({expected}))"
        # Infinity less infinity is NaN, which some databases put above every number.
        excess = _WITHOUT_NAN.format(excess) if self.habits.number == _WITHOUT_NAN else excess
        return f"{excess} > {slack}"

    def _is_mistyped(self, name: str) -> str | None:
        tests = {"number": self.habits.no_number, "date": self.habits.no_date}
        test = tests.get(self.checks.types[name])
        return test and test.format(_column(name))

    def _value(self, name: str, is_grouped: bool = False) -> str:
        """Null where `check` sees a gap."""
        column, habits = _column(name), self.habits
        match self.checks.types[name]:
            case "text":
                return habits.exact.format(f"({self._present_text(name)})")
            case "number":
                number = habits.number.format(column)
                # Doubles would merge large IDs.
                return f"CASE WHEN {number} IS NOT NULL THEN {column} END" if is_grouped else number
            case "date":
                return habits.moment.format(column)
        return column

    def _present_text(self, name: str) -> str:
        text = f"CAST({_column(name)} AS TEXT)"
        marks = ", ".join(map(self._text, self.checks.marks(name)))
        is_value = f" AND {self.habits.exact.format(text)} NOT IN ({marks})" if marks else ""
        return f"CASE WHEN LENGTH(TRIM({text})) > 0{is_value} THEN {text} END"

    def _compared(self, stored: pl.Series) -> tuple[str, list[str]]:
        """A column of a dependency, and its stored values."""
        kind, values = to_json_values(stored)
        name = stored.name
        if kind == "text" and self.checks.types[name] == "text":
            column = self.habits.exact.format(f"CAST({_column(name)} AS TEXT)")
            return column, list(map(self._text, values))
        if kind == "date" and self.checks.types[name] == "date":
            return self._value(name), list(map(self._bound, values))
        is_finite = kind != "float" or not {"inf", "-inf"}.intersection(values)
        if kind in ("integer", "float", "decimal", "boolean") and is_finite:
            return _column(name), [str(value).upper() for value in values]
        raise InputError(
            f"SQL is not written for the stored {kind} values of column {name!r}; "
            "remove its dependencies from the file of rules"
        )

    def _bound(self, bound: Any) -> str:
        return self.habits.day.format(f"'{bound}'") if isinstance(bound, str) else repr(bound)

    def _text(self, text: str) -> str:
        if "\0" in text:
            raise InputError(f"SQL cannot hold the value {text!r}; remove it from the rules")
        if self.habits.shuns_backslashes and "\\" in text:
            return f"UNHEX('{text.encode().hex()}')"
        return "'" + text.replace("'", "''") + "'"


def _if_too_many(counts: str, check: Check) -> str:
    """The crate's test of a count: Chernoff's bound, where a share is allowed."""
    where = "c.broken > 0"
    if share := check.get("share"):
        broken, tested = "CAST(c.broken AS DOUBLE)", "CAST(c.tested AS DOUBLE)"
        allowed = f"{tested} * {share!r}"
        if rows := check.get("rows"):
            allowed += f" * CASE WHEN c.tested > {rows} THEN {tested} / {rows} ELSE 1 END"
        kept = f"({tested} - {broken})"
        rest = f"CASE WHEN {kept} > 0 THEN {kept} * LN({kept} / ({tested} - {allowed})) ELSE 0 END"
        evidence = f"{broken} * LN({broken} / ({allowed})) + {rest}"
        where = f"CASE WHEN {broken} > {allowed} THEN {evidence} ELSE 0 END > {_EVIDENCE:g}"
    return f"SELECT c.broken, c.tested\nFROM ({counts}) AS c\nWHERE {where}"


def _all(conditions: Iterable[str]) -> str:
    return " AND ".join(conditions)


def _column(name: str) -> str:
    # SQLite reads a bare quoted name that is no column as text, and the test would then pass.
    return f"t.{_quoted(name)}"


def _quoted(name: str) -> str:
    if not name or "\0" in name:
        raise InputError(f"SQL cannot name a table or column {name!r}; rename it")
    return '"' + name.replace('"', '""') + '"'
