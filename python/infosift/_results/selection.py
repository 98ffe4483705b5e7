"""What `select` returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.words import counted, listed
from infosift._core.requests import Kind
from infosift._doubts import Doubt
from infosift._exceptions import InputError
from infosift._present import effects
from infosift._present.charts import score_bars
from infosift._present.json import json_text
from infosift._present.page import page
from infosift._present.summary import Summary
from infosift._present.words import more_lines, percent
from infosift._read import Data
from infosift._results.dependency import CHANCE_EVIDENCE
from infosift._results.model import Model
from infosift._results.result import LINES_SHOWN, Result, frame_of, public_fields, with_doubts

if TYPE_CHECKING:
    import altair as alt

# Columns that were not kept are listed if at least this share of the resamples kept them.
_OFTEN = 0.25
# A term of less gain is not printed. The first few of the others are.
_LEAST_GAIN, _TERMS_SHOWN = 0.001, 10
_PICTURES = 30


@dataclass(frozen=True)
class Term:
    """One table of the sum that explains the target.

    Examples:
        >>> import infosift
        >>> kept = infosift.select("examples/penguins.csv", "body_mass_g", columns=["species"])
        >>> kept.terms[0].to_polars().columns
        ['species', 'effect', 'rows']
    """

    columns: tuple[str, ...]
    """One to three names, in table order."""
    gain: float
    """The share of the selection's `loss` that it removes."""
    evidence: float
    """The log odds against chance when it entered, allowing for the sets tried."""
    proven: bool
    """False if it was added only to reach `n` columns."""
    _model: Model | None = field(repr=False, compare=False)

    def to_polars(self) -> pl.DataFrame:
        """One row a cell: its value in each column, its `effect` on the link, and its `rows`.

        A column in bins has each bin's largest value, and its least under `NAME_from`. Null stands
        for missing values, and "(other)" for rare categories that share a cell. With more than
        two classes there is a row for each `class`.
        """
        return fitted(self._model).frame(self.columns)

    def plot(self) -> "alt.TopLevelMixin":
        """An Altair chart of the effects: a curve, bars or a heat map."""
        return effects.chart(fitted(self._model).picture(self.columns))


@dataclass(frozen=True)
class Suspect:
    """Something that predicts the target so well that it may be a leak.

    Examples:
        >>> import infosift
        >>> infosift.select("examples/penguins.csv", "species").suspects[0].reason
        'the row order carries the target'
    """

    columns: tuple[str, ...]
    """One name, two for a comparison, several for dummies or a sum, or none for the rows' order."""
    reason: str
    explained: float
    """The share of the target's variation that it explains, or of one class's."""


@dataclass(frozen=True, repr=False)
class Selection(Result):
    """The columns that a model of the target needs, why, and that model.

    Examples:
        >>> import infosift
        >>> kept = infosift.select("examples/penguins.csv", "species", n=2)
        >>> len(kept.columns), kept.proven_size
        (2, 3)
    """

    columns: tuple[str, ...]
    """The given ones, and then the most useful first."""
    target: str
    terms: tuple[Term, ...]
    """One for each kept column and each interaction among them, the greatest gain first."""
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
    _curve: tuple[tuple[int, str | None, float], ...]
    _model: Model | None = field(compare=False)
    doubts: tuple[Doubt, ...]

    @property
    def curve(self) -> pl.DataFrame:
        """The mean held-out `loss` at each `size` from 0, with the `column` of that rank.

        It goes on past the columns kept.
        """
        schema = {"size": pl.Int64, "column": pl.String, "loss": pl.Float64}
        return pl.DataFrame(self._curve, schema=schema, orient="row")

    @property
    def classes(self) -> tuple[Any, ...]:
        """The target's classes, in the order of the probabilities. Empty for numbers."""
        return fitted(self._model).classes

    @property
    def intercept(self) -> float | NDArray[np.float64]:
        """The mean link: one number, or one for each class if there are more than two."""
        parts = fitted(self._model).core["intercept"]
        return float(parts[0]) if len(parts) == 1 else np.array(parts)

    def predict(self, data: Data, *, threads: int | None = None) -> NDArray[np.float64]:
        """For each row a number, or one column of probabilities for each of `classes`.

        `data` is a frame, a dict, an array or a path, with the kept columns under their names. A
        number that was not seen gets the effect of the nearest that was. A new category gets the
        mean effect, and so does a gap in a column that had none.
        """
        return fitted(self._model).predict(data, threads)

    def contributions(self, data: Data, *, threads: int | None = None) -> pl.DataFrame:
        """What each term adds to each row's link, in a column for each of `terms`.

        With `intercept` they add up to the prediction for numbers, and to the log odds of the
        second class for two classes. For more, each cell has a score for each class, and the
        softmax of the sums is the prediction.
        """
        return fitted(self._model).contributions(data, threads)

    def to_json(self) -> str:
        """An object with every field, and the curve."""
        terms = [public_fields(term) for term in self.terms]
        return json_text(public_fields(self) | {"terms": terms, "curve": self.curve.to_dicts()})

    def to_html(self) -> str:
        """A report with the curve and the terms' pictures: one page that needs no other file."""
        model, (first, *others) = fitted(self._model), with_doubts(self, self._summaries())
        sections = [("The columns", first), *(("", summary) for summary in others)]
        if len(self._curve) > 2:
            marks = [effects.Mark("", size, "", loss) for size, _, loss in self._curve]
            losses = effects.Picture("losses", ["columns"], "", marks)
            picture = partial(effects.svg, losses, len(self.columns))
            sections.append((f"Held-out {self.loss}", Summary("", picture=picture)))
        for term in _notable(self)[:_PICTURES]:
            drawn = model.picture(term.columns)
            headline = f"Effect on the {drawn.unit}" if self.classes else f"Effect on {drawn.unit}"
            note = f"{headline}. It removes {percent(term.gain)} of the {self.loss}."
            picture = partial(effects.svg, drawn)
            sections.append((", ".join(term.columns), Summary("", notes=[note], picture=picture)))
        return page(f"infosift: a model of {self.target}", sections)

    def to_polars(self) -> pl.DataFrame:
        """One row a term, with `columns`, `gain`, `evidence` and `proven`."""
        return frame_of(self.terms, Term)

    def plot(self) -> "alt.Chart":
        """An Altair bar chart of the first 50 terms' gains, grey where one may be chance."""
        bars = [
            (f"{rank}. {', '.join(t.columns)}", t.gain, t.gain, t.evidence, _may_be_chance(t))
            for rank, t in enumerate(self.terms[:LINES_SHOWN], 1)
        ]
        return score_bars(bars, _headline(self), "gain (share of the loss removed)")

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        others = [_stability(self, most), _stand_ins(self, most), _suspects(self, most)]
        others = [summary for summary in others if summary.rows]
        # A selection from before there were models has only its terms to show.
        if not self._model:
            return [_terms(_headline(self), self.terms[:most], list(_notes(self, most))), *others]
        larger = [t for t in _notable(self) if len(t.columns) > 1 and t.evidence >= CHANCE_EVIDENCE]
        if shown := larger[: most if most > LINES_SHOWN else _TERMS_SHOWN]:
            notes = more_lines(sum(len(term.columns) > 1 for term in self.terms) - len(shown))
            others.insert(0, _terms("Columns that act together", shown, notes))
        return [_columns(self, most), *others]


