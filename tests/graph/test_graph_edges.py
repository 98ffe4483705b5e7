"""What an edge says of itself: stability, strength and sign. And `to_dag`."""

import networkx as nx
import numpy as np
import pytest

from infosift import InfosiftWarning, ci_test, learn_graph

either_method = pytest.mark.parametrize("method", ["score", "pc"])
quietly = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


def by_pair(graph):
    return {(edge.source, edge.target): edge for edge in graph.edges}


def arrows_of(graph):
    return {(edge.source, edge.target) for edge in graph.edges if edge.directed}


def tangle(seed, rows=300, count=7):
    """Hidden causes, so that no acyclic graph fits and the resamples disagree."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, 3)) @ rng.normal(size=(3, count)) + rng.normal(size=(rows, count))


@either_method
def test_a_clear_collider_is_stable_and_a_chain_has_no_stable_direction(method):
    a, b, c, d, e = np.random.default_rng(0).normal(size=(5, 600))
    graph = learn_graph({"a": a, "b": b, "c": a + b + c, "d": d, "e": d + e}, method=method)
    edges = by_pair(graph)
    assert (graph.resamples, set(edges)) == (20, {("a", "c"), ("b", "c"), ("d", "e")})
    assert all(edge.stability == 1 for edge in graph.edges)
    assert edges["a", "c"].arrow_stability >= 0.9
    assert (edges["d", "e"].directed, edges["d", "e"].arrow_stability <= 0.1) == (False, True)


def test_only_stable_directions_are_arrows_and_threads_change_nothing():
    unsure = 0
    for seed in range(5):
        graph, plain = learn_graph(tangle(seed), threads=1), learn_graph(tangle(seed), resamples=0)
        assert graph == learn_graph(tangle(seed), threads=3)
        for edge in graph.edges:
            assert edge.arrow_stability + edge.reverse_stability <= edge.stability + 1e-9
            assert not edge.directed or edge.arrow_stability > 0.5
        assert {edge.stability for edge in plain.edges} == {None}
        unsure += len(arrows_of(plain) - arrows_of(graph))
    assert unsure > 0


def test_a_forced_arrow_stays_however_unstable_its_edge():
    a, b = np.random.default_rng(1).normal(size=(2, 1000))
    (edge,) = learn_graph({"b": 0.09 * a + b, "a": a}, tiers=["a", "b"]).edges
    assert (edge.source, edge.directed, edge.stability < 0.9) == ("a", True, True)


def test_a_link_in_a_few_units_is_less_stable_by_unit_than_by_row():
    rng = np.random.default_rng(0)
    unit, (a, b) = rng.permutation(np.arange(2000) % 20), rng.normal(size=(2, 2000))
    a = a * np.where(unit == 0, 8, 1)
    table = {"a": a, "b": b + a * (unit == 0), "unit": unit}
    (by_row,) = learn_graph(table, exclude="unit").edges
    (by_unit,) = learn_graph(table, groups="unit", required=[]).edges or [None]
    assert by_row.stability == 1
    assert by_unit is None or by_unit.stability <= 0.6


def test_a_time_limit_within_the_resamples_keeps_the_graph_and_those_that_were_finished():
    with pytest.warns(InfosiftWarning, match="resampling"):
        graph = learn_graph(tangle(0, count=4), resamples=10**6, time_limit=1)
    assert (graph.complete, 0 < graph.resamples < 10**6) == (False, True)
    assert len(graph.edges) == len(learn_graph(tangle(0, count=4)).edges)


@quietly
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.random((3000, 20)) < 0.003,
        lambda rng: np.c_[rng.random((3000, 20)) < 0.003, rng.normal(size=3000)],
        lambda rng: rng.binomial(19, 0.3, (12, 10)),
        lambda rng: rng.integers(3, size=(15, 8)),
        lambda rng: rng.normal(size=(12, 8)),
    ],
    ids=["rare flags", "and a number", "tiny counts", "tiny codes", "tiny numbers"],
)
def test_rare_flags_and_tiny_tables_seldom_get_an_edge(draw):
    assert sum(bool(learn_graph(draw(np.random.default_rng(s))).edges) for s in range(10)) <= 2


@either_method
def test_strength_is_the_share_of_variance_that_the_edge_adds(method):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 4000))
    edges = by_pair(learn_graph({"a": a, "b": b, "y": 2 * a - b + noise}, method=method))
    assert [(e.strength, e.sign) for e in edges.values()] == [
        (pytest.approx(4 / 6, abs=0.02), 1),
        (pytest.approx(1 / 6, abs=0.02), -1),
    ]


def test_gaps_do_not_weaken_an_edge():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(4000, 2)).cumsum(axis=1)
    table[rng.random(table.shape) < 0.3] = np.nan
    assert learn_graph(table).edges[0].strength == pytest.approx(0.5, abs=0.03)


def test_the_strength_of_categories_is_goodman_and_kruskals_tau():
    rng = np.random.default_rng(0)
    x = rng.integers(3, size=2000)
    y = np.where(rng.random(2000) < 0.6, x, rng.integers(4, size=2000))
    shares = np.histogram2d(x, y, (3, 4))[0] / 2000
    guessed = (shares.sum(axis=0) ** 2).sum()
    tau = ((shares**2 / shares.sum(axis=1, keepdims=True)).sum() - guessed) / (1 - guessed)
    (edge,) = learn_graph({"x": x.astype(str), "y": y.astype(str)}, tiers=["x", "y"]).edges
    assert (edge.strength, edge.sign) == (pytest.approx(tau, abs=0.002), 0)


def test_a_sign_needs_an_order_at_both_ends_and_a_link_that_mostly_follows_it():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))

    def edge(y):
        return learn_graph({"y": y, "x": x}).edges[0]

    assert [edge(y).sign for y in (np.exp(x + noise), x + noise < 0, 1 * (x + noise > 0))] == [
        1,
        -1,
        1,
    ]
    assert edge(np.where(x + noise > 0, "up", "down")).sign == 0
    assert (edge(x**2 + 0.3 * noise).sign, edge(x**2 + 0.3 * noise).strength > 0.6) == (0, True)


def test_each_parent_of_an_xor_adds_all_and_each_dummy_has_its_own_sign():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 500))
    assert all(
        e.strength > 0.99 and e.sign == 0 for e in learn_graph({"a": a, "b": b, "y": a ^ b}).edges
    )
    kind = rng.integers(3, size=500)
    table = {f"k{at}": kind == at for at in range(3)} | {
        "y": rng.normal(np.array([2, -2, 2])[kind])
    }
    assert [edge.sign for edge in learn_graph(table).edges] == [1, -1, 1]


@either_method
def test_to_dag_keeps_every_arrow_and_tier_and_makes_no_cycle(method):
    for seed in range(4):
        graph = learn_graph(tangle(seed), method=method, tiers=["x5", "x1"], resamples=6)
        dag = graph.to_dag()
        arrows = dag.to_networkx()
        assert nx.is_directed_acyclic_graph(arrows)
        assert not nx.has_path(arrows, "x1", "x5")
        assert set(dag.edges) >= {edge for edge in graph.edges if edge.directed}
        assert len(dag.edges) == len(graph.edges)
        for pair, share in nx.get_edge_attributes(arrows, "arrow_stability").items():
            assert share == graph.to_networkx().edges[pair]["arrow_stability"]


def test_to_dag_adds_no_collider_to_a_chain():
    x, y, z = np.random.default_rng(0).normal(size=(3, 1000)).cumsum(axis=0)
    dag = learn_graph({"x": x, "z": z, "y": y}).to_dag().to_networkx()
    assert (dag.number_of_edges(), dag.in_degree("y") < 2) == (2, True)


def test_a_tall_table_keeps_a_weak_edge_with_the_p_value_of_all_its_rows():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 40_000))
    table = {"a": a, "b": b, "y": a + 0.03 * b + noise}
    strong, weak = learn_graph(table, resamples=0, tiers=[["a", "b"], "y"]).edges
    assert (strong.source, strong.pvalue < 1e-16, weak.source) == ("a", True, "b")
    whole = ci_test(table, "b", "y", "a", method="analytic")
    assert weak.pvalue == pytest.approx(whole.pvalue, rel=1e-6, abs=0)


@quietly
def test_no_arrow_leads_into_a_column_that_is_independent_of_the_other_ends_causes():
    graph = learn_graph("examples/penguins.csv")
    assert ci_test("examples/penguins.csv", "sex", "species").pvalue > 0.05
    assert {"body_mass_g", "sex"} in map(set, by_pair(graph))
    assert ("body_mass_g", "sex") not in arrows_of(graph)


@pytest.mark.parametrize("order", ["aby", "yab", "bya"])
def test_no_order_of_the_columns_gives_an_edge_the_wrong_sign(order):
    a, own, noise = np.random.default_rng(0).normal(size=(3, 2000))
    b = 0.8 * a + 0.6 * own
    table = {"a": a, "b": b, "y": 2 * a - 0.6 * b + noise}
    edges = learn_graph({name: table[name] for name in order}).edges
    assert [edge.sign <= 0 for edge in edges if {edge.source, edge.target} == {"b", "y"}] == [True]
