"""`discover` and `evaluate`."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from infosift import _native
from infosift._cluster import Client
from infosift._code.bins import edge_labels
from infosift._code.names import Names, resolve
from infosift._code.nulls import Nulls
from infosift._errors import InputError, warn
from infosift._options import nats_per_unit, one_of, probability, real_number, whole_number
from infosift._read import Data, open_table
from infosift._running import running
from infosift._search.calibration import choose_alpha
from infosift._search.dispatch import run_search
from infosift._search.features import Bins, Coder
from infosift._search.notes import set_aside, voice_doubts
from infosift._search.prepare import Problem, prepare
from infosift._search.query import Query
from infosift._search.results import Dependency, Discovery, Stats
from infosift._search.roles import Roles
from infosift._search.streaming import condensed

Score: TypeAlias = Literal["smi", "rfi", "chi2", "mdl", "plugin"]
Prior: TypeAlias = Literal["uniform", "marginal"]
Method: TypeAlias = Literal["exact", "beam", "greedy"]

SCORES = ("smi", "rfi", "chi2", "mdl", "plugin")
PRIORS = ("uniform", "marginal")
METHODS = ("exact", "beam", "greedy")
MAX_K = 1_000_000
# What the results cost per row and set, and per set, kept back from the time limit.
_ASSESS_SECONDS = 5e-9
_LIST_SECONDS = 3e-5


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
        threads: By default, all cores. The result does not depend on it.
        progress: Whether to show progress; by default on a terminal or in a notebook.
        client: A Dask client, whose workers then share the search. The result is the same.
    """
    started = time.monotonic()
    unit = nats_per_unit(base)
    endless = time_limit is None or (isinstance(time_limit, float) and time_limit == math.inf)
    limit = None if endless else real_number("time_limit", time_limit)
    widths = {"exact": None, "beam": whole_number("width", width, most=MAX_K), "greedy": 1}
    query = replace(
        _scoring(score, alpha, prior, level),
        k=whole_number("k", k, most=MAX_K),
        max_size=None if max_size is None else min(whole_number("max_size", max_size), MAX_K),
        minimal=bool(minimal),
        width=widths[one_of("method", method, METHODS)],
    )
    auto_alpha = score == "smi" and isinstance(alpha, str)

    table = open_table(data)
    roles = Roles.of(table.names, target, columns, exclude, given, weights)
    coder = Coder.of(table.names, bins, categorical, numeric)
    with running(threads, progress, "sets scored") as runner:
        source = condensed(table, roles, coder, nulls)
        # A file can take longer to read than any limit, which would leave nothing for the search.
        read = time.monotonic()
        whole = prepare(*source, nulls, runner.threads)
        chosen = {*roles.named, *coder.kinds.numeric, *coder.kinds.categorical}
        marginal = score == "smi" and query.prior == "marginal"
        problem, notes = set_aside(whole, chosen, marginal=marginal, auto_bins=coder.bins == "auto")
        query = replace(query, given=problem.given_positions)
        rows_each = len(problem.table.target) / runner.threads
        assessing = query.k * (_ASSESS_SECONDS * rows_each + _LIST_SECONDS)

        def in_time(query: Query) -> Query:
            if limit is None:
                return query
            left = limit - (time.monotonic() - read)
            return replace(query, seconds=max(left - assessing, left / 2))

        hurried = False
        if auto_alpha:
            alpha, hurried = choose_alpha(runner, problem, in_time(query))
            query = replace(query, alpha=alpha)
        query, begun = in_time(query), time.monotonic()
        found = run_search(runner, problem.table, query, client)
        overran = query.seconds is not None and time.monotonic() - begun >= query.seconds
        dependencies = _dependencies(runner, problem, found, unit)

    listed = {name for dependency in dependencies for name in dependency.columns}
    voice_doubts(problem, [feature for feature in problem.features if feature.name in listed])
    if not found.exact and limit is not None and (method == "exact" or overran):
        warn(
            f"the search stopped at its time limit of {limit:g} s, so the list is the best found "
            f"and is proven only for sets of up to {found.proven_size} columns; raise time_limit, "
            "or set max_size"
        )
    elif hurried:
        warn(
            f"the choice of alpha stopped at its share of the time limit of {limit:g} s, so "
            f"another run may not choose {query.alpha:g}; raise time_limit, or set alpha"
        )
    coded = [*whole.targets, *whole.features]
    return Discovery(
        dependencies=dependencies,
        target=roles.targets,
        score=score,
        base=base,
        alpha=query.alpha if score == "smi" else None,
        prior=query.prior if score == "smi" else None,
        exact=found.exact,
        proven_size=found.proven_size,
        upper_bound=found.upper_bound / unit,
        rows=problem.rows,
        kinds={feature.name: feature.kind for feature in coded},
        resolutions={f.name: f.resolutions for f in problem.features if f.resolutions},
        target_edges={
            feature.name: edge_labels(feature.column, edges)
            for feature in problem.targets
            if (edges := feature.codings[0].edges) is not None
        },
        notes=tuple(notes),
        stats=Stats(found.scored, found.pruned, time.monotonic() - started),
    )