def fitted(model: Model | None) -> Model:
    if model is None:
        raise InputError(
            "this selection was stored by a release that kept no model; call select again, or fit "
            "the selector again"
        )
    return model


def _notable(kept: Selection) -> list[Term]:
    return [term for term in kept.terms if term.gain >= _LEAST_GAIN]


def _columns(kept: Selection, most: int) -> Summary:
    gains, surest = dict.fromkeys(kept.columns, 0.0), dict[str, Term]()
    for term in sorted(kept.terms, key=lambda term: term.evidence):
        for name in term.columns:
            gains[name] += term.gain / len(term.columns)
            surest[name] = term
    shown = kept.columns[:most]
    rows = [_row(rank, name, gains[name], surest[name]) for rank, name in enumerate(shown, 1)]
    notes = more_lines(len(kept.columns) - most)
    if kept.columns:
        total = f"The model removes {percent(sum(gains.values()))} of the {kept.loss}"
        losses = [loss for _, _, loss in kept._curve]
        if len(losses) > len(kept.columns) and 0 < losses[0] < np.inf:
            total += f", and {percent(1 - losses[len(kept.columns)] / losses[0])} on held-out rows"
        notes.append(f"{total}.")
    notes += _caveats(kept, [surest[name] for name in shown])
    if unproven := [name for name in kept.columns if not surest[name].proven]:
        notes.append(f"Unproven, and kept only to reach n: {listed(unproven)}.")
    header, bars = ("#", "column", "gain", "evidence "), _bars([gains[name] for name in shown])
    return Summary(_headline(kept), header, rows, "><>>", [*notes, *kept.notes], bars)


def _terms(headline: str, terms: Sequence[Term], notes: list[str]) -> Summary:
    rows = [_row(rank, ", ".join(t.columns), t.gain, t) for rank, t in enumerate(terms, 1)]
    header, bars = ("#", "term", "gain", "evidence "), _bars([term.gain for term in terms])
    return Summary(headline, header, rows, "><>>", notes, bars)


def _row(rank: int, name: str, gain: float, term: Term) -> tuple[str, ...]:
    mark = "?" if _may_be_chance(term) else " "
    return str(rank), name, percent(gain), f"{term.evidence:z,.1f}{mark}"


def _bars(gains: list[float]) -> list[float]:
    return [max(gain, 0) / max(gains) if max(gains) > 0 else 0.0 for gain in gains]


def _may_be_chance(term: Term) -> bool:
    return term.evidence < CHANCE_EVIDENCE or not term.proven


def _headline(kept: Selection) -> str:
    about = f"{kept.target} ({counted(kept.rows, 'row')})"
    if not kept.columns:
        return f"No column stands out from chance for {about}"
    return f"Kept {len(kept.columns):,} of {counted(len(kept.kinds) - 1, 'column')} for {about}"


def _caveats(kept: Selection, terms: Sequence[Term]) -> Iterator[str]:
    if any(map(_may_be_chance, terms)):
        yield f"? Evidence under {CHANCE_EVIDENCE:g}: the term may be chance."
    if kept.proven_size:
        yield f"Every set of up to {counted(kept.proven_size, 'column')} was scored."
    else:
        yield "Time ran out while single columns were still entering."


def _notes(kept: Selection, most: int) -> Iterator[str]:
    yield from more_lines(len(kept.terms) - most)
    yield from _caveats(kept, kept.terms[:most])
    if unproven := [term.columns[0] for term in kept.terms if not term.proven]:
        yield f"Unproven, and kept only to reach n: {listed(unproven)}."
    in_terms = {name for term in kept.terms for name in term.columns}
    if alone := [name for name in kept.columns if name not in in_terms]:
        yield f"Of use only with columns that n leaves out: {listed(alone)}."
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
