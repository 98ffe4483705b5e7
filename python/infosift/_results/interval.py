"""What `cmi_interval` returns."""

from dataclasses import dataclass

import polars as pl

from infosift._doubts import Doubt
from infosift._present.summary import Summary
from infosift._results.result import LINES_SHOWN, Result, frame_of


@dataclass(frozen=True, repr=False)
class CMIInterval(Result):
    """An `estimate` of what `x` tells of `y` given `z`, and an interval from `low` to `high`.

    The three are in nats unless there is a `base`, and are not clipped at 0. `rows` is the number
    in use, and `confidence`, `base` and `groups` are as in the call.

    Examples:
        >>> import infosift
        >>> found = infosift.cmi_interval("examples/penguins.csv", "species", "island")
        >>> found.low < found.estimate < found.high, found.rows
        (True, 344)
    """

    x: tuple[str, ...]
    y: tuple[str, ...]
    z: tuple[str, ...]
    estimate: float
    low: float
    high: float
    confidence: float
    base: float | None
    rows: int
    groups: str | None
    doubts: tuple[Doubt, ...]

    def to_polars(self) -> pl.DataFrame:
        """One row, with `x`, `y`, `z`, `estimate`, `low`, `high`, `confidence` and `rows`."""
        names = ("x", "y", "z", "estimate", "low", "high", "confidence", "rows")
        return frame_of([self], CMIInterval, *names)

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        given = f" given {', '.join(self.z)}" if self.z else ""
        unit = (
            "nats" if self.base is None else "bits" if self.base == 2 else f"in base {self.base:g}"
        )
        units = "" if self.groups is None else f" grouped by {self.groups}"
        headline = (
            f"Information between {', '.join(self.x)} and {', '.join(self.y)}{given}: "
            f"{self.estimate:.3g} {unit}"
        )
        ends = f"{100 * self.confidence:g}% interval {self.low:.3g} to {self.high:.3g}"
        return [Summary(headline, notes=[f"{ends}, {self.rows:,} rows{units}"])]
