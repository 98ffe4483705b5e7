"""The types and checks in a file of rules. People edit these, so nothing odd is passed over."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from datetime import date
from typing import Any, NamedTuple

from infosift._base.words import counted, listed
from infosift._rules.checks import BOUNDS, Check, Checks
from infosift._rules.typed import ANY, TYPES

_VALUED = tuple(kind for kind in TYPES if kind != ANY)
_ANY_NUMBER = 10**9


class _Shape(NamedTuple):
    least_columns: int
    most_columns: int
    types: tuple[str, ...]
    needed: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


_SHAPES = {
    "rows": _Shape(0, 0, (), ("min",)),
    "gaps": _Shape(1, 1, _VALUED),
    "range": _Shape(1, 1, ("number", "date"), optional=BOUNDS),
    "shift": _Shape(1, 1, ("number", "date"), optional=BOUNDS),
    "categories": _Shape(1, 1, ("text",), ("values",)),
    "length": _Shape(1, 1, ("text",), optional=BOUNDS),
    "commonest": _Shape(1, 1, _VALUED, ("share",)),
    "unique": _Shape(1, _ANY_NUMBER, _VALUED, optional=("rows",)),
    "duplicates": _Shape(1, _ANY_NUMBER, _VALUED, optional=("rows",)),
    "sum": _Shape(2, _ANY_NUMBER, ("number",), optional=("rounding", "relative", "subtracted")),
    "product": _Shape(3, 3, ("number",), optional=("rounding", "relative")),
    "order": _Shape(2, 2, ("date",)),
}
# What floating point may lose in an equation that was written without its "relative".
_RELATIVE = 1e-12


def parse_checks(types: object, entries: object) -> Checks:
    """Raises a ValueError that says what to mend."""
    if not isinstance(types, dict) or not isinstance(entries, list):
        raise ValueError('the file is damaged: "columns" must be an object, and "checks" a list')
    for name, kind in types.items():
        if not _is_text(name) or kind not in TYPES:
            raise ValueError(f"column {name!a} has type {kind!a}; give {_either(TYPES)}")
    checks = []
    for number, entry in enumerate(entries, 1):
        entry = entry if isinstance(entry, dict) else {}
        try:
            checks.append(_parse_check(entry, types))
        except ValueError as error:
            where = f", on {entry['columns']!a}," if "columns" in entry else ""
            raise ValueError(f"check {number}{where} is damaged: {error}") from None
    return Checks(types, tuple(checks))


def refuse_others(entry: Mapping[str, Any], fields: Collection[str]) -> None:
    if others := [field for field in entry if field not in fields]:
        raise ValueError(f"there is no field {others[0]!a}; give {_either(fields)}")


def _either(words: Collection[str]) -> str:
    return listed([f'"{word}"' for word in words], last="or", most=len(words))


def _parse_check(entry: Check, types: Mapping[str, str]) -> Check:
    kind = entry.get("check")
    if not isinstance(kind, str) or kind not in _SHAPES:
        raise ValueError(f'"check" must be {_either(_SHAPES)}, not {kind!a}')
    shape = _SHAPES[kind]
    usual = ("columns", "share") if shape.types else ()
    refuse_others(entry, dict.fromkeys(("check", *usual, *shape.needed, *shape.optional)))
    if lacking := [field for field in (*usual[:1], *shape.needed) if field not in entry]:
        raise ValueError(f'it needs "{lacking[0]}"')
    names = _columns(entry.get("columns", []), kind, types)

    def require(field: str, is_right: Callable[[Any], bool], what: str) -> None:
        if field in entry and not is_right(entry[field]):
            raise ValueError(f'"{field}" must be {what}, not {ascii(entry[field])[:60]}')

    for field in ("share", "relative"):
        require(field, lambda value: _is_number(value) and 0 <= value <= 1, "from 0 to 1")
    for field in ("rows", "min") if kind == "rows" else ("rows",):
        require(field, lambda n: type(n) is int and 0 < n < 2**63, "a whole number from 1")
    terms = range(len(names) - 1)
    require("subtracted", lambda n: type(n) is int and n in terms, "fewer than the sum's terms")
    require("values", lambda values: _are_all(values, _is_text), "a list of texts")
    steps = f"a list of {len(names)} numbers from 0, one for each column"
    require("rounding", lambda some: _are_all(some, _is_step) and len(some) == len(names), steps)
    if shape.optional == BOUNDS:
        for bound in BOUNDS:
            if types[names[0]] == "date":
                require(bound, _is_day, 'like "2024-02-29"')
            else:
                require(bound, _is_number, "a number")
        bounds = [entry[bound] for bound in BOUNDS if bound in entry]
        if not bounds or bounds[0] > bounds[-1]:
            raise ValueError('it needs "min" or "max", and "min" may not be above "max"')
    if "rounding" in shape.optional:
        entry.setdefault("rounding", [0] * len(names))
        entry.setdefault("relative", _RELATIVE)
    return entry


def _columns(names: Any, kind: str, types: Mapping[str, str]) -> list[str]:
    least, most, allowed, *_ = _SHAPES[kind]
    if not (_are_all(names, _is_text) and least <= len(names) <= most):
        count = f"{least} or more names" if most > least else counted(least, "name")
        raise ValueError(f'"columns" must be a list of {count}')
    for name in names:
        if name not in types:
            raise ValueError(f'{name!r} is not among the "columns" at the top of the file')
        if types[name] not in allowed:
            raise ValueError(f"{name!r} has type {types[name]}, and must be {_either(allowed)}")
    return list(names)


def _are_all(values: object, is_right: Callable[[Any], bool]) -> bool:
    return isinstance(values, list) and all(map(is_right, values))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not re.search("[\ud800-\udfff]", value)


def _is_number(value: Any) -> bool:
    return (
        math.isfinite(value) if type(value) is float else type(value) is int and abs(value) < 2**63
    )


def _is_step(value: Any) -> bool:
    return _is_number(value) and value >= 0


def _is_day(value: object) -> bool:
    try:
        return isinstance(value, str) and date.fromisoformat(value).isoformat() == value
    except ValueError:
        return False
