"""From a good table to the checks and dependencies that the core drafts for it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from infosift._core import native
from infosift._core.requests import Answer, RawTable
from infosift._doubts import Doubt, raised
from infosift._exceptions import InputError
from infosift._read import Table
from infosift._rules.checks import BOUNDS, MARKS, MICROSECONDS_A_DAY, Check, Checks
from infosift._rules.rule import KnownRule
from infosift._rules.typed import ANY, in_types, raw_columns, type_of, with_iso_dates

# From the year 1 to the year 9999, as databases hold them.
_DAYS = range(-719_162, 2_932_897)


def drafted(
    runner: native.Runner, table: Table, names: Sequence[str], time_limit: float | None
) -> tuple[tuple[KnownRule, ...], Checks, tuple[Doubt, ...]]:
    sources = dict(zip(names, with_iso_dates(table.load(names)), strict=True))
    if sources[names[0]].is_empty():
        raise InputError("the table has no rows; draft the rules from a good table")
    types = {name: type_of(source) for name, source in sources.items()}
    sources = {name: source for name, source in sources.items() if types[name] != ANY}
    # A mark such as "NA" is a value only if it comes to be listed, and else a gap in a new draft.
    texts = [name for name in sources if types[name] == "text"]
    lists = ({"check": "categories", "columns": [name], "values": MARKS} for name in texts)
    checks = Checks(types, tuple(lists))
    found: Answer = {"checks": (), "lookups": (), "doubts": ()}
    while True:
        raw = raw_columns(in_types(sources, checks), types, spelled=types)
        if raw:
            found = native.draft_checks(runner, RawTable(raw), {"time_limit": time_limit})
        entries = [{"check": "rows", "min": 1}, *(_entry(one, types) for one in found["checks"])]
        kept = (one for one in entries if one["check"] != "range" or one.keys() & set(BOUNDS))
        checks = Checks(types, tuple(kept))
        if all(set(checks.marks(one.name)).isdisjoint(one.texts) for one in raw if one.texts):
            break
    rules = (
        KnownRule((one["key"],), one["target"]).with_values(sources, one["examples"])
        for one in found["lookups"]
    )
    return tuple(rules), checks, raised(found["doubts"])


def with_relations(
    rules: Sequence[KnownRule], relations: Sequence[Answer], sources: Mapping[str, pl.Series]
) -> Checks:
    """The sums, products and orders that `find_errors` found, as checks to go with its `rules`."""
    names, entries = list(sources), []
    types = {name: type_of(sources[name]) for rule in rules for name in rule.names}
    for relation in relations if ANY not in types.values() else ():
        kind, columns = relation["form"], [names[at] for at in relation["columns"]]
        own = dict.fromkeys(columns, "date" if kind == "order" else "number")
        if all(_holds_only(sources[name], own, name) for name in own):
            fields = () if kind == "order" else ("rounding", "relative", "subtracted")
            slack = {field: relation[field] for field in fields}
            entries.append(_entry({"check": kind, "columns": columns, "share": 0} | slack, own))
            types |= own
    return Checks({name: types[name] for name in names if entries and name in types}, (*entries,))


def _holds_only(source: pl.Series, types: dict[str, str], name: str) -> bool:
    """The core reads past words among numbers, for which a check would reject every batch."""
    if type_of(source) != "text":
        return type_of(source) == types[name]
    with suppress(InputError):
        return not len(in_types({name: source}, Checks(types, ()))[name].unreadable)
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
