"""Turns the sets that the core found into named, assessed results."""

from collections.abc import Sequence
from typing import Any

from infosift._core import native
from infosift._encode.bins import edge_labels
from infosift._prepare.features import Feature
from infosift._prepare.problem import Problem
from infosift._results.dependency import Dependency


def dependencies(
    runner: native.Runner, problem: Problem, found: native.Found, unit: float
) -> tuple[Dependency, ...]:
    sets = found.sets
    names = [feature.name for feature, _ in problem.codings]
    edges = {
        at: edge_labels(problem.codings[at][0].column, coding_edges)
        for at in set().union(*sets)
        if (coding_edges := problem.codings[at][1].edges) is not None
    }
    assessed = native.assess(runner, problem.table, sets, ())
    return tuple(
        Dependency(
            columns=tuple(map(names.__getitem__, positions)),
            score=score / unit,
            explained=explained,
            evidence=odds - problem.selection_cost(positions),
            edges={names[at]: edges[at] for at in positions if at in edges} if edges else {},
        )
        for positions, score, (odds, explained, _) in zip(sets, found.scores, assessed, strict=True)
    )


def target_edges(targets: Sequence[Feature]) -> dict[str, tuple[Any, ...]]:
    return {
        feature.name: edge_labels(feature.column, edges)
        for feature in targets
        if (edges := feature.codings[0].edges) is not None
    }
