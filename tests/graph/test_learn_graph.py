"""`learn_graph` on tables whose graph is known."""

import itertools

import numpy as np
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning, InputError, learn_graph

either_method = pytest.mark.parametrize("method", ["score", "pc"])


def edges_of(graph):
    return {f"{e.source}{'>' if e.directed else '-'}{e.target}" for e in graph.edges}


def chain(rows=500, seed=0):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=rows)
    b = a + rng.normal(size=rows)
    return {"a": a, "b": b, "c": b + rng.normal(size=rows)}


def coins(count, rows=1000, seed=0):
    rng = np.random.default_rng(seed)
    return {name: rng.integers(2, size=rows) for name in "abcdefgh"[:count]}


@either_method
def test_curved_links_between_numbers_and_categories_get_their_arrows(method):
    rng = np.random.default_rng(1)
    a, b, other = rng.normal(size=800), rng.integers(3, size=800), rng.normal(size=800)
    c = a**2 + np.array([0, 2, -1])[b] + rng.normal(size=800)
    d = np.where(c + rng.logistic(size=800) > 1, "high", "low")
    graph = learn_graph({"d": d, "c": c, "b": b, "a": a, "other": other}, method=method)
    assert edges_of(graph) == {"a>c", "b>c", "c>d"}
    assert graph.nodes == ("d", "c", "b", "a", "other")
    assert (graph.kinds["a"], graph.kinds["b"]) == ("numeric", "categorical")
    assert (graph.rows, graph.complete, graph.method) == (800, True, method)


@either_method
def test_an_edge_has_the_pvalue_of_its_test_given_the_other_parents(method):
    rng = np.random.default_rng(1)
    a, b, noise = rng.normal(size=(3, 300))
    table = {"a": a, "b": b, "c": 0.4 * a + b + noise}
    edges = learn_graph(table, method=method, tiers=[["a", "b"], "c"]).edges
    expected = [
        infosift.ci_test(table, x, "c", z, method="analytic").pvalue for x, z in ("ab", "ba")
    ]
    assert [edge.pvalue for edge in edges] == pytest.approx(expected, rel=1e-6, abs=0)


@either_method
@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ({}, {"a-b", "b-c"}),
        ({"tiers": [["c"], ["a", "b"]]}, {"c>b", "b>a"}),
        ({"tiers": ["b", "c"]}, {"a-b", "b>c"}),
        ({"required": [("a", "b")]}, {"a>b", "b>c"}),
        ({"forbidden": [("b", "a")]}, {"a>b", "b>c"}),
        ({"columns": ["c", "a"], "tiers": ["c", "b", "a"], "forbidden": [("a", "b")]}, {"c>a"}),
    ],
)
def test_only_what_is_known_directs_a_chain(method, known, expected):
    assert edges_of(learn_graph(chain(), method=method, **known)) == expected


@either_method
def test_constraints_hold_even_against_the_data(method):
    table = chain(200) | {"d": chain(200, seed=1)["a"]}
    for seed in range(12):
        rng = np.random.default_rng(seed)
        first, second, third, free = map(str, rng.permutation(list(table)))
        forbidden = [(second, free), (free, second), (first, second)]
        known = {"tiers": [first, second, third], "forbidden": forbidden}
        graph = learn_graph(table, method=method, required=[(third, free)], **known)
        arrows = set(graph.to_networkx().edges)
        assert (third, free) in arrows
        backward = [(free, third), (second, first), (third, first), (third, second)]
        assert not arrows.intersection(forbidden + backward)


