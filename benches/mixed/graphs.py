"""Random causal graphs with mixed columns and non-linear links."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

NODES = 10
EDGE_CHANCE = 0.25
MOST_PARENTS = 3
CATEGORICAL_CHANCE = 0.4
SHAPES = (lambda v: v, lambda v: np.tanh(2 * v), np.square, np.abs, lambda v: np.sin(2 * v))


@dataclass(frozen=True)
class Graph:
    columns: dict[str, np.ndarray]
    categorical: list[str]
    parents: dict[str, list[str]]

    def skeleton(self) -> set[frozenset[str]]:
        return {frozenset((one, child)) for child, some in self.parents.items() for one in some}

    def blanket(self, node: str) -> set[str]:
        families = ({child, *some} for child, some in self.parents.items())
        return set().union(*(family for family in families if node in family)) - {node}


def f1(found: set, truth: set) -> float:
    return 2 * len(found & truth) / (len(found) + len(truth)) if found or truth else 1.0


def random_graph(seed: int, n: int = 1000) -> Graph:
    rng = np.random.default_rng(seed)
    graph = Graph({}, [], {})
    for name in (f"v{node}" for node in rng.permutation(NODES)):
        parents = [other for other in graph.columns if rng.random() < EDGE_CHANCE]
        graph.parents[name] = [str(other) for other in rng.permutation(parents)[:MOST_PARENTS]]
        if rng.random() < CATEGORICAL_CHANCE:
            utilities = [
                _signal(rng, graph, name, n) + rng.gumbel(size=n) for _ in range(rng.integers(2, 5))
            ]
            graph.columns[name] = np.argmax(utilities, axis=0)
            graph.categorical.append(name)
        else:
            noise = (rng.normal, rng.laplace, rng.uniform)[rng.integers(3)](size=n)
            graph.columns[name] = _signal(rng, graph, name, n) + _standard(noise)
    return Graph(dict(sorted(graph.columns.items())), graph.categorical, graph.parents)


def _signal(rng: Generator, graph: Graph, child: str, n: int) -> np.ndarray:
    total = np.zeros(n)
    for parent in graph.parents[child]:
        values = graph.columns[parent]
        if parent in graph.categorical:
            effect = rng.normal(size=values.max() + 1)[values]
        else:
            effect = SHAPES[rng.integers(len(SHAPES))](_standard(values))
        total += rng.choice([-1, 1]) * rng.uniform(0.6, 1.2) * _standard(effect)
    return total


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()
