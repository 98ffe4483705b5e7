"""Gives kinds to the findings of b81b99b, which stored only a reason in words for each."""

import re
from collections.abc import Iterable
from typing import Any

import polars as pl

from infosift._core import native
from infosift._encode.texts import as_text

_TIE = re.compile(r"; (?P<rival>[^;]*) is as likely to be the wrong cell$")
_RULE = re.compile(r"(?:missing, but )?(?P<key>.*?') go(?:es)? with (?P<rest>.*)", re.DOTALL)
_AGREEING = re.compile(r" in ([\d,]+) of ([\d,]+) rows$")
_BY_START = {
    "a placeholder for": "placeholder",
    "has a unit": "unit",
    "has characters that": "garbled",
    "nearly all values": "shape",
}


def with_kinds(fields: dict[str, Any]) -> dict[str, Any]:
    """A finding gets a safe kind only if what was stored proves it.

    The breach of a rule that was named without its values reads like any other, and so becomes an
    `exception`.
    """
    stored = {str(rule): rule for rule in fields["rules"]._rules}
    allowed = {text: set(as_text(rule.values[rule.target])) for text, rule in stored.items()}
    has_one_value = {
        text: len({row[:-1] for row in rule.values.iter_rows()}) == rule.values.height
        for text, rule in stored.items()
    }
    kinds, rules, ties = [], [], {}
    numbers: dict[object, int] = {}
    for row, name, old, new, probability, reason in fields["_cells"].iter_rows():
        about = _RULE.match(reason)
        rule = _rule(about, name, fields["_context"]) if about else None
        by_text = native.kind_of_respelling(old, new) if old and new and probability > 0.5 else None
        if tie := _TIE.search(reason):
            kind = "tie"
            rivals: object = (row, frozenset((name, tie["rival"])))
            if about and tie["rival"] == "another row's":
                rivals = (name, about["key"])
            ties[row, name] = numbers.setdefault(rivals, len(numbers))
        elif not (old or "").strip():
            kind = "gap"
        elif (
            reason.endswith(" in the rules") and probability > 0.5 and has_one_value.get(rule or "")
        ):
            kind = "confirmed"
        elif by_text in ("variant", "encoding") or (
            by_text
            and rule in allowed
            and old not in allowed[rule]
            and _is_strong(probability, reason)
        ):
            kind = by_text
        elif about:
            kind = "key" if new is None else "exception"
        else:
            kind = next(
                (k for start, k in _BY_START.items() if reason.startswith(start)), "spelling"
            )
        kinds.append(kind)
        rules.append(rule)
    more = [pl.Series("kind", kinds, pl.String), pl.Series("rule", rules, pl.String)]
    return fields | {"_cells": fields["_cells"].hstack(more), "_ties": ties}


def _rule(about: re.Match[str], column: str, names: Iterable[str]) -> str:
    """From "zip '1' goes with 'Bern' in …", or "zip '1' goes with city 'Bern', but …"."""
    name = "|".join(map(re.escape, names))
    key = re.findall(rf"(?:^|', |' and )({name}) (?=')", about["key"])
    target = re.match(rf"({name}) '", about["rest"])
    return f"{', '.join(key)} → {target[1] if target else column}"


def _is_strong(probability: float, reason: str) -> bool:
    counts = _AGREEING.search(reason)
    agreeing, rows = (int(one.replace(",", "")) for one in counts.groups()) if counts else (0, 1)
    return min(probability, agreeing / rows) >= 0.9
