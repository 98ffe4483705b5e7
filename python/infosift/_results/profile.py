"""What `profile` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from infosift._base.words import counted, listed
from infosift._present.charts import rule_matrix
from infosift._present.json import json_text
from infosift._present.summary import Summary
from infosift._results.result import Ranking

if TYPE_CHECKING:
    import altair as alt

MEASURES = {"rfi": "RFI′⁺", "mu": "μ⁺", "g3": "g₃′"}
FIELDS = ("columns", "target", "score", "violations")
RULES_SHOWN = 50
KEYS_SHOWN = 3


@dataclass(frozen=True)
class Rule:
    """Rows that agree on `columns` mostly agree on `target`.

    `score` runs from 0 to 1. `violations` is the fewest rows to delete for the rule to hold.

    Examples:
        >>> import infosift
        >>> rule = infosift.profile({"n": [1, 2, 3, 4] * 10, "odd": [True, False] * 20})[0]
        >>> rule.columns, rule.target, rule.violations
        (('n',), 'odd', 0)
    """

    columns: tuple[str, ...]
    target: str
    score: float
    violations: int


@dataclass(frozen=True)
class Key:
    """Columns that tell all rows apart, but for `repeats` rows: at most 5% of the table.

    Examples:
        >>> import infosift
        >>> infosift.profile({"id": list(range(40)), "odd": [False, True] * 20}).keys
        (Key(columns=('id',), repeats=0),)
    """

    columns: tuple[str, ...]
    repeats: int


@dataclass(frozen=True, repr=False)
class Profile(Ranking[Rule]):
    """The rules of a table, best first, with its minimal keys and its constant columns.

    Examples:
        >>> import infosift
        >>> found = infosift.profile({"n": [1, 2, 3, 4] * 10, "unit": ["kg"] * 40})
        >>> len(found), found.constants
        (0, ('unit',))
    """

    dependencies: tuple[Rule, ...]
    keys: tuple[Key, ...]
    constants: tuple[str, ...]
    measure: str
    min_score: float
    rows: int

    def to_polars(self) -> pl.DataFrame:
        """One row a rule, with `columns`, `target`, `score` and `violations`."""
        types = (pl.List(pl.String), pl.String, pl.Float64, pl.Int64)
        rows = [(list(r.columns), r.target, r.score, r.violations) for r in self]
        return pl.DataFrame(rows, schema=list(zip(FIELDS, types, strict=True)), orient="row")

    def to_json(self) -> str:
        """An object with every field."""
        nested = {"dependencies": list(map(vars, self)), "keys": list(map(vars, self.keys))}
        return json_text(vars(self) | nested)

    def plot(self) -> "alt.LayerChart":
        """An Altair matrix of the best 50 rules: left sides down, targets across."""
        cells = [
            (", ".join(rule.columns), rule.target, rule.score, score_text(rule), rule.violations)
            for rule in self[:RULES_SHOWN]
        ]
        return rule_matrix(cells, summarise(self, 0).headline, self.min_score)

    def _summaries(self) -> list[Summary]:
        return [summarise(self, RULES_SHOWN)]


def summarise(found: Profile, most: int) -> Summary:
    rules = counted(len(found), "rule") if found else "No rule"
    bar = f"{MEASURES[found.measure]} ≥ {found.min_score:g}"
    rows = [
        [", ".join(rule.columns), rule.target, score_text(rule), f"{rule.violations:,}"]
        for rule in found[:most]
    ]
    notes = []
    if len(found) > most:
        notes.append(f"… and {len(found) - most:,} more; to_polars() has them all.")
    if found.keys:
        # Pairs that are nearly keys are many, and mostly so by accident.
        keys = sorted(found.keys, key=lambda key: len(key.columns) > 1 and key.repeats > 0)
        notes.append(f"Keys: {listed(list(map(_key_text, keys)), most=KEYS_SHOWN)}")
    if found.constants:
        notes.append(f"Constants: {listed(found.constants)}")
    return Summary(
        f"{rules} with {bar} in {counted(found.rows, 'row')}", FIELDS, rows, "<<>>", notes
    )


def score_text(rule: Rule) -> str:
    """Only a rule that no row breaks reads as 1."""
    return f"{min(rule.score, 0.999) if rule.violations else 1:.3f}"


def _key_text(key: Key) -> str:
    columns = " + ".join(key.columns)
    return f"{columns} (but for {counted(key.repeats, 'row')})" if key.repeats else columns
