"""The searches of causal-learn, each at its own defaults, behind one signature."""

import random
from collections.abc import Callable
from functools import partial
from unittest import mock

import numpy as np
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.PermutationBased import BOSS
from causallearn.search.ScoreBased import GES
from scipy.special import gammaln

from mixed.graphs import Arrows, Graph

LEVEL = 0.01


def local_score_BDeu(data: np.ndarray, child: int, parents: list[int], _: object = None) -> float:
    """The values of causal-learn's BDeu, whose own code takes minutes a network."""
    levels = [int(data[:, column].max()) + 1 for column in (*parents, child)]
    cells = np.ravel_multi_index(data[:, [*parents, child]].T, levels)
    counts = np.bincount(cells, minlength=np.prod(levels)).reshape(-1, levels[-1])
    cell, row, others = 1 / counts.size, 1 / len(counts), data.shape[1] - 1
    prior = len(parents) * np.log(1 / others) + (others - len(parents)) * np.log(1 - 1 / others)
    rows = gammaln(row) - gammaln(counts.sum(axis=1) + row)
    return prior + rows.sum() + (gammaln(counts + cell) - gammaln(cell)).sum()


def causal_learn_pc(test: str, graph: Graph) -> Arrows:
    np.random.seed(0)  # noqa: NPY002 (RCIT draws from the global state)
    return _arrows(pc(_matrix(graph), LEVEL, test, show_progress=False).G.graph, graph)


def causal_learn_ges(graph: Graph) -> Arrows:
    with mock.patch.object(GES, "local_score_BDeu", local_score_BDeu):
        return _arrows(GES.ges(_matrix(graph), **_score(graph))["G"].graph, graph)


def causal_learn_boss(graph: Graph) -> Arrows:
    random.seed(0)
    with mock.patch.object(BOSS, "local_score_BDeu", local_score_BDeu):
        return _arrows(BOSS.boss(_matrix(graph), **_score(graph), verbose=False).graph, graph)


def _is_categorical(graph: Graph) -> bool:
    return len(graph.categorical) == len(graph.columns)


def _score(graph: Graph) -> dict[str, str]:
    return {"score_func": "local_score_BDeu"} if _is_categorical(graph) else {}


def _matrix(graph: Graph) -> np.ndarray:
    """Labels are numbered in their order."""
    are_codes = _is_categorical(graph)
    columns = [
        np.unique(column, return_inverse=True)[1] if are_codes or column.dtype == object else column
        for column in graph.columns.values()
    ]
    return np.array(columns, dtype=int if are_codes else float).T


def _arrows(marks: np.ndarray, graph: Graph) -> Arrows:
    """causal-learn marks an edge's end with -1 for a tail and 1 for a head."""
    names = list(graph.columns)
    ends = (marks == -1) | (marks == 1) & (marks.T == 1)
    return {(names[a], names[b]) for a, b in np.argwhere(ends)}


PEERS: dict[str, Callable[[Graph], Arrows]] = {
    "pc-chisq": partial(causal_learn_pc, "chisq"),
    "pc-fisherz": partial(causal_learn_pc, "fisherz"),
    "pc-rcit": partial(causal_learn_pc, "rcit"),
    "ges": causal_learn_ges,
    "boss": causal_learn_boss,
}