@pytest.mark.parametrize("parents", ["ab", "abc"])
@pytest.mark.parametrize("beside_numbers", [False, True])
def test_parents_that_act_only_together_are_found(parents, beside_numbers):
    table, rng = coins(6), np.random.default_rng(2)
    table["y"] = (sum(table[name] for name in parents) + (rng.random(1000) < 0.1)) % 2
    if beside_numbers:
        table["z"] = rng.normal(size=1000)
    graph = learn_graph(table)
    assert edges_of(graph) == {f"{name}>y" for name in parents}
    assert max(edge.pvalue for edge in graph.edges) < 1e-10
    assert graph.interchangeable == ((*parents, "y"),)
    assert "any of them could be the effect" in str(graph)

    graph = learn_graph(table, tiers=[[name for name in table if name != "a"], "a"])
    assert edges_of(graph) == {f"{name}>a" for name in (*parents[1:], "y")}
    assert graph.interchangeable == ()


def test_an_effect_of_an_xor_does_not_turn_it_round():
    def is_right(seed):
        table, rng = coins(2, seed=seed), np.random.default_rng(seed + 10)
        table["y"] = table["a"] ^ table["b"] ^ (rng.random(1000) < 0.05)
        table["z"] = table["y"] ^ (rng.random(1000) < 0.2)
        return edges_of(learn_graph(table, rng=seed)) == {"a>y", "b>y", "y>z"}

    # In the table of seed 4, chance joins b and z given the others, with a p-value of 0.002.
    assert [seed for seed in range(20) if not is_right(seed)] in ([], [4])


def test_the_signs_of_two_numbers_can_act_together():
    a, b, c, noise = np.random.default_rng(2).normal(size=(4, 1000))
    table = {"y": np.sign(a * b) + 0.5 * noise, "a": a, "b": b, "c": c}
    assert edges_of(learn_graph(table)) == {"a>y", "b>y"}


@either_method
@pytest.mark.parametrize("kinds", ["nnnnnnnn", "cccccccc", "ncncncnc", "nc"])
def test_noise_has_no_edge_nine_times_in_ten(method, kinds):
    def column(rng, kind):
        return rng.lognormal(size=200) if kind == "n" else rng.choice(3, 200, p=[0.7, 0.2, 0.1])

    rngs = map(np.random.default_rng, range(30))
    tables = ({f"x{at}": column(rng, kind) for at, kind in enumerate(kinds)} for rng in rngs)
    assert sum(bool(learn_graph(table, method=method).edges) for table in tables) <= 3


@either_method
@pytest.mark.parametrize("coarse", [False, True])
def test_gaps_in_the_middle_of_a_chain_do_not_join_its_ends(method, coarse):
    table, rng = chain(3000), np.random.default_rng(3)
    if coarse:
        table["a"] = np.sign(table["a"])
        table["b"] = table["a"] * rng.choice([1, -1], 3000, p=[0.9, 0.1])
        table["c"] = table["b"] * rng.choice([1, -1], 3000, p=[0.9, 0.1])
    table["b"] = np.where(rng.random(3000) < 0.3, np.nan, table["b"])
    kept, dropped = (learn_graph(table, method=method, nulls=n) for n in ("category", "drop"))
    assert edges_of(kept) == edges_of(dropped) == {"a-b", "b-c"}
    assert kept.rows == dropped.rows == 3000
    with pytest.raises(InputError, match=r"'b' has .* missing values"):
        learn_graph(table, nulls="raise")


@either_method
def test_being_missing_can_be_an_effect_if_it_is_a_category(method):
    a, b = np.random.default_rng(4).normal(size=(2, 400))
    table = {"a": a, "b": np.where(a > 0.5, np.nan, b)}
    assert edges_of(learn_graph(table, method=method, nulls="category")) == {"a-b"}
    assert edges_of(learn_graph(table, method=method)) == set()


@either_method
def test_columns_that_cannot_be_nodes_are_named(method):
    table, rows = chain(100) | {"d": [0, 1, 2, 3] * 25}, np.arange(100)
    extra = {
        "unit": ["kg"] * 100,
        "blank": [None] * 100,
        "id": [f"row {row}" for row in rows],
        "number": rows * 1.0,
        "a in feet": table["a"] * -3.28,
        "d in words": list("wxyz") * 25,
    }
    with pytest.warns(InfosiftWarning, match="'unit' is constant.*'a in feet' duplicates 'a'"):
        graph = learn_graph(table | extra, method=method)
    assert graph.edges == learn_graph(table, method=method).edges
    assert list(graph.set_aside) == list(extra)
    assert "identifier" in graph.set_aside["id"]
    assert graph.set_aside["number"] == graph.set_aside["id"]


