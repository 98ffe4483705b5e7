"""From a good table to the checks and dependencies that the core drafts for it."""

import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from infosift._core import native
from infosift._core.requests import Answer
from infosift._doubts import Doubt, raised
from infosift._exceptions import InputError
from infosift._prepare.loading import height, load
from infosift._prepare.prepared import prepare
from infosift._read import Table
from infosift._rules.checks import BOUNDS, MARKS, MICROSECONDS_A_DAY, Check, Checks
from infosift._rules.rule import KnownRule
from infosift._rules.typed import ANY, holding_marks, in_types, type_of, with_iso_dates

# From the year 1 to the year 9999, as databases hold them.
_DAYS = range(-719_162, 2_932_897)
_ANY_ROW: Check = {"check": "rows", "min": 1}


def drafted(
    runner: native.Runner, table: Table, names: Sequence[str], time_limit: float | None
) -> tuple[tuple[KnownRule, ...], Checks, tuple[Doubt, ...]]:
    deadline = None if time_limit is None else time.monotonic() + time_limit
    sources = with_iso_dates(load(table, names))
    if not height(table, sources):
        raise InputError("the table has no rows; draft the rules from a good table")
    types = {name: type_of(source) for name, source in sources.items()}
    sources = {name: source for name, source in sources.items() if types[name] != ANY}
    # A mark such as "NA" is a value only if it comes to be listed, and else a gap. The columns
    # that hold one settle that first, with no time for rules between them.
    marked = holding_marks({name: sources[name] for name in sources if types[name] == "text"})
    lists = ({"check": "categories", "columns": [name], "values": MARKS} for name in marked)
    checks, _ = _settled(runner, marked, Checks(types, tuple(lists)), deadline=0)
    checks, found = _settled(runner, sources, checks, deadline)
    rules = (
        KnownRule((one["key"],), one["target"]).with_values(sources, one["examples"])
        for one in found["lookups"]
    )
    # The core knows only the time that was left.
    doubts = (d | {"seconds": time_limit} if "seconds" in d else d for d in found["doubts"])
    return tuple(rules), checks, raised(doubts)


def _settled(
    runner: native.Runner, sources: Mapping[str, pl.Series], checks: Checks, deadline: float | None
) -> tuple[Checks, Answer]:
    """Drafts until each mark that was taken for a value is listed. `checks` lists those to try."""
    if not sources:
        return Checks(checks.types, (_ANY_ROW,)), {"lookups": (), "doubts": ()}
    while True:
        values = {name: one.values for name, one in in_types(sources, checks).items()}
        table = prepare(Table.of(values), spelled=values).table
        left = None if deadline is None else max(deadline - time.monotonic(), 0)
        found = native.draft_checks(runner, table, {"time_limit": left})
        entries = (_entry(one, checks.types) for one in found["checks"])
        kept = (one for one in entries if one["check"] != "range" or one.keys() & set(BOUNDS))
        checks = Checks(checks.types, (_ANY_ROW, *kept))
        texts = (column for column in table.columns if column.texts)
        if all(set(checks.marks(one.name)).isdisjoint(one.texts) for one in texts):
            return checks, found


def with_relations(
    rules: Sequence[KnownRule], relations: Sequence[Answer], sources: Mapping[str, pl.Series]
) -> Checks:
    """The sums, products and orders that `find_errors` found, as checks to go with its `rules`."""
    names, entries = list(sources), []
    types = {name: type_of(sources[name]) for rule in rules for name in rule.names}
    for relation in relations if ANY not in types.values() else ():
        kind, columns = relation["form"], [names[at] for at in relation["columns"]]
        own = dict.fromkeys(columns, "date" if kind == "order" else "number")
        if all(_holds_only(sources[name], own[name]) for name in own):
            fields = () if kind == "order" else ("rounding", "relative", "subtracted")
            slack = {field: relation[field] for field in fields}
            entries.append(_entry({"check": kind, "columns": columns, "share": 0} | slack, own))
            types |= own
    return Checks({name: types[name] for name in names if entries and name in types}, (*entries,))


def _holds_only(source: pl.Series, kind: str) -> bool:
    """The core reads past words among numbers, for which a check would reject every batch."""
    if type_of(source) != "text":
        return type_of(source) == kind
    with suppress(InputError):
        return not len(in_types({"": source}, Checks({"": kind}, ()))[""].unreadable)
    return False


def _entry(check: Answer, types: Mapping[str, str]) -> Check:
    """Without the fields that say nothing."""
    entry = {"check": check["check"], "columns": check["columns"]} | check
    if types[check["columns"][0]] == "date":
        for bound, outward in zip(BOUNDS, (math.floor, math.ceil), strict=True):
            if entry.get(bound) is not None:
                day = outward(entry[bound] / MICROSECONDS_A_DAY)
                entry[bound] = str(np.datetime64(day, "D")) if day in _DAYS else None
    for field in ("subtracted", "share"):
        entry[field] = entry.pop(field, None) or None
    return {name: _short(value) for name, value in entry.items() if value is not None}


def _short(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_short, value))
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole else value  # type: ignore[call-overload]
