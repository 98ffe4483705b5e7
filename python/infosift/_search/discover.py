"""`discover`."""

import time
from dataclasses import replace
from typing import Literal

from infosift._base.names import Names
from infosift._base.options import nats_per_unit
from infosift._core.cluster import Client
from infosift._core.running import running
from infosift._encode.nulls import Nulls
from infosift._errors import warn
from infosift._prepare.features import Bins, Coder
from infosift._prepare.notes import set_aside, voice_doubts
from infosift._prepare.problem import prepare
from infosift._prepare.roles import Roles
from infosift._prepare.streaming import condensed
from infosift._read import Data, open_table
from infosift._results.discovery import Discovery, Stats
from infosift._search.calibration import choose_alpha
from infosift._search.choices import Method, Prior, Score, is_auto, scoring, searching
from infosift._search.deadline import Deadline
from infosift._search.dispatch import run_search
from infosift._search.report import dependencies, target_edges


def discover(
    data: Data,
    target: Names,
    *,
    k: int = 10,
    score: Score = "smi",
    alpha: float | Literal["auto"] = "auto",
    prior: Prior | None = None,
    level: float = 0.95,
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
    method: Method = "exact",
    width: int = 10,
    time_limit: float | None = 60,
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
            "auto" takes the α whose best set has the most evidence.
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
        weights: A column that says how many rows each row stands for.
        method: "exact", or for very wide tables "beam" or "greedy".
        width: The number of sets of each size that "beam" extends.
        time_limit: Seconds after which the best sets so far are returned, with a warning.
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
    unit, deadline = nats_per_unit(base), Deadline(time_limit)
    query = searching(scoring(score, alpha, prior, level), k, max_size, minimal, method, width)
    table = open_table(data)
    roles = Roles.of(table.names, target, columns, exclude, given, weights)
    coder = Coder.of(table.names, bins, categorical, numeric)
    with running(threads, progress, "sets scored") as runner:
        source = condensed(table, roles, coder, nulls)
        # A file can take longer to read than any limit, which would leave nothing for the search.
        deadline.restart()
        whole = prepare(*source, nulls, runner.threads)
        chosen = {*roles.named, *coder.kinds.numeric, *coder.kinds.categorical}
        marginal = score == "smi" and query.prior == "marginal"
        problem, notes = set_aside(whole, chosen, marginal=marginal, auto_bins=coder.bins == "auto")
        query = replace(query, given=problem.given_positions)
        rows_each, hurried = len(problem.table.target) / runner.threads, False
        if is_auto(score, alpha):
            alpha, hurried = choose_alpha(runner, problem, deadline.allot(query, rows_each))
            query = replace(query, alpha=alpha)
        found = run_search(runner, problem.table, deadline.allot(query, rows_each), client)
        doubt = deadline.doubt(query, found, hurried_alpha=hurried)
        listed = dependencies(runner, problem, found, unit)

    names = set().union(*(dependency.columns for dependency in listed))
    voice_doubts(problem, [feature for feature in problem.features if feature.name in names])
    if doubt:
        warn(doubt)
    return Discovery(
        dependencies=listed,
        target=roles.targets,
        score=score,
        base=base,
        alpha=query.alpha if score == "smi" else None,
        prior=query.prior if score == "smi" else None,
        exact=found.exact,
        proven_size=found.proven_size,
        upper_bound=found.upper_bound / unit,
        rows=problem.rows,
        kinds={feature.name: feature.kind for feature in [*whole.targets, *whole.features]},
        resolutions={f.name: f.resolutions for f in problem.features if f.resolutions},
        target_edges=target_edges(problem.targets),
        notes=tuple(notes),
        stats=Stats(found.scored, found.pruned, time.monotonic() - started),
    )