def test_dates_and_declared_numbers_are_no_identifiers():
    days = np.arange(100)
    table = {"day": days, "sales": days / 20 + chain(100)["a"]}
    assert edges_of(learn_graph(table, numeric="day")) == {"day-sales"}
    assert edges_of(learn_graph(table | {"day": days.astype("datetime64[D]")})) == {"day-sales"}


def test_pooled_categories_are_warned_of():
    table = chain(1000) | {"shop": [f"shop {row % 150}" for row in range(1000)]}
    with pytest.warns(InfosiftWarning, match="rarer categories of 'shop'"):
        assert learn_graph(table).pooled == ("shop",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "'a' -> 'b' is also forbidden"),
        ({"required": [("a", "b")], "tiers": ["b", "a"]}, "points to an earlier tier"),
        ({"required": list(itertools.pairwise("abca"))}, "'a' before 'b' before 'c' before 'a'"),
        ({"required": [("a", "b"), ("b", "c")], "tiers": ["c", "a"]}, "and the tiers put"),
        ({"required": [("a", "a")]}, "joins a column to itself"),
        ({"required": [("a", "unit")]}, "'unit' is constant"),
        ({"required": [("a", "b")], "exclude": "b"}, "'b', which is not among"),
        ({"required": ("a", "b")}, "pairs"),
        ({"forbidden": [{"a", "b"}]}, "pairs"),
        ({"forbidden": [("a", "B")]}, "Did you mean 'b'"),
        ({"tiers": [["a", "b"], ["a"]]}, "'a' is in two tiers"),
        ({"tiers": "a"}, "list of lists"),
        ({"columns": ["a", "unit"]}, "two columns that vary.*'unit' is constant"),
        ({"columns": "a"}, "at least two columns"),
        ({"method": "ges"}, "method must be"),
        ({"level": 1}, "level must be"),
        ({"time_limit": -1}, "time_limit must be"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        learn_graph(chain(50) | {"unit": ["kg"] * 50}, **options)


def test_a_table_past_a_limit_is_refused():
    for table, message in [
        (chain(9), "at least 10"),
        (np.zeros((10, 1001)), "at most 1000 columns"),
        (chain(50) | {"d": [np.inf, *range(49)]}, "'d' holds an infinity"),
    ]:
        with pytest.raises(InputError, match=message):
            learn_graph(table)


def test_the_time_limit_is_warned_of():
    with pytest.warns(InfosiftWarning, match="time limit"):
        graph = learn_graph(chain(), time_limit=0, required=[("a", "c")])
    assert not graph.complete
    assert "not tested" in str(graph)


@either_method
def test_progress_is_told_and_an_interrupt_stops_the_search(method, monkeypatch):
    told = []

    def interrupt(_, done):
        told.append(done)
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr("tqdm.std.tqdm.update", interrupt)
    rng = np.random.default_rng(5)
    tangle = rng.normal(size=(500, 60)) @ rng.normal(size=(60, 60))
    with pytest.raises(KeyboardInterrupt):
        learn_graph(tangle, method=method, progress=True, time_limit=None)
    assert told[-1] > 0


def test_the_namespace_gives_the_same_graph():
    assert pl.LazyFrame(chain()).sift.learn_graph() == learn_graph(chain(), threads=1)


@pytest.mark.parametrize("seed", range(6))
def test_any_member_of_an_xor_could_be_its_effect_beside_a_number_too(seed):
    rng = np.random.default_rng(seed)
    u, v, w = rng.integers(2, size=(3, 400))
    graph = learn_graph({"u": u, "v": v, "w": w, "x": u ^ v ^ w, "a": rng.normal(size=400)})
    assert graph.interchangeable == (("u", "v", "w", "x"),)
