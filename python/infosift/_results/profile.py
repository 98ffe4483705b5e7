"""What `profile` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from infosift._base.words import counted, listed
from infosift._doubts import Doubt
from infosift._present.charts import rule_matrix
from infosift._present.summary import Summary
from infosift._present.words import more_lines, percent
from infosift._results.result import LINES_SHOWN, Ranking, frame_of

if TYPE_CHECKING:
    import altair as alt

MEASURES = {"rfi": "RFI′⁺", "mu": "μ⁺", "g3": "g₃′"}
FIELDS = ("columns", "target", "score", "violations")
KEYS_SHOWN = 3
REPEATS_SHOWN = 3


@dataclass(frozen=True)
class Rule:
    """Rows that agree on `columns` mostly agree on `target`.

    `score` runs from 0 to 1. `violations` is the fewest rows to delete for the rule to hold.
    `coverage` is the share of rows that it rests on: all but those left out for a missing value.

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
    coverage: float = field(repr=False, compare=False)


@dataclass(frozen=True)
class Key:
    """Columns that tell all rows apart, but for `repeats` rows: at most 5% of the table.

    `by_chance` says that unrelated columns with as many values would do about as well. For a key
    of one column, `repeated_rows` has the rows, from 0, of each value that occurs more than once.

    Examples:
        >>> import infosift
        >>> infosift.profile({"id": list(range(40)), "odd": [False, True] * 20}).keys
        (Key(columns=('id',), repeats=0),)
    """

    columns: tuple[str, ...]
    repeats: int
    by_chance: bool = field(repr=False, compare=False)
    repeated_rows: tuple[tuple[int, ...], ...] = field(repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class Profile(Ranking[Rule]):
    """The rules of a table, best first, with its minimal keys and its constant columns.

    Attributes:
        entities: Groups of columns of which each determines all the others.
        cover: The rules that do not follow from the entities and the rest of the cover.
        empty: The `constants` that have no value at all.
        nearly_constant: The other columns in which 99% of the values, or more, are the same.
        doubts: The reasons to doubt this result.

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
    cover: tuple[Rule, ...] = field(compare=False)
    entities: tuple[tuple[str, ...], ...] = field(compare=False)
    empty: tuple[str, ...] = field(compare=False)
    nearly_constant: tuple[str, ...] = field(compare=False)
    doubts: tuple[Doubt, ...] = field(compare=False)

    def to_polars(self) -> pl.DataFrame:
        """One row a rule, with `columns`, `target`, `score` and `violations`."""
        return frame_of(self, Rule, *FIELDS)

    def plot(self) -> "alt.LayerChart":
        """An Altair matrix of the best 50 rules: left sides down, targets across."""
        cells = [
            (", ".join(rule.columns), rule.target, rule.score, score_text(rule), rule.violations)
            for rule in self[:LINES_SHOWN]
        ]
        return rule_matrix(cells, _headline(self), self.min_score)

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        """The cover, and what there is to say of single columns."""
        headline, notes = _headline(self), more_lines(len(self.cover) - most)
        if len(self.cover) < len(self):
            parts = [counted(len(self.cover), "rule")] if self.cover else []
            if count := len(self.entities):
                parts.append("1 entity" if count == 1 else f"{count:,} entities")
            headline += f", which follow from {listed(parts)}"
        notes += [f"Entity: {' ↔ '.join(entity)}" for entity in self.entities[:most]]
        if keys := [key for key in self.keys if not key.by_chance]:
            # Pairs that are nearly keys are many, and mostly so by accident.
            keys.sort(key=lambda key: len(key.columns) > 1 and key.repeats > 0)
            notes.append(f"Keys: {listed(list(map(_key_text, keys)), most=KEYS_SHOWN)}")
        notes += [_repeats_text(key) for key in self.keys if key.repeated_rows][:most]
        if by_chance := [" + ".join(key.columns) for key in self.keys if key.by_chance]:
            notes.append(f"Unique together by chance: {listed(by_chance, most=KEYS_SHOWN)}")
        by_label = {
            "Constants": [name for name in self.constants if name not in self.empty],
            "Nearly constant": list(self.nearly_constant),
            "Empty": list(self.empty),
        }
        notes += [f"{label}: {listed(names)}" for label, names in by_label.items() if names]
        return [rule_table(headline, self.cover[:most], notes)]


def rule_table(headline: str, rules: Sequence[Rule], notes: Sequence[str] = ()) -> Summary:
    rows = [
        [", ".join(rule.columns), rule.target, score_text(rule), f"{rule.violations:,}"]
        for rule in rules
    ]
    if all(rule.coverage == 1 for rule in rules):
        return Summary(headline, FIELDS, rows, "<<>>", notes)
    rows = [[*row, percent(rule.coverage)] for row, rule in zip(rows, rules, strict=True)]
    return Summary(headline, (*FIELDS, "coverage"), rows, "<<>>>", notes)


def _headline(found: Profile) -> str:
    rules = counted(len(found), "rule") if found else "No rule"
    bar = f"{MEASURES[found.measure]} ≥ {found.min_score:g}"
    return f"{rules} with {bar} in {counted(found.rows, 'row')}"


def score_text(rule: Rule) -> str:
    """Only a rule that no row breaks reads as 1."""
    return f"{min(rule.score, 0.999) if rule.violations else 1:.3f}"


def _key_text(key: Key) -> str:
    columns = " + ".join(key.columns)
    return f"{columns} (but for {counted(key.repeats, 'row')})" if key.repeats else columns


def _repeats_text(key: Key) -> str:
    shown = ([*rows[:5], "…"] if len(rows) > 5 else rows for rows in key.repeated_rows)
    groups = [" = ".join(map(str, rows)) for rows in shown]
    return f"Rows with the same {key.columns[0]}: {listed(groups, most=REPEATS_SHOWN)}"
