"""What `ci_test` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._core.requests import Answer, Kind, RawTable
from infosift._doubts import Doubt, doubts_of
from infosift._present.charts import null_histogram
from infosift._present.summary import Summary
from infosift._results.result import LINES_SHOWN, Result

if TYPE_CHECKING:
    import altair as alt

FIELDS = ("x", "y", "z", "statistic", "pvalue", "permutations", "rows")
EXPECTED_TABLES = 1000


@dataclass(frozen=True, repr=False, eq=False)
class CITestResult(Result):
    """The outcome of a test of whether `x` and `y` are independent given `z`.

    `null_distribution` holds the statistic of each permuted table. `stopped_early` says that
    `early_stop` cut it short; an analytic test has none. `kinds` and `rows` tell how the table
    was read, and `method` which test ran: "analytic" or "permutation". `groups` and `series` are
    as in the call.

    Examples:
        >>> import infosift
        >>> result = infosift.ci_test("examples/penguins.csv", "species", "island", permutations=99)
        >>> result.pvalue, len(result.null_distribution)
        (0.01, 99)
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
    method: str
    groups: str | None
    series: bool | None
    doubts: tuple[Doubt, ...]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CITestResult) and self.to_json() == other.to_json()

    def to_polars(self) -> pl.DataFrame:
        """One row, with `x`, `y`, `z`, `statistic`, `pvalue`, `permutations` and `rows`."""
        names = pl.List(pl.String)
        types = (names, names, names, pl.Float64, pl.Float64, pl.Int64, pl.Int64)
        sets = map(list, (self.x, self.y, self.z))
        row = (*sets, self.statistic, self.pvalue, len(self.null_distribution), self.rows)
        return pl.DataFrame([row], schema=list(zip(FIELDS, types, strict=True)), orient="row")

    def plot(self) -> "alt.LayerChart":
        """An Altair histogram of the null distribution, with a line at the observed statistic.

        For an analytic test, that is the size of a normal score, which the p-value assumes.
        """
        null, counted = self.null_distribution, "permutations"
        if self.method == "analytic":
            shares = 0.5 + (np.arange(EXPECTED_TABLES) + 0.5) / (2 * EXPECTED_TABLES)
            null = np.array([NormalDist().inv_cdf(share) for share in shares])
            counted = f"expected in {EXPECTED_TABLES:,} tables without a link"
        return null_histogram(null, self.statistic, self._summaries()[0].headline, counted)

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        given = f" given {', '.join(self.z)}" if self.z else ""
        early = ", stopped early" if self.stopped_early else ""
        drawn = f"{len(self.null_distribution):,} permutations{early}"
        source = "analytic" if self.method == "analytic" else drawn
        order = " in time order" if self.series else ""
        units = "" if self.groups is None else f" grouped by {self.groups}"
        lines = [
            f"Independence of {', '.join(self.x)} from {', '.join(self.y)}{given}: "
            f"p = {self.pvalue:.3g}",
            f"statistic {self.statistic:.4g}, {source}, {self.rows:,} rows{order}{units}",
        ]
        for kind in ("numeric", "ordinal", "categorical"):
            if names := [name for name in self.kinds if self.kinds[name] == kind]:
                lines.append(f"{kind}: {', '.join(names)}")
        return [Summary(lines[0], notes=lines[1:])]


def result_of(
    found: Answer, sets: Sequence[Sequence[str]], table: RawTable, unit: float = 1.0
) -> CITestResult:
    x, y, z = map(tuple, sets)
    null = np.divide(found["null_distribution"], unit)
    null.flags.writeable = False
    return CITestResult(
        x=x,
        y=y,
        z=z,
        statistic=found["statistic"] / unit,
        pvalue=found["pvalue"],
        null_distribution=null,
        stopped_early=found["stopped_early"],
        rows=found["rows"],
        kinds=dict(found["kinds"]),
        method=found["method"],
        groups=None if table.groups is None else table.groups.name,
        series=table.series,
        doubts=doubts_of(found["doubts"]),
    )
