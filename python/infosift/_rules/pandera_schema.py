"""Rules as a pandera schema for pandas frames."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from infosift._base.extras import require
from infosift._rules.checks import Check, Checks, allowance, expectation
from infosift._rules.rule import KnownRule

# Checks a frame against a set of just these dependencies and checks.
CheckAlone: TypeAlias = Callable[[tuple[KnownRule, ...], Checks, Any], Any]


def schema_of(rules: Sequence[KnownRule], checks: Checks, check_alone: CheckAlone) -> Any:
    """A check becomes one of pandera's own where that means the same, and else calls ours."""
    pandera = require("pandera.pandas", extra="pandera")
    types = checks.types or {name: "any" for rule in rules for name in rule.names}
    settings = {name: {"nullable": True} for name in types}
    own, ours = defaultdict[str, list[Any]](list), []

    def add(kind: str, wording: str, rules: tuple[KnownRule, ...], part: Checks) -> None:
        def passes(frame: Any) -> Any:
            found = check_alone(rules, part, frame)
            if not len(found):
                return found.passed
            is_kept = ~np.isin(np.arange(len(frame)), found.to_polars()["row"].to_numpy())
            return require("pandas", extra="pandera").Series(is_kept, frame.index)

        ours.append(pandera.Check(passes, name=kind, error=wording, ignore_na=False))

    if checks.types:
        add("columns", "each column is of its type", (), Checks(types, ()))
    for check in checks.entries:
        names = check.get("columns", [])
        match check["check"], _is_plain(check, types):
            case "gaps", True:
                settings[names[0]]["nullable"] = False
            case "range", True:
                bounds = {"min": pandera.Check.ge, "max": pandera.Check.le}
                own[names[0]] += [make(check[at]) for at, make in bounds.items() if at in check]
            case kind, _:
                # The lists cannot fail here, but say which marks are values.
                lists = [one | {"share": 1} for name in names for one in checks.listed(name)]
                part = Checks({name: types[name] for name in names}, (check, *lists))
                add(kind, expectation(check) + allowance(check), (), part)
    for rule in rules:
        part = Checks({name: types[name] for name in rule.names if checks}, ())
        add("dependency", str(rule), (rule,), part)
    columns = {name: pandera.Column(checks=own[name], **settings[name]) for name in types}
    return pandera.DataFrameSchema(columns, checks=ours)


def _is_plain(check: Check, types: dict[str, str]) -> bool:
    """Whether no row may break it, and pandas sees the values as we do."""
    if check.get("share") or "columns" not in check:
        return False
    # To pandas, blank text is a value. It cannot compare dates with and without a zone.
    kinds = {"gaps": ("number", "boolean", "date"), "range": ("number",)}
    return types[check["columns"][0]] in kinds.get(check["check"], ())
