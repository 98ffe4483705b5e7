"""What `profile` returns."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, overload

import polars as pl

from infosift._present.html import html_paragraph, html_table
from infosift._present.text import printable, text_table
from infosift._profile.request import Request, Share

if TYPE_CHECKING:
    import altair as alt

MEASURES = {"rfi": "RFI′⁺", "mu": "μ⁺", "g3": "g₃′"}
FIELDS = ("columns", "target", "score", "violations")
RULES_SHOWN = 50
_NAMES_SHOWN = 8
_ALIGN = "<<>>"


@dataclass(frozen=True)
class Rule:
    """Rows that agree on `columns` mostly agree on `target`.

    `score` runs from 0 to 1. `violations` is the fewest rows to delete for the rule to hold.
    """

    columns: tuple[str, ...]
    target: str
    score: float
    violations: int


@dataclass(frozen=True)
class Key:
    """Columns that tell all rows apart, but for `repeats` rows: at most 5% of the table."""

    columns: tuple[str, ...]
    repeats: int


@dataclass(frozen=True, repr=False)
class Profile(Sequence[Rule]):
    """The rules of a table, best first, with its minimal keys and its constant columns."""

    _rules: tuple[Rule, ...]
    keys: tuple[Key, ...]
    constants: tuple[str, ...]
    measure: str
    min_score: float
    rows: int

    def __len__(self) -> int:
        return len(self._rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        return self._rules[index]

    def to_polars(self) -> pl.DataFrame:
        """One row a rule, with `columns`, `target`, `score` and `violations`."""
        types = (pl.List(pl.String), pl.String, pl.Float64, pl.Int64)
        rows = [(list(r.columns), r.target, r.score, r.violations) for r in self]
        return pl.DataFrame(rows, schema=list(zip(FIELDS, types, strict=True)), orient="row")

    def to_json(self) -> str:
        """An object with `dependencies`, `keys`, `constants`, `measure`, `min_score` and `rows`."""
        fields = asdict(self)
        return json.dumps({"dependencies": fields.pop("_rules"), **fields}, ensure_ascii=False)

    def plot(self) -> "alt.LayerChart":
        """An Altair matrix of the best 50 rules: left sides down, targets across."""
        from infosift._profile.matrix import matrix

        return matrix(self[:RULES_SHOWN], self._headline(), self.min_score)

    def __repr__(self) -> str:
        return self._text(RULES_SHOWN)

    def _text(self, most: int) -> str:
        table = [text_table(FIELDS, self._cells(most), _ALIGN)] if self else []
        notes = "\n".join(map(printable, self._notes(most)))
        return "\n\n".join(filter(None, [self._headline(), *table, notes]))

    def _repr_html_(self) -> str:
        table = html_table(FIELDS, self._cells(RULES_SHOWN), _ALIGN) if self else ""
        notes = "".join(map(html_paragraph, self._notes(RULES_SHOWN)))
        return f"<div>{html_paragraph(self._headline(), strong=True)}{table}{notes}</div>"

    def _headline(self) -> str:
        rules = _counted(len(self), "rule") if self else "No rule"
        bar = f"{MEASURES[self.measure]} ≥ {self.min_score:g}"
        return f"{rules} with {bar} in {_counted(self.rows, 'row')}"

    def _cells(self, most: int) -> list[list[str]]:
        return [
            [", ".join(rule.columns), rule.target, score_text(rule), f"{rule.violations:,}"]
            for rule in self[:most]
        ]

    def _notes(self, most: int) -> Iterator[str]:
        if len(self) > most:
            yield f"… and {len(self) - most:,} more; to_polars() has them all."
        if self.keys:
            yield f"Keys: {_first_few([_key_text(key) for key in self.keys])}"
        if self.constants:
            yield f"Constants: {_first_few(self.constants)}"


def named(shares: Sequence[Share], names: Sequence[str], request: Request) -> Profile:
    """Joins the shares in the core's own order, and puts names for positions."""

    def name_all(positions: list[int]) -> tuple[str, ...]:
        return tuple(names[position] for position in positions)

    rules = [rule for share in shares for rule in share[0]]
    rules.sort(key=lambda rule: (-rule[2], len(rule[0]), rule[0], rule[1]))
    keys = [key for share in shares for key in share[1]]
    keys.sort(key=lambda key: (len(key[0]), key[1], key[0]))
    return Profile(
        tuple(Rule(name_all(rule[0]), names[rule[1]], *rule[2:]) for rule in rules),
        tuple(Key(name_all(columns), repeats) for columns, repeats in keys),
        name_all(shares[0][2]),
        request.measure,
        request.min_score,
        len(request.codes[0]),
    )


def score_text(rule: Rule) -> str:
    """Only a rule that no row breaks reads as 1."""
    return f"{min(rule.score, 0.999) if rule.violations else 1:.3f}"


def _key_text(key: Key) -> str:
    columns = " + ".join(key.columns)
    return f"{columns} (but for {_counted(key.repeats, 'row')})" if key.repeats else columns


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _first_few(texts: Sequence[str]) -> str:
    more = [f"and {len(texts) - _NAMES_SHOWN:,} more"] if len(texts) > _NAMES_SHOWN else []
    return "; ".join([*texts[:_NAMES_SHOWN], *more])
