"""From a good table to the checks and dependencies that the core drafts for it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from infosift._core import native
from infosift._core.requests import Answer, RawTable
from infosift._doubts import Doubt, raised
from infosift._exceptions import InputError
from infosift._read import Table
from infosift._rules.checks import BOUNDS, MICROSECONDS_A_DAY, Check, Checks
from infosift._rules.json_values import as_stored
from infosift._rules.rule import KnownRule
from infosift._rules.typed import ANY, in_types, raw_columns, type_of

# From the year 1 to the year 9999, as databases hold them.
_DAYS = range(-719_162, 2_932_897)


def drafted(
    runner: native.Runner, table: Table, names: Sequence[str], time_limit: float | None
) -> tuple[tuple[KnownRule, ...], Checks, tuple[Doubt, ...]]:
    sources = dict(zip(names, table.load(names), strict=True))
    if sources[names[0]].is_empty():
        raise InputError("the table has no rows; draft the rules from a good table")
    types = {name: type_of(source) for name, source in sources.items()}
    typed = in_types({name: sources[name] for name in names if types[name] != ANY}, types)
    found: Answer = {"checks": (), "lookups": (), "doubts": ()}
    if typed:
        raw = RawTable(raw_columns(typed, types, spelled=types))
        found = native.draft_checks(runner, raw, {"time_limit": time_limit})
    entries = [{"check": "rows", "min": 1}, *(_entry(check, types) for check in found["checks"])]
    entries = [one for one in entries if one["check"] != "range" or one.keys() & set(BOUNDS)]
    rules = []
    for lookup in found["lookups"]:
        key, target, rows = lookup["key"], lookup["target"], np.array(lookup["examples"], np.uint32)
        values = {name: as_stored(sources[name][rows]) for name in (key, target)}
        rules.append(KnownRule((key,), target, pl.DataFrame(values)))
    return tuple(rules), Checks(types, tuple(entries)), raised(found["doubts"])


def _entry(check: Answer, types: Mapping[str, str]) -> Check:
    """Without the fields that say nothing."""
    entry = {"check": check["check"], "columns": check["columns"]} | check
    if types[check["columns"][0]] == "date":
        for bound, outward in zip(BOUNDS, (math.floor, math.ceil), strict=True):
            if entry.get(bound) is not None:
                day = outward(entry[bound] / MICROSECONDS_A_DAY)
                entry[bound] = str(np.datetime64(day, "D")) if day in _DAYS else None
    entry["share"] = entry.pop("share") or None
    return {name: _short(value) for name, value in entry.items() if value is not None}


def _short(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_short, value))
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole else value  # type: ignore[call-overload]
