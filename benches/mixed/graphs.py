"""Tables whose causal graph is known, and how near a learned graph comes to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.random import Generator

NODES = 10
EDGE_CHANCE = 0.25
MOST_PARENTS = 3
CATEGORICAL_CHANCE = 0.4
SHAPES = (lambda v: v, lambda v: np.tanh(2 * v), np.square, np.abs, lambda v: np.sin(2 * v))

# The (source, target) of each arrow. An edge with no direction is there both ways round.
Arrows = set[tuple[str, str]]


@dataclass(frozen=True)
class Graph:
    columns: dict[str, np.ndarray]
    categorical: list[str]
    parents: dict[str, list[str]]

    def arrows(self) -> Arrows:
        return {(one, child) for child, some in self.parents.items() for one in some}

    def skeleton(self) -> set[frozenset[str]]:
        return set(map(frozenset, self.arrows()))

    def blanket(self, node: str) -> set[str]:
        families = ({child, *some} for child, some in self.parents.items())
        return set().union(*(family for family in families if node in family)) - {node}

    def equivalence_class(self) -> Arrows:
        """Colliders, then Meek's first three rules."""
        arrows = self.arrows()
        near = {node: {b for a, b in _both_ways(arrows) if a == node} for node in self.parents}
        fixed = {(a, b) for a, b in arrows if set(self.parents[b]) - near[a] - {a}}

        def is_forced(a: str, b: str) -> bool:
            into = [c for c in near[a] if (c, b) in fixed and (c, a) not in fixed]
            return (
                any((c, a) in fixed and c not in near[b] for c in near[a] - {b})
                or any((a, c) in fixed for c in into)
                or any(c not in near[d] for c, d in combinations(into, 2))
            )

        while forced := {arrow for arrow in arrows - fixed if is_forced(*arrow)}:
            fixed |= forced
        return fixed | _both_ways(arrows - fixed)


def _both_ways(arrows: Arrows) -> Arrows:
    return arrows | {(b, a) for a, b in arrows}


def structural_distance(found: Arrows, truth: Arrows) -> int:
    """The pairs of columns whose edge is missing, extra or differently marked."""
    return len({frozenset(arrow) for arrow in found ^ truth})


def f1(found: set, truth: set) -> float:
    return 2 * len(found & truth) / (len(found) + len(truth)) if found or truth else 1.0


def random_graph(
    seed: int,
    n: int = 1000,
    nodes: int = NODES,
    signal: Callable[[Generator, Graph, str, int], np.ndarray] | None = None,
) -> Graph:
    """Mixed columns. By default, each is a sum of curves of its parents, and noise."""
    rng, signal = np.random.default_rng(seed), signal or _signal
    graph = Graph({}, [], {})
    chance = EDGE_CHANCE * NODES / nodes
    for name in (f"v{node}" for node in rng.permutation(nodes)):
        parents = [other for other in graph.columns if rng.random() < chance]
        graph.parents[name] = [str(other) for other in rng.permutation(parents)[:MOST_PARENTS]]
        if rng.random() < CATEGORICAL_CHANCE:
            utilities = [
                signal(rng, graph, name, n) + rng.gumbel(size=n) for _ in range(rng.integers(2, 5))
            ]
            graph.columns[name] = np.argmax(utilities, axis=0)
            graph.categorical.append(name)
        else:
            noise = (rng.normal, rng.laplace, rng.uniform)[rng.integers(3)](size=n)
            graph.columns[name] = signal(rng, graph, name, n) + _standard(noise)
    return Graph(dict(sorted(graph.columns.items())), graph.categorical, graph.parents)


def neural_graph(seed: int, n: int = 1000) -> Graph:
    """Mixed columns whose parents act through a random network, seen through a skewing curve."""
    graph = random_graph(seed, n, signal=_neural_signal)
    for name in list(graph.columns)[::2]:
        if name not in graph.categorical:
            graph.columns[name] = np.exp(0.7 * _standard(graph.columns[name]))
    return graph


