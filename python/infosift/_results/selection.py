"""What `select` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import polars as pl

from infosift._base.words import counted, listed
from infosift._core.requests import Kind
from infosift._doubts import Doubt
from infosift._present.charts import score_bars
from infosift._present.summary import Summary
from infosift._present.words import percent
from infosift._results.dependency import CHANCE_EVIDENCE
from infosift._results.result import LINES_SHOWN, NAMES, Result, frame_of

if TYPE_CHECKING:
    import altair as alt

# Columns that were not kept are listed if at least this share of the resamples kept them.
_OFTEN = 0.25


@dataclass(frozen=True)
class Term:
    """One table of the sum that explains the target.

    Examples:
        >>> import infosift
        >>> term = infosift.select("examples/penguins.csv", "species").terms[0]
        >>> term.proven and term.evidence > 3
        True
    """

    columns: tuple[str, ...]
    """One to three names, in table order."""
    gain: float
    """The share of the selection's `loss` that it removes."""
    evidence: float
    """The log odds against chance when it entered, allowing for the sets tried."""
    proven: bool
    """False if it was added only to reach `n` columns."""


@dataclass(frozen=True)
class Suspect:
    """Something that predicts the target so well that it may be a leak.

    Examples:
        >>> import infosift
        >>> infosift.select("examples/penguins.csv", "species").suspects[0].reason
        'the row order carries the target'
    """

    columns: tuple[str, ...]
    """One name, two for a comparison, several dummies, or none for the order of the rows."""
    reason: str
    explained: float
    """The share of the target's variation that it explains, or of one class's."""


@dataclass(frozen=True, repr=False)
class Selection(Result):
    """The columns that a model of the target needs, and why.

    Examples:
        >>> import infosift
        >>> kept = infosift.select("examples/penguins.csv", "species", n=2)
        >>> len(kept.columns), kept.proven_size
        (2, 3)
    """

    columns: tuple[str, ...]
    """The most useful first."""
    target: str
    terms: tuple[Term, ...]
    """Those that lie within the kept columns, the greatest gain first."""
    loss: Literal["log loss", "squared error"]
    """What the gains are shares of: the first for classes, the second for numbers or a scale."""
    stability: Mapping[str, float] = field(hash=False)
    """For each usable candidate, the share of the resamples that kept it. Empty without any."""
    stand_ins: Mapping[str, tuple[str, ...]] = field(hash=False)
    """For each kept column that has any, the others that explain 80% of it, best first."""
    suspects: tuple[Suspect, ...]
    """What predicts too well. Suspects are kept or not like any other column."""
    proven_size: int
    """Every set of up to this many columns was scored on what the terms leave unexplained."""
    rows: int
    kinds: Mapping[str, Kind] = field(hash=False)
    notes: tuple[str, ...]
    doubts: tuple[Doubt, ...]

    def to_polars(self) -> pl.DataFrame:
        """One row a term, with `columns`, `gain`, `evidence` and `proven`."""
        types = {"columns": NAMES, "gain": pl.Float64, "evidence": pl.Float64, "proven": pl.Boolean}
        return frame_of(self.terms, **types)

    def plot(self) -> "alt.Chart":
        """An Altair bar chart of the first 50 terms' gains, grey where one may be chance."""
        bars = [
            (f"{rank}. {', '.join(t.columns)}", t.gain, t.gain, t.evidence, _may_be_chance(t))
            for rank, t in enumerate(self.terms[:LINES_SHOWN], 1)
        ]
        return score_bars(bars, _headline(self), "gain (share of the loss removed)")

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        terms = self.terms[:most]
        rows = [
            (
                str(rank),
                ", ".join(term.columns),
                percent(term.gain),
                f"{term.evidence:z,.1f}" + ("?" if _may_be_chance(term) else " "),
            )
            for rank, term in enumerate(terms, 1)
        ]
        best = max((term.gain for term in terms), default=0.0)
        bars = [max(term.gain, 0) / best if best > 0 else 0.0 for term in terms]
        header, notes = ("#", "term", "gain", "evidence "), list(_notes(self, len(terms)))
        others = [_stability(self, most), _stand_ins(self, most), _suspects(self, most)]
        return [
            Summary(_headline(self), header, rows, "><>>", notes, bars),
            *(summary for summary in others if summary.rows),
        ]


def _may_be_chance(term: Term) -> bool:
    return term.evidence < CHANCE_EVIDENCE or not term.proven


def _headline(kept: Selection) -> str:
    about = f"{kept.target} ({counted(kept.rows, 'row')})"
    if not kept.columns:
        return f"No column stands out from chance for {about}"
    return f"Kept {len(kept.columns):,} of {counted(len(kept.kinds) - 1, 'column')} for {about}"


def _notes(kept: Selection, shown: int) -> Iterator[str]:
    if len(kept.terms) > shown:
        yield f"... and {len(kept.terms) - shown:,} more; to_polars() has them all."
    if any(map(_may_be_chance, kept.terms[:shown])):
        yield f"? Evidence under {CHANCE_EVIDENCE:g}: the term may be chance."
    if unproven := [term.columns[0] for term in kept.terms if not term.proven]:
        yield f"Unproven, and kept only to reach n: {listed(unproven)}."
    in_terms = {name for term in kept.terms for name in term.columns}
    if alone := [name for name in kept.columns if name not in in_terms]:
        yield f"Of use only with columns that n leaves out: {listed(alone)}."
    if kept.proven_size:
        yield f"Every set of up to {counted(kept.proven_size, 'column')} was scored."
    else:
        yield "Time ran out while single columns were still entering."
    yield f"Gain: the share of the {kept.loss} removed."
    yield from kept.notes


def _stability(kept: Selection, most: int) -> Summary:
    often = [name for name, share in kept.stability.items() if share >= _OFTEN]
    often.sort(key=lambda name: -kept.stability[name])
    names = dict.fromkeys([*kept.columns, *often] if kept.stability else [])
    rows = [(n, f"{kept.stability[n]:.0%}", "yes" if n in kept.columns else "no") for n in names]
    return Summary("Stability", ("column", "of resamples", "kept"), rows[:most], "<><")


def _stand_ins(kept: Selection, most: int) -> Summary:
    rows = [(name, listed(others, "or")) for name, others in kept.stand_ins.items()]
    return Summary("Stand-ins", ("column", "could be replaced by"), rows[:most], "<<")


def _suspects(kept: Selection, most: int) -> Summary:
    rows = [
        (", ".join(s.columns) or "(rows)", percent(s.explained), s.reason) for s in kept.suspects
    ]
    notes = ["None was removed. Exclude any that would not be known when a model is used."]
    return Summary("Suspected leaks", ("columns", "explained", "reason"), rows[:most], "<><", notes)
