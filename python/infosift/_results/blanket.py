"""What `markov_blanket` returns."""

from dataclasses import dataclass

import polars as pl

from infosift._doubts import Doubt
from infosift._present.summary import Summary
from infosift._results.ci_test import CITestResult
from infosift._results.result import LINES_SHOWN, Result


@dataclass(frozen=True, repr=False)
class Blanket(Result):
    """The columns that make all others redundant for `target`, in table order.

    `tests` has each column's test against the target, given the other columns of the blanket.
    The columns were chosen on the same rows, so those p-values are a guide, not a guarantee.
    `identifiers` are the columns that were left out because they only name the rows.

    Examples:
        >>> import infosift
        >>> table = {"a": [0, 1, 2, 3] * 25, "odd": [False, True] * 50}
        >>> infosift.markov_blanket(table, "odd").tests["a"].pvalue < 0.001
        True
    """

    target: tuple[str, ...]
    columns: tuple[str, ...]
    tests: dict[str, CITestResult]
    level: float
    rows: int
    identifiers: tuple[str, ...]
    doubts: tuple[Doubt, ...]

    def to_polars(self) -> pl.DataFrame:
        """One row for each column, with `column`, `statistic` and `pvalue`."""
        rows = [(name, test.statistic, test.pvalue) for name, test in self.tests.items()]
        schema = {"column": pl.String, "statistic": pl.Float64, "pvalue": pl.Float64}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        empty = "" if self.columns else ": no column"
        where = f"at level {self.level:g} in {self.rows:,} rows"
        rows = [[name, f"{t.statistic:.1f}", f"{t.pvalue:.3g}"] for name, t in self.tests.items()]
        headline = f"Markov blanket of {', '.join(self.target)} {where}{empty}"
        names = ", ".join(self.identifiers)
        left_out = f"ID-like, so left out: {names}. To keep one, name it in `columns`."
        notes = [left_out] if self.identifiers else []
        return [Summary(headline, ("column", "statistic", "p-value"), rows, "<>>", notes=notes)]
