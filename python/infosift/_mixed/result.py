"""What `ci_test` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from infosift._code.kinds import Kind
from infosift._extras import require
from infosift._mixed.sample import Sample
from infosift._mixed.settings import TestSettings
from infosift._native import TestOutcome
from infosift._present.html import html_paragraph
from infosift._present.json import json_text
from infosift._present.text import printable

if TYPE_CHECKING:
    import altair as alt

_BARS = 40


@dataclass(frozen=True, repr=False, eq=False)
class CITestResult:
    """The outcome of a test of whether `x` and `y` are independent given `z`.

    `null_distribution` holds the statistic of each permuted table. `stopped_early` says that
    `early_stop` cut it short. `kinds` and `rows` tell how the table was read.
    """

    x: tuple[str, ...]
    y: tuple[str, ...]
    z: tuple[str, ...]
    statistic: float
    pvalue: float
    null_distribution: NDArray[np.float64]
    stopped_early: bool
    rows: int
    kinds: dict[str, Kind]

    @classmethod
    def _of(
        cls,
        outcome: TestOutcome,
        sample: Sample,
        sets: Sequence[Sequence[str]],
        settings: TestSettings,
        nats_per_unit: float = 1.0,
    ) -> Self:
        x, y, z = map(tuple, sets)
        unit = 1.0 if settings.refine else nats_per_unit
        null = outcome.null_distribution / unit
        null.flags.writeable = False
        kinds = {name: sample.kind(name) for name in x + y + z}
        statistic, early = outcome.statistic / unit, outcome.stopped_early
        return cls(x, y, z, statistic, outcome.pvalue, null, early, sample.rows, kinds)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CITestResult) and self._plain() == other._plain()

    def _plain(self) -> dict[str, object]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"null_distribution": self.null_distribution.tolist()}

    def to_json(self) -> str:
        """An object with each of the fields."""
        return json_text(self._plain())

    def plot(self) -> "alt.LayerChart":
        """An Altair histogram of the null distribution, with a line at the observed statistic."""
        altair = require("altair", extra="plot")
        counts, edges = np.histogram(self.null_distribution.round(9), _BARS)
        bars = [
            {"statistic": float(start), "end": float(end), "permutations": int(count)}
            for start, end, count in zip(edges[:-1], edges[1:], counts, strict=True)
        ]
        axis = altair.X("statistic:Q", title="statistic", scale=altair.Scale(zero=False))
        null = altair.Chart(altair.Data(values=bars)).mark_bar()
        line = altair.Chart(altair.Data(values=[{"statistic": self.statistic}]))
        chart: alt.LayerChart = altair.layer(
            null.encode(x=axis, x2="end:Q", y="permutations:Q", y2=altair.datum(0)),
            line.mark_rule(color="firebrick", size=2).encode(x=axis),
            title=printable(self._lines()[0]),
        )
        return chart

    def __repr__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _repr_html_(self) -> str:
        headline, *others = self._lines()
        details = "".join(map(html_paragraph, others))
        return f"<div>{html_paragraph(headline, strong=True)}{details}</div>"

    def _lines(self) -> list[str]:
        given = f" given {', '.join(self.z)}" if self.z else ""
        early = ", stopped early" if self.stopped_early else ""
        lines = [
            f"Independence of {', '.join(self.x)} from {', '.join(self.y)}{given}: "
            f"p = {self.pvalue:.3g}",
            f"statistic {self.statistic:.4g}, {len(self.null_distribution):,} permutations{early}, "
            f"{self.rows:,} rows",
        ]
        for kind in ("numeric", "categorical"):
            if names := [name for name in self.kinds if self.kinds[name] == kind]:
                lines.append(f"{kind}: {', '.join(names)}")
        return lines
