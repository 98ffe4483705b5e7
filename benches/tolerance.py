"""Time against `tolerance` for the top 100, with what was proven and what was really lost.

Each table is a CSV of category codes whose last column is the target. A case is written as
TABLE[:SCORE[:COLUMNS]], where COLUMNS keeps only that many of the first candidates.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

import infosift
from harness import Results, timed
from harness.results import save_figure

K = 100
HEADINGS = ("Tolerance", "Seconds", "Proven gap", "True loss", f"Of the exact {K}")


def runs_of(folder: Path, case: str, tolerances: list[float]) -> Iterator[tuple[float, ...]]:
    """The tolerance, CPU seconds, proven gap, true loss and sets shared with the exact list."""
    name, score, kept = (*case.split(":"), "", "")[:3]
    frame = pl.read_csv(folder / f"{name}.csv")
    *candidates, target = frame.columns
    options = {"score": score} if score not in ("", "smi") else {"alpha": 1}
    options |= {"columns": candidates[: int(kept) if kept else None], "bins": None}
    exact = None
    for tolerance in (0.0, *tolerances):
        run = timed(
            infosift.discover,
            frame,
            target,
            k=K,
            tolerance=tolerance,
            time_limit=None,
            threads=1,
            **options,
        )
        found, exact = run.result, exact or run.result
        listed, last = {d.columns for d in found}, found[-1].score
        missed = [d.score - last for d in exact if d.columns not in listed]
        yield tolerance, run.cpu, found.upper_bound - last, max(missed, default=0), K - len(missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--tolerances", type=float, nargs="+", default=[0.01, 0.02, 0.05, 0.1])
    options = parser.parse_args()
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    panel = figure.subplots()
    results = Results("tolerance")
    for case in options.cases:
        runs = list(runs_of(options.folder, case, options.tolerances))
        for row in runs:
            results.add({"Table": case, **dict(zip(HEADINGS, row, strict=True))})
        panel.semilogy(*list(zip(*runs, strict=True))[:2], "o-", label=case)
    panel.set(xlabel="tolerance (nats)", ylabel=f"CPU seconds for the top {K}")
    panel.grid(alpha=0.3)
    panel.legend()
    save_figure(figure, "tolerance")


if __name__ == "__main__":
    main()
