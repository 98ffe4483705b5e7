"""`check_graph` on graphs that are true, and on graphs that are not."""

import networkx as nx
import numpy as np
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning, InputError, check_graph

ARROWS = [("a", "c"), ("b", "c"), ("c", "d"), ("d", "e")]


def table(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=rows), rng.integers(3, size=rows)
    c = a**2 + np.array([0, 2, -1])[b] + rng.normal(size=rows)
    d = c + rng.logistic(size=rows) > 1
    return {"a": a, "b": b.astype(str), "c": c, "d": d, "e": rng.normal(2 * d)}


def test_a_true_graph_is_seldom_rejected():
    assert sum(check_graph(table(seed), ARROWS).pvalue <= 0.05 for seed in range(40)) <= 4


@pytest.mark.parametrize("gone", ARROWS)
def test_the_pair_of_a_missing_edge_is_named(gone):
    check = check_graph(table(), [arrow for arrow in ARROWS if arrow != gone])
    assert (check.pvalue < 1e-4, gone in check.missing) == (True, True)
    assert "contradicts" in str(check)


def test_a_missing_edge_is_named_even_if_its_source_is_determined_by_its_parents():
    a, b, flip = np.random.default_rng(0).random((3, 500)) < [[0.3], [0.3], [0.1]]
    data = {"a": a, "b": b, "either": a | b, "sign": (a | b) ^ flip}
    assert ("either", "sign") in check_graph(data, [("a", "either"), ("b", "either")]).missing


def test_a_wrong_collider_is_rejected():
    assert {later for _, later in check_graph(table(), [*ARROWS[:3], ("e", "d")]).missing} == {"e"}


def test_each_claim_is_the_analytic_test_given_both_sets_of_parents_with_holms_adjustment():
    data = table()
    claims = check_graph(data, ARROWS[1:]).claims
    assert {pair: given for pair, given, _ in claims}["c", "e"] == ("b", "d")
    plain = [
        infosift.ci_test(data, *pair, given, method="analytic").pvalue for pair, given, _ in claims
    ]
    expected = np.maximum.accumulate(np.sort(plain) * np.arange(7, 0, -1)).clip(max=1)
    assert [pvalue for *_, pvalue in claims] == pytest.approx(expected, rel=1e-6, abs=0)


def test_a_learned_graph_and_a_networkx_graph_are_taken_too():
    data = table()
    expected = check_graph(data, ARROWS)
    assert check_graph(data, infosift.learn_graph(data)) == expected
    assert check_graph(data, nx.DiGraph(ARROWS), threads=1) == expected


def test_a_frame_of_arrows_is_read_by_rows():
    data, frame = table(), pl.DataFrame({"target": ["c", "e"], "source": ["a", "d"]})
    expected = check_graph(data, [("a", "c"), ("d", "e")])
    assert check_graph(data, frame) == check_graph(data, frame.to_pandas()) == expected
    graph = infosift.learn_graph(data, required=frame, resamples=0)
    assert graph == infosift.learn_graph(data, required=[("a", "c"), ("d", "e")], resamples=0)
    dag = graph.to_dag()
    assert check_graph(data, dag.to_polars()) == check_graph(data, dag.edges)


def test_a_graph_that_claims_nothing_is_not_said_to_fit():
    check = check_graph(table(), [("a", "c")], columns=["a", "c"])
    assert (check.pvalue, check.to_polars().height) == (1, 0)
    with pytest.warns(InfosiftWarning, match="time limit"):
        hurried = check_graph(table(), ARROWS, time_limit=0)
    assert hurried.untested == 6
    assert all("Nothing was tested" in str(one) for one in (check, hurried))


def test_an_identifier_makes_no_claim():
    with pytest.warns(InfosiftWarning, match="'id' looks like an identifier"):
        assert len(check_graph(table() | {"id": np.arange(400)}, ARROWS).claims) == 6


@pytest.mark.parametrize(
    ("arrows", "options", "message"),
    [
        ([*ARROWS, ("e", "a")], {}, "'e' -> 'a' closes a cycle"),
        ([("a", "a")], {}, "closes a cycle"),
        ([("a", "C")], {}, "Did you mean 'c'"),
        (("a", "c"), {}, "pairs"),
        ("digraph { a -> c }", {}, "not text or a file"),
        (pl.DataFrame({"from": ["a", "b"], "to": ["c", "d"]}), {}, "no column 'source'"),
        (pl.DataFrame({"source": "a", "target": "c", "directed": False}), {}, "no direction"),
        (pl.DataFrame({"source": "a", "target": "c", "lag": 1}), {}, "has a lag"),
        (nx.Graph(ARROWS), {}, "directed graph"),
        (ARROWS, {"exclude": "e"}, "'e', which is not among"),
        (ARROWS, {"level": 0}, "level must be"),
    ],
)
def test_a_bad_graph_is_explained(arrows, options, message):
    with pytest.raises(InputError, match=message):
        check_graph(table(rows=50), arrows, **options)
