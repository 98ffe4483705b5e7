"""The stored format of a rule set. docs/batches.md specifies it."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

import polars as pl

from infosift._base.destination import Destination, FileKind, as_path, starts_with
from infosift._base.words import listed
from infosift._core.requests import Answer
from infosift._exceptions import InputError
from infosift._rules.checks import Checks
from infosift._rules.checks_file import parse_checks, refuse_others
from infosift._rules.json_values import TYPES, from_json_values, to_json_values
from infosift._rules.rule import KnownRule
from infosift._rules.typed import ANY

FORMAT = "infosift-rules"
VERSION = 2
MAX_BYTES = 128 << 20

# The dependencies, the checks, and the doubts about the file.
_Content: TypeAlias = tuple[tuple[KnownRule, ...], Checks, list[Answer]]

_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def rules_text(rules: Sequence[KnownRule], checks: Checks) -> str:
    """Each column, check and key has a line of its own, for people to edit and compare.

    Dependencies alone need only version 1, which earlier releases can read.
    """
    head = f'"format": "{FORMAT}",\n  "version": {VERSION if checks else 1}'
    if checks:
        types = ",".join(f"\n    {_json(name)}: {_json(t)}" for name, t in checks.types.items())
        entries = ",".join(f"\n    {_json(check)}" for check in checks.entries)
        head += f',\n  "columns": {{{types}\n  }},\n  "checks": [{entries}\n  ]'
    body = ",".join(map(_rule_text, rules))
    return f'{{\n  {head},\n  "rules": [{body}\n  ]\n}}\n'


def _rule_text(rule: KnownRule) -> str:
    types, values = zip(*map(to_json_values, rule.stored()), strict=True)
    lines = ",".join(f"\n        {_json(row)}" for row in zip(*values, strict=True))
    return f"""
    {{
      "columns": {_json(rule.columns)},
      "target": {_json(rule.target)},
      "types": {_json(types)},
      "values": [{lines}
      ]
    }}"""


def write_rules(rules: Sequence[KnownRule], checks: Checks, path: str | os.PathLike[str]) -> None:
    content, file = rules_text(rules, checks).encode(), as_path(path)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: the rules need over {MAX_BYTES >> 20} MB; fit fewer of them")
    try:
        _parse(content)
    except ValueError as error:
        raise InputError(f"{path}: not saved, as it would not load again: {error}") from None
    if not (rules or checks) and has_rules(file):
        raise InputError(
            f"{path}: the set is empty, and would replace the rules in this file; "
            "name another file, or delete this one"
        )
    Destination(file, RULES).write(content)


def has_rules(path: Path) -> bool:
    """Rules that are damaged, or in a later format, count too."""
    if not path.is_file():
        return False
    try:
        return any(read_rules(path)[:2])
    except InputError:
        return _names_the_format(path)


def _is_file_of_rules(path: Path) -> bool:
    if _names_the_format(path):
        return True
    try:
        read_rules(path)  # One that was written by hand may name its format last.
    except InputError:
        return False
    return True


_names_the_format = starts_with(rb'\s*\{[^{\[]*"format"\s*:\s*"%b"' % FORMAT.encode())
RULES = FileKind("a file of rules", _is_file_of_rules)


def read_rules(path: str | os.PathLike[str]) -> _Content:
    source = as_path(path)
    try:
        with source.open("rb") as file:
            is_oversized = source.stat().st_size > MAX_BYTES
            content = b"" if is_oversized else file.read(MAX_BYTES + 1)
        if is_oversized or len(content) > MAX_BYTES:
            raise ValueError(f"a file of rules may have at most {MAX_BYTES >> 20} MB")
        return _parse(content)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _parse(content: bytes) -> _Content:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        # Deleting the last line of a list leaves a comma behind.
        has_comma = re.search(rb",\s*\n\s*[]}]", content)
        hint = "; no comma may precede a closing bracket" if has_comma else ""
        raise ValueError(f"the file is damaged, or is not JSON: {error}{hint}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'not a file of rules, which has "format": "{FORMAT}"')
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise ValueError('the file is damaged: "version" must be a whole number from 1')
    if version > VERSION:
        raise ValueError(
            f"the rules are in version {version} of the format, and this infosift reads up to "
            f"version {VERSION}; upgrade infosift"
        )
    checks = Checks({}, ())
    if version > 1:
        json.loads(content, object_pairs_hook=_refuse_repeats)
        refuse_others(document, ("format", "version", "columns", "checks", "rules"))
        document = {"columns": {}, "checks": [], "rules": []} | document
        checks = parse_checks(document["columns"], document["checks"])
    if not isinstance(document.get("rules"), list):
        raise ValueError('the file is damaged: "rules" must be a list')
    rules = []
    for number, entry in enumerate(document["rules"], 1):
        try:
            rules.append(_parse_rule(entry if isinstance(entry, dict) else {}))
            if version > 1:
                refuse_others(entry, ("columns", "target", "types", "values"))
            for name in rules[-1].names if checks else ():
                if checks.types.get(name, ANY) == ANY:
                    raise ValueError(f'{name!r} has no type among the "columns" at the top')
        except ValueError as error:
            raise ValueError(f"rule {number} is damaged: {error}") from None
    doubts = [{"kind": "checks_ignored"}] if version == 1 and "checks" in document else []
    return tuple(rules), checks, doubts


def _refuse_repeats(fields: list[tuple[str, object]]) -> None:
    for name, count in Counter(name for name, _ in fields).items():
        if count > 1:
            raise ValueError(f"the file is damaged: {name!a} stands twice in one object")


def _parse_rule(entry: dict[str, Any]) -> KnownRule:
    columns, target, types, rows = map(entry.get, ("columns", "target", "types", "values"))
    if not (_is_list_of(columns, str) and columns and isinstance(target, str)):
        raise ValueError('"columns" must be a list of names, and "target" a name')
    names = [name.encode().decode() for name in (*columns, target)]
    if len(set(names)) < len(names):
        raise ValueError("a column is named twice")
    if not (_is_list_of(types, str) and len(types) == len(names) and set(types) <= set(TYPES)):
        choices = listed(list(TYPES), last="or", most=len(TYPES))
        raise ValueError(f'"types" must give each column and the target one of {choices}')
    if not (_is_list_of(rows, list) and all(len(row) == len(names) for row in rows)):
        raise ValueError(f'"values" must be a list of lists, each of {len(names)} values')
    series = {}
    for position, (name, type_name) in enumerate(zip(names, types, strict=True)):
        try:
            series[name] = from_json_values(type_name, [row[position] for row in rows])
        except ValueError as error:
            raise ValueError(f"in column {name!r}, {error}") from None
    return KnownRule(tuple(columns), target, pl.DataFrame(series))


def _is_list_of(value: object, kind: type) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
