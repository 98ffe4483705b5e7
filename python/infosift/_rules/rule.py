"""A rule between columns, with or without the values that it expects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import polars as pl

from infosift._base.names import Names, resolve
from infosift._exceptions import InputError
from infosift._rules.json_values import as_stored

RulePairs: TypeAlias = Iterable[tuple[Names, str]]


@dataclass(frozen=True, eq=False)
class KnownRule:
    """`values` has the key's columns and then the target. A key's first row is its suggestion."""

    columns: tuple[str, ...]
    target: str
    values: pl.DataFrame | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.columns, self.target)

    def stored(self) -> list[pl.Series]:
        return [] if self.values is None else self.values.get_columns()

    def with_values(self, sources: Mapping[str, pl.Series], rows: Sequence[int]) -> Self:
        """The same rule, which expects what these rows hold."""
        at = np.asarray(rows, np.uint32)
        values = {name: as_stored(sources[name][at]) for name in self.names}
        return replace(self, values=pl.DataFrame(values))

    def __str__(self) -> str:
        return f"{', '.join(self.columns)} → {self.target}"


def parse_rules(rules: object, known: Sequence[str]) -> list[KnownRule]:
    """From pairs of columns and target, or the rules of a profile."""
    usage = "rules takes a list of pairs, such as [('zip', 'city'), (['a', 'b'], 'c')]"
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        raise InputError(f"{usage}, not {rules!r}; RuleSet.load reads a file of rules")
    parsed = {}
    for item in rules:
        pair = (item.columns, item.target) if hasattr(item, "target") else item
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[1], str)):
            raise InputError(f"{usage}, but one item is {item!r}")
        rule = KnownRule(resolve(pair[0], known, "rules"), resolve(pair[1], known, "rules")[0])
        if not rule.columns or rule.target in rule.columns:
            raise InputError(f"rules: the rule for {rule.target!r} needs other columns on its left")
        parsed[frozenset(rule.columns), rule.target] = rule
    return list(parsed.values())