def stepped_graph(seed: int, n: int = 1000) -> Graph:
    """Mixed columns whose parents act through thresholds, ramps and one product, with outliers."""
    return random_graph(seed, n, nodes=12, signal=_stepped_signal)


def with_gaps(graph: Graph, seed: int, share: float = 0.1) -> Graph:
    """The same table, with a share of each column missing at random."""
    rng = np.random.default_rng([seed, 1])
    columns = {c: np.where(rng.random(len(v)) < share, np.nan, v) for c, v in graph.columns.items()}
    return Graph(columns, graph.categorical, graph.parents)


def linear_graph(seed: int, n: int = 1000, nodes: int = 20) -> Graph:
    """Linear links and normal noise, which is what Fisher-z and the peers' BIC assume."""
    rng, graph = np.random.default_rng(seed), Graph({}, [], {})
    for name in (f"v{node}" for node in rng.permutation(nodes)):
        parents = graph.parents[name] = [c for c in graph.columns if rng.random() < 3 / nodes]
        weights = rng.choice([-1, 1], len(parents)) * rng.uniform(0.2, 1, len(parents))
        signal = sum(w * graph.columns[c] for w, c in zip(weights, parents, strict=True))
        graph.columns[name] = _standard(signal + rng.normal(size=n))
    return Graph(dict(sorted(graph.columns.items())), [], graph.parents)


def network(name: str, seed: int, n: int = 5000) -> Graph:
    """Rows drawn from a network of the bnlearn repository, with the columns in a random order."""
    rng, tables = np.random.default_rng(seed), _probability_tables(name)
    columns: dict[str, np.ndarray] = {}
    for node, (parents, table) in tables.items():
        below = table.cumsum(axis=-1)[tuple(columns[parent] for parent in parents)]
        columns[node] = (rng.random((n, 1)) > below[..., :-1]).sum(axis=1)
    names = [str(node) for node in rng.permutation(list(columns))]
    return Graph({c: columns[c] for c in names}, names, {c: tables[c][0] for c in names})


@cache
def _probability_tables(name: str) -> dict[str, tuple[list[str], np.ndarray]]:
    """Each node's parents and table, causes first. The node's own axis is the last."""
    from networkx import lexicographical_topological_sort
    from pgmpy.utils import get_example_model

    model = get_example_model(name)
    tables = (model.get_cpds(node) for node in lexicographical_topological_sort(model))
    return {t.variable: (t.variables[1:], np.moveaxis(t.values, 0, -1)) for t in tables}


def _neural_signal(rng: Generator, graph: Graph, child: str, n: int) -> np.ndarray:
    if not graph.parents[child]:
        return np.zeros(n)
    hidden = rng.normal(size=6)
    for parent in graph.parents[child]:
        values = graph.columns[parent]
        if parent in graph.categorical:
            hidden = hidden + rng.normal(size=(values.max() + 1, 6))[values]
        else:
            hidden = hidden + np.outer(_standard(values), rng.normal(size=6))
    return 1.5 * _standard(np.tanh(hidden) @ rng.normal(size=6))


def _stepped_signal(rng: Generator, graph: Graph, child: str, n: int) -> np.ndarray:
    effects = []
    for parent in graph.parents[child]:
        values = graph.columns[parent]
        if parent in graph.categorical:
            effects.append(_standard(1.0 * (values == rng.choice(values))))
        else:
            above = values - np.quantile(values, rng.uniform(0.2, 0.8))
            effects.append(_standard(above.clip(0) if rng.random() < 0.5 else np.sign(above)))
    if len(effects) > 1:
        effects.append(effects[0] * effects[1])
    weights = rng.choice([-1, 1], len(effects)) * rng.uniform(0.4, 1, len(effects))
    return sum(map(np.multiply, weights, effects), 0.5 * rng.standard_t(3, n))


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
