"""Chooses α from the data, with beams, so that only one exact search runs.

Beams at a few rungs of a ladder of α gather a pool of good sets. Each rung has a winner in the
pool, and α is taken from the rungs whose winner has the most evidence. `benches/calibration.py`
measures the choices made here.
"""

import math
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from infosift._core import native
from infosift._core.requests import Query
from infosift._prepare.problem import Problem

_PROBE_SETS = 5
_PROBE_WIDTH = 4
_MOST_PROBES = 8
_TIME_SHARE = 0.25
# A beam misses pure interactions, so a probe first tries every small set if that takes at most
# this many rows × sets. The two probes that survey the ladder get more, above all for pairs.
_COVER_WORK = 1e6
_SURVEY_WORK = 5e7
_SURVEY_PAIRS_WORK = 5e9
# The rows × sets that an exact search may take for the sake of sets that the probes missed.
_SEARCH_WORK = 5e8
# Added rows up to this share of the real ones hardly dilute a score.
_MOST_DILUTION = 0.25


def ladder(rows: int, classes: int) -> list[float]:
    """Rising powers of two, which add to each cell from about one row to about half the table.

    A dependency of I nats needs some 1/I added rows to beat noise, and shows once I passes a few
    times 1/rows. So the top must grow with the rows.
    """
    lowest = math.floor(-math.log2(classes))
    return [2.0 ** (lowest + rung) for rung in range(max(round(math.log2(rows)), 1))]


@dataclass(frozen=True)
class _Candidate:
    evidence: float
    # The rows that α = 1 adds to its table, as a share of the real ones.
    dilution: float
    # At each rung.
    scores: Sequence[float]


def choose_alpha(runner: native.Runner, problem: Problem, query: Query) -> tuple[float, bool]:
    """An α at which the set with the most evidence comes first, and whether time ran out."""
    seconds = math.inf if query.seconds is None else query.seconds * _TIME_SHARE
    deadline = time.monotonic() + seconds
    alphas = ladder(problem.rows, problem.target.levels)
    surveys = (alphas[len(alphas) // 2], alphas[min(2, len(alphas) - 1)])
    affordable = _least_affordable(problem, query)
    pool: dict[tuple[int, ...], _Candidate] = {}
    probed: list[float] = []
    wanted = [surveys[0]]
    while wanted:
        probe = _probe(problem, query, wanted[0], is_survey=wanted[0] in surveys)
        found = native.search(
            runner, problem.table, replace(probe, seconds=deadline - time.monotonic())
        )
        hurried = time.monotonic() >= deadline
        probed.append(probe.alpha)
        pool |= _assessed(runner, problem, [s for s in found.sets if tuple(s) not in pool], alphas)
        if not pool:
            return surveys[0], hurried
        best, shared = _best_winner(list(pool.values()), alphas)
        chosen = settle(shared, best.dilution, affordable)
        if len(probed) == _MOST_PROBES or hurried:
            break
        # The choice stands once its own rung, and the next below its winner's, bring nothing new.
        checks = [*surveys, alphas[-1], chosen, max(shared[0] / 2, alphas[0])]
        wanted = [alpha for alpha in checks if alpha not in probed]
    return chosen, hurried


def settle(shared: Sequence[float], dilution: float, affordable: float) -> float:
    """Which to keep of the rungs that share a winner.

    At a low one the exact search sees larger sets that the beams missed, but takes longer. So take
    the lowest that is affordable, and at most the middle, or a higher rung that hardly dilutes the
    winner's score.
    """
    quick = max([shared[len(shared) // 2], *(a for a in shared if a * dilution <= _MOST_DILUTION)])
    return min([quick, *(alpha for alpha in shared if alpha >= affordable)])


def _least_affordable(problem: Problem, query: Query) -> float:
    """Roughly the α below which an exact search takes more than a moment.

    It goes about as deep as the sets whose added rows equal the real ones.
    """
    levels = [coding.codes.levels for _, coding in problem.codings]
    depth = _affordable_size(problem, _SEARCH_WORK)
    if query.width is not None or depth >= min(query.max_size or math.inf, len(problem.features)):
        return 0.0
    log_cells = depth * statistics.fmean(map(math.log, levels))
    return problem.rows / problem.target.levels * math.exp(-log_cells)


def _affordable_size(problem: Problem, work: float) -> int:
    """The largest size of set at which trying them all takes at most `work` rows × sets."""
    rows, columns = len(problem.table.target), len(problem.table.columns)
    size = 1
    while size < len(problem.features) and rows * math.comb(columns, size + 1) <= work:
        size += 1
    return size


def _probe(problem: Problem, query: Query, alpha: float, *, is_survey: bool) -> Query:
    probe = replace(query, alpha=alpha, k=_PROBE_SETS, minimal=False)
    if query.width is not None:
        # An α that suits a set beyond the reach of the user's own beam would be no use.
        return probe
    size = _affordable_size(problem, _SURVEY_WORK if is_survey else _COVER_WORK)
    if is_survey:
        size = max(size, min(_affordable_size(problem, _SURVEY_PAIRS_WORK), 2))
    return replace(probe, width=_PROBE_WIDTH, covered_size=len(problem.given) + size)


def _assessed(
    runner: native.Runner, problem: Problem, sets: list[list[int]], alphas: list[float]
) -> dict[tuple[int, ...], _Candidate]:
    assessed = native.assess(runner, problem.table, sets, alphas) if sets else []
    return {
        tuple(positions): _Candidate(
            evidence=odds - problem.selection_cost(positions),
            dilution=math.prod(
                (problem.codings[at][1].codes.levels for at in positions),
                start=problem.target.levels / problem.rows,
            ),
            scores=scores,
        )
        for positions, (odds, _, scores) in zip(sets, assessed, strict=True)
    }


def _best_winner(
    pool: Sequence[_Candidate], alphas: Sequence[float]
) -> tuple[_Candidate, list[float]]:
    """Of the sets that win at some rung, the one with the most evidence, and where it wins."""
    winners = {
        alpha: max(pool, key=lambda candidate: candidate.scores[rung])
        for rung, alpha in enumerate(alphas)
    }
    best = max(reversed(winners.values()), key=lambda candidate: candidate.evidence)
    return best, [alpha for alpha, winner in winners.items() if winner is best]
