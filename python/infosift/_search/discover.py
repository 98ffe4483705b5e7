"""`discover`."""

import time
from typing import Any, Literal

from infosift._base.names import Names
from infosift._base.options import nats_per_unit
from infosift._core.cluster import Client
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.coder import Bins
from infosift._encode.nulls import Nulls
from infosift._prepare.prepared import prepare
from infosift._read import Data
from infosift._results.discovery import Discovery, Stats
from infosift._search import choices
from infosift._search.choices import DEFAULTS, LEVEL, WIDTH, Method, Prior, Score
from infosift._search.report import dependencies, notes, tolerance_note
from infosift._search.run import run_search


def discover(
    data: Data,
    target: Names,
    *,
    k: int = DEFAULTS["k"],
    score: Score = "smi",
    alpha: float | Literal["auto"] = "auto",
    prior: Prior | None = None,
    level: float = LEVEL,
    columns: Names | None = None,
    exclude: Names = (),
    given: Names = (),
    max_size: int | None = None,
    minimal: bool = False,
    bins: Bins = "auto",
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    weights: str | None = None,
    counts: str | None = None,
    groups: str | None = None,
    series: bool | None = None,
    method: Method = "exact",
    width: int = WIDTH,
    tolerance: float = DEFAULTS["tolerance"],
    time_limit: float | Literal["auto"] | None = "auto",
    base: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Client | None = None,
) -> Discovery:
    """The `k` sets of columns that best determine `target`, proven best.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file's path.
        target: One column, or several taken together.
        k: The length of the list.
        score: "smi" is smoothed mutual information (Pennerath, Mandros, Vreeken 2020). "rfi",
            "chi2" and "mdl" correct the "plugin" mutual information for chance in other ways.
        alpha: For "smi", the rows added per class to each cell. A number gives the paper's score;
            "auto" takes the α whose best set has the most evidence, and also tries ordinal
            columns in bins.
        prior: How those rows are spread: "uniform" (the default with a number) or like the
            target, "marginal" (the default with "auto").
        level: For "chi2", the level of the quantile.
        columns: The candidates; by default all other columns.
        exclude: Columns that are no candidates.
        given: Columns that every set must contain.
        max_size: The most columns in a set, given ones included.
        minimal: Lists only sets that outscore each of their subsets.
        bins: For numeric columns: "auto" lets the search choose among nested equal-frequency
            bins; a count fixes them; a dict gives some columns a count or edges; None takes each
            value as a category.
        categorical: Columns to take as categories whatever their type.
        numeric: Columns to bin however few their values.
        nulls: A missing value is a "category" of its own, or its row is to "drop", or to "raise".
            Rows without a target are never used.
        weights: A column of the rows' relative importance, as survey and class weights are.
        counts: A column that says how many observations each row stands for.
        groups: A column that names each row's unit, such as a patient or an original row. In
            `evidence` and `explained`, each unit then counts as one row.
        series: Whether the rows are a time series. By default that is judged from the rows, and
            so is whether some are copies. Like `groups`, it changes the evidence, not the scores.
        method: "exact", or for very wide tables "beam" or "greedy".
        width: The number of sets of each size that "beam" extends.
        tolerance: Makes the "exact" method quicker, at a known cost: no unlisted set beats the
            k-th listed one by more than this, in the unit of the scores.
        time_limit: Seconds after which the best sets so far are returned, with a warning. "auto"
            allows 60, but returns early where the proof would plainly take far longer.
        base: The base of the logarithm: 2 gives bits, None nats.
        threads: By default, the cores that the process may use. The result does not depend on it.
        progress: Whether to show progress; by default on a terminal or in a notebook.
        client: A Dask client, whose workers then share the search. The result is the same.

    Examples:
        >>> import infosift
        >>> found = infosift.discover("examples/penguins.csv", "species", k=3)
        >>> found[0].columns
        ('island', 'bill_length_mm', 'sex')
        >>> found.exact
        True
    """
    started = time.monotonic()
    unit = nats_per_unit(base)
    chosen = choices.scoring(score, alpha, prior, level)
    options: dict[str, Any] = choices.searching(k, max_size, method, width, tolerance, unit) | {
        "scoring": chosen,
        "minimal": bool(minimal),
        **choices.stopping(time_limit),
    }
    with running(threads, progress) as runner:
        problem = prepare(
            data,
            target,
            columns=columns,
            exclude=exclude,
            given=given,
            categorical=categorical,
            numeric=numeric,
            bins=bins,
            nulls=nulls,
            weights=weights,
            counts=counts,
            groups=groups,
            series=series,
            streams=True,
        )
        found = run_search(runner, problem, options, client)
    doubts = raised(found["doubts"])
    listed, origin = dependencies(problem, found, level, base, doubts)
    candidates = found["columns"][len(origin.target) :]
    return Discovery(
        dependencies=listed,
        target=origin.target,
        score=score,
        base=base,
        alpha=origin.alpha,
        prior=origin.prior,
        exact=found["exact"],
        proven_size=found["proven_size"],
        upper_bound=found["upper_bound"] / unit,
        next_size_seconds=found["next_size_seconds"],
        rows=found["rows"],
        kinds={report["name"]: report["kind"] for report in found["columns"]},
        resolutions={
            report["name"]: report["resolutions"]
            for report in candidates
            if report["resolutions"] and not report["left_out"]
        },
        target_edges=origin.target_edges,
        notes=(
            *tolerance_note(options.get("tolerance", 0) / unit, found),
            *notes(problem, candidates),
        ),
        stats=Stats(found["scored"], found["pruned"], time.monotonic() - started),
        doubts=doubts,
    )