def evaluate(
    data: Data,
    columns: Names,
    target: Names,
    *,
    score: Score = "smi",
    alpha: float | Literal["auto"] = 1.0,
    prior: Prior | None = None,
    level: float = 0.95,
    bins: Bins = "auto",
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    weights: str | None = None,
    base: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Dependency:
    """How well one set of `columns` determines `target`. The options are those of `discover`.

    With `bins="auto"` each numeric column takes the resolution at which the set scores best. The
    evidence allows for the set having been picked from all the table's columns.
    """
    unit = nats_per_unit(base)
    query = _scoring(score, alpha, prior, level)
    table = open_table(data)
    names = resolve(columns, table.names, "columns")
    roles = Roles.of(table.names, target, names, (), names, weights)
    coder = Coder.of(table.names, bins, categorical, numeric)
    with running(threads, progress, "sets scored") as runner:
        problem = prepare(*condensed(table, roles, coder, nulls), nulls, runner.threads)
        query = replace(query, k=1, given=problem.given_positions)
        others = len(table.names) - len(roles.targets) - (weights is not None)
        problem = replace(problem, given=frozenset(), choices=others)
        if score == "smi" and isinstance(alpha, str):
            query = replace(query, alpha=choose_alpha(runner, problem, query)[0])
        found = _native.search(runner, problem.table, query)
        voice_doubts(problem, problem.features)
        return _dependencies(runner, problem, found, unit)[0]


def _scoring(score: str, alpha: float | str, prior: str | None, level: float) -> Query:
    auto = isinstance(alpha, str)
    if auto and alpha != "auto":
        raise InputError(f"alpha must be 'auto' or a number of at least 0, not {alpha!r}")
    if prior is None:
        prior = "marginal" if auto else "uniform"
    return Query(
        score=one_of("score", score, SCORES),
        alpha=1.0 if auto or (alpha is None and score != "smi") else real_number("alpha", alpha),
        prior=one_of("prior", prior, PRIORS),
        level=probability("level", level),
    )


def _dependencies(
    runner: _native.Runner, problem: Problem, found: _native.Found, unit: float
) -> tuple[Dependency, ...]:
    sets = found.sets
    names = [feature.name for feature, _ in problem.codings]
    edges = {
        at: edge_labels(problem.codings[at][0].column, coding_edges)
        for at in {at for positions in sets for at in positions}
        if (coding_edges := problem.codings[at][1].edges) is not None
    }

    def dependency(
        positions: Sequence[int], score: float, odds: float, explained: float
    ) -> Dependency:
        return Dependency(
            columns=tuple([names[at] for at in positions]),
            score=score / unit,
            explained=explained,
            evidence=odds - problem.selection_cost(positions),
            edges={names[at]: edges[at] for at in positions if at in edges},
        )

    assessed = _native.assess(runner, problem.table, sets, ())
    return tuple(
        dependency(positions, score, odds, explained)
        for positions, score, (odds, explained, _) in zip(sets, found.scores, assessed, strict=True)
    )
