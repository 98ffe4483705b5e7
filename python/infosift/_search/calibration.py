"""Chooses α from the data."""

import time
from dataclasses import replace

from infosift import _native
from infosift._search.prepare import Problem
from infosift._search.query import Query

LADDER = [2.0**power for power in range(9, -1, -1)]
_PROBE_ALPHAS = (64.0, 4.0)
_PROBE_SETS = 10
_PROBE_WIDTH = 4
# Rows × sets that a probe may spend on covering small sets in full.
_PROBE_WORK = 2e9
_TIME_SHARE = 0.4


def choose_alpha(runner: _native.Runner, problem: Problem, query: Query) -> float:
    """The α of the ladder whose best set has the most evidence; the largest, if several agree.

    Two cheap probes gather a pool of good sets, and every rung picks its winner from that pool.
    """
    seconds = None if query.seconds is None else query.seconds * _TIME_SHARE
    started = time.monotonic()
    probe = replace(
        query, k=_PROBE_SETS, minimal=False, width=_PROBE_WIDTH, covered_size=_covered_size(problem)
    )
    pool: dict[tuple[int, ...], None] = {}
    for alpha in _PROBE_ALPHAS:
        left = None if seconds is None else seconds - (time.monotonic() - started)
        if pool and left is not None and left <= 0:
            break
        found = _native.search(runner, problem.table, replace(probe, alpha=alpha, seconds=left))
        pool.update(dict.fromkeys(map(tuple, found.sets)))
    sets = list(pool)
    assessed = _native.assess(runner, problem.table, sets, LADDER)

    def evidence_of_winner(rung: int) -> float:
        winner = max(range(len(sets)), key=lambda at: assessed[at][2][rung])
        return assessed[winner][0] - problem.selection_cost(sets[winner])

    return LADDER[max(range(len(LADDER)), key=evidence_of_winner)]


def _covered_size(problem: Problem) -> int:
    columns, work = len(problem.table.columns), float(len(problem.table.target))
    size = 0
    while size < 4 and (work := work * max(columns - size, 1) / (size + 1)) <= _PROBE_WORK:
        size += 1
    return len(problem.given) + max(size, 1)
