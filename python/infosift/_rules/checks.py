"""The types and checks of a rule set, as its file holds them, and their wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from infosift._base.words import counted, listed
from infosift._read.options import RARER_MARKS, USUAL_MARKS

# The fields of the crate's `Check`, except that the bounds of dates are text. There is one more
# kind, "rows", which has no columns.
Check: TypeAlias = dict[str, Any]

BOUNDS = ("min", "max")
MICROSECONDS_A_DAY = 86_400 * 10**6
MARKS = sorted((USUAL_MARKS | RARER_MARKS) - {""})
_VALUES_SHOWN = 5


@dataclass(frozen=True)
class Checks:
    """What a batch must do, dependencies aside. `types` has every column that it must have."""

    types: dict[str, str]
    entries: tuple[Check, ...]

    def __len__(self) -> int:
        return bool(self.types) + len(self.entries)

    def listed(self, name: str) -> list[Check]:
        """The lists of a column's categories."""
        return [c for c in self.entries if c["check"] == "categories" and c["columns"] == [name]]

    def marks(self, name: str) -> list[str]:
        """The texts that are gaps in a column, as they are in a file, unless they are listed."""
        values = {value for check in self.listed(name) for value in check["values"]}
        return [mark for mark in MARKS if mark not in values]

    def described(self) -> list[tuple[str, list[str], str]]:
        """The kind, columns and wording of each, after one for the types."""
        expected = f"has {counted(len(self.types), 'column')}, each of its type"
        first = [("columns", list(self.types), expected)] if self.types else []
        return first + [
            (check["check"], list(check.get("columns", ())), expectation(check) + allowance(check))
            for check in self.entries
        ]


def ticks(day: str) -> int:
    return int(np.datetime64(day, "D").astype(np.int64)) * MICROSECONDS_A_DAY


def expectation(check: Check) -> str:
    """What the check asks of a row."""
    first, *others = names = check.get("columns", [""])
    match check["check"]:
        case "rows":
            return f"has at least {counted(check['min'], 'row')}"
        case "gaps":
            return f"{first} has a value"
        case "range" | "shift" | "length" as kind:
            low, high = (str(check.get(bound, "")).removesuffix(".0") for bound in BOUNDS)
            one_side = f"{low} or more" if low else f"{high} or less"
            span = low if low == high else f"from {low} to {high}" if low and high else one_side
            return f"{first} has {span} characters" if kind == "length" else f"{first} is {span}"
        case "categories":
            values = list(map(repr, check["values"]))
            is_short = 0 < len(values) <= _VALUES_SHOWN
            choice = listed(values, "or") if is_short else f"one of {len(values)} values"
            return f"{first} is {choice}"
        case "commonest":
            return f"{first} is not its commonest value"
        case "unique":
            return f"no other row has the same {listed(names)}"
        case "duplicates":
            return "no other row is the same"
        case "sum":
            return f"{first} = {signed_sum(others, check.get('subtracted', 0))}"
        case "product":
            return f"{first} = {' × '.join(others)}"
        case _:
            return f"{first} is not after {others[0]}"


def signed_sum(terms: Sequence[str], subtracted: int, minus: str = "−") -> str:
    """So many of the last terms are subtracted."""
    added = len(terms) - subtracted
    return f" {minus} ".join([" + ".join(terms[:added]), *terms[added:]])


def allowance(check: Check) -> str:
    return f", except in {100 * check['share']:g}% of the rows" if check.get("share") else ""
