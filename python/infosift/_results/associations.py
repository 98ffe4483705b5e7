"""What `associations` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from infosift._base.words import counted, quoted
from infosift._doubts import Doubt
from infosift._present.heat_map import HeatMap
from infosift._present.json import json_text
from infosift._present.summary import Summary
from infosift._present.words import percent
from infosift._results.dependency import CHANCE_EVIDENCE
from infosift._results.result import LINES_SHOWN, Result, public_fields

if TYPE_CHECKING:
    import altair as alt

_COLUMNS_DRAWN = 60
_LEFT_OUT = {
    "constant": "Constant, so left out: {}.",
    "identifier": "ID-like, so left out: {}. Name a column in `columns` to keep it.",
}


@dataclass(frozen=True, repr=False, eq=False)
class Associations(Result):
    """How much each column explains of each other.

    Examples:
        >>> import infosift
        >>> infosift.associations("examples/penguins.csv").to_polars().shape
        (56, 4)
    """

    columns: tuple[str, ...]
    """In the order of the heat map, which puts related columns side by side."""
    rows: int
    left_out: Mapping[str, str]
    """The columns that are "constant" or an "identifier"."""
    _pairs: pl.DataFrame
    doubts: tuple[Doubt, ...]

    def to_polars(self) -> pl.DataFrame:
        """Each ordered pair's `column`, `target`, `explained` and `evidence`, strongest first."""
        return self._pairs.clone()

    def to_json(self) -> str:
        """An object with every field, and the rows of `to_polars` as `pairs`."""
        return json_text(public_fields(self) | {"pairs": self._pairs.to_dicts()})

    def plot(self) -> "alt.LayerChart":
        """An Altair heat map of up to 60 columns, blank where a pair may be chance."""
        return self._heat_map(self._sure()).chart()

    def _sure(self) -> list[tuple[str, str, float, float]]:
        return [pair for pair in self._pairs.iter_rows() if pair[3] >= CHANCE_EVIDENCE]

    def _heat_map(self, sure: list[tuple[str, str, float, float]]) -> HeatMap:
        strongest = dict.fromkeys([*(name for pair in sure for name in pair[:2]), *self.columns])
        drawn = set(list(strongest)[:_COLUMNS_DRAWN])
        which = f", among the {len(drawn)} most related" if len(drawn) < len(self.columns) else ""
        return HeatMap(
            f"The percentage of the column at the top that the one at the left explains{which}",
            [name for name in self.columns if name in drawn],
            [pair for pair in sure if drawn.issuperset(pair[:2])],
        )

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        directed = self._sure()
        sure: dict[frozenset[str], list[str]] = {}
        for column, target, explained, evidence in directed:
            line = [column, target, percent(explained), "", f"{evidence:,.1f}"]
            if sure.setdefault(key := frozenset([column, target]), line) is not line:
                sure[key][3] = percent(explained)
        about = f"{counted(len(self.columns), 'column')} ({counted(self.rows, 'row')})"
        notes = [f"... and {len(sure) - most:,} more."] if len(sure) > most else []
        notes.append(
            f"Pairs with evidence under {CHANCE_EVIDENCE:g} may be chance, and are not shown; "
            "to_polars() has them all."
        )
        for reason, text in _LEFT_OUT.items():
            if names := [name for name, why in self.left_out.items() if why == reason]:
                notes.append(text.format(quoted(names)))
        if not sure:
            return [Summary(f"Nothing stands out from chance among {about}", notes=notes)]
        header = ("column", "target", "explained", "reverse", "evidence")
        headline = f"{counted(len(sure), 'related pair')} among {about}"
        lines, picture = list(sure.values())[:most], self._heat_map(directed).svg
        return [Summary(headline, header, lines, "<<>>>", notes, picture=picture)]
