"""What `check_graph` returns."""

from dataclasses import dataclass

import polars as pl

from infosift._base.words import counted
from infosift._doubts import Doubt
from infosift._present.summary import Summary
from infosift._present.words import more_lines, pvalue_text
from infosift._results.result import LINES_SHOWN, NAMES, Result


@dataclass(frozen=True, repr=False)
class GraphCheck(Result):
    """How well a table agrees with the independences that a graph implies.

    Attributes:
        pvalue: It is small if the table contradicts the graph. It allows for the number of pairs.
        missing: The pairs whose dependence the arrows do not explain, the clearest first.
        claims: For each pair that was tested, the most doubtful first: the pair, the parents held
            fixed, and the p-value given those, with Holm's adjustment.
        untested: The number of pairs for which there was no time, or nothing to test.
        level: As given.
        rows: The number of rows used. Copies count once.
        doubts: Those of the table and of the tests.

    Examples:
        >>> import infosift
        >>> check = infosift.check_graph({"n": [1, 2, 3, 4] * 20, "odd": [1, 0] * 40}, [])
        >>> check.pvalue < 0.001, check.missing
        (True, (('n', 'odd'),))
    """

    pvalue: float
    missing: tuple[tuple[str, str], ...]
    claims: tuple[tuple[tuple[str, str], tuple[str, ...], float], ...]
    untested: int
    level: float
    rows: int
    doubts: tuple[Doubt, ...]

    def to_polars(self) -> pl.DataFrame:
        """One row for each pair that was tested, with `x`, `y`, `given` and `pvalue`."""
        rows = [(*pair, list(given), pvalue) for pair, given, pvalue in self.claims]
        schema = {"x": pl.String(), "y": pl.String(), "given": NAMES, "pvalue": pl.Float64()}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        verdict = "contradicts" if self.missing else "does not contradict"
        headline = (
            f"The table {verdict} the graph: p-value {pvalue_text(self.pvalue)}, from "
            f"{counted(len(self.claims), 'pair')} with no arrow in {self.rows:,} rows"
            if self.claims
            else "Nothing was tested, so the table says nothing of the graph"
        )
        rows = [
            [*pair, ", ".join(given), pvalue_text(pvalue)]
            for pair, given, pvalue in self.claims[: min(most, len(self.missing))]
        ]
        notes = more_lines(len(self.missing) - most)
        if self.missing:
            notes.append(
                "Each of these pairs lacks an edge, or has a wrong arrow or a hidden cause near it."
            )
        elif self.claims:
            notes.append("Other graphs may fit as well, and spare arrows are not looked for.")
        elif not self.untested:
            notes.append("A graph that joins every pair of columns claims no independence.")
        if self.untested:
            notes.append(f"{counted(self.untested, 'pair')} could not be tested.")
        return [Summary(headline, ("x", "y", "given", "p-value"), rows, "<<<>", notes)]
