"""The default search, for a caller that judges the sets itself and so wants no warnings."""

import time
from collections.abc import Collection
from dataclasses import replace

from infosift._core import native
from infosift._core.requests import Query
from infosift._prepare.notes import set_aside
from infosift._prepare.problem import Problem
from infosift._search.calibration import choose_alpha


def propose_sets(
    runner: native.Runner,
    problem: Problem,
    chosen: Collection[str],
    *,
    k: int,
    added: int,
    seconds: float,
) -> tuple[list[tuple[str, ...]], bool]:
    """The `k` best ways to add up to `added` columns to the given ones, and if that is proven.

    `chosen` is as in `set_aside`.
    """
    if all(feature.constant or feature.name in problem.given for feature in problem.features):
        return [], True
    deadline = time.monotonic() + seconds
    problem, _ = set_aside(problem, chosen, marginal=True, auto_bins=True)
    query = Query(
        prior="marginal",
        k=k,
        given=problem.given_positions,
        max_size=min(len(problem.given) + added, len(problem.features)),
        seconds=seconds,
    )
    alpha, _ = choose_alpha(runner, problem, query)
    query = replace(query, alpha=alpha, seconds=max(deadline - time.monotonic(), 0))
    found = native.search(runner, problem.table, query)
    names = [feature.name for feature, _ in problem.codings]
    sets = [[names[at] for at in positions] for positions in found.sets]
    return [tuple(name for name in some if name not in problem.given) for some in sets], found.exact
