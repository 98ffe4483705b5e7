"""`learn_graph` with no option, on ratings, gaps, dummies and rows that depend on each other."""

import json
import pickle

import numpy as np
import polars as pl
import pytest

from infosift import InfosiftWarning, InputError, learn_graph
from infosift._cli import main

either_method = pytest.mark.parametrize("method", ["score", "pc"])
quietly = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
CHAIN = {"x0 x1", "x1 x2", "x2 x3", "x3 x4"}


def links(graph):
    return {" ".join(sorted((edge.source, edge.target))) for edge in graph.edges}


def chained(noise, slope=0.5):
    values = noise / noise.std(axis=0)
    for at in range(1, values.shape[1]):
        values[:, at] = slope * values[:, at - 1] + (1 - slope**2) ** 0.5 * values[:, at]
    return values


def ratings(rng, levels, rows=500):
    values = chained(rng.normal(size=(rows, 5)), 0.35)
    return np.clip(np.round((levels + 1) / 2 + values * levels / 4.5), 1, levels)


def slow(rng, memory):
    values = rng.normal(size=(400, 5))
    for row in range(1, 400):
        values[row] += memory * values[row - 1]
    return values


DEPENDENT = {
    "series": lambda rng: slow(rng, 0.9),
    "walks": lambda rng: slow(rng, 1),
    "panel": lambda rng: rng.normal(size=(100, 5)).repeat(6, 0) + 0.4 * rng.normal(size=(600, 5)),
    "copies": lambda rng: rng.permutation(rng.normal(size=(100, 5)).repeat(6, 0)),
}
each_dependence = pytest.mark.parametrize("draw", DEPENDENT.values(), ids=DEPENDENT)


@pytest.mark.parametrize("levels", [5, 7, 11])
def test_ratings_get_the_graph_that_numbers_would(levels):
    table = ratings(np.random.default_rng(levels), levels)
    graph = learn_graph(table)
    assert set(graph.kinds.values()) == {"ordinal"}
    assert graph.edges == learn_graph(table, numeric=graph.nodes).edges
    assert links(graph) >= CHAIN


def test_codes_get_the_graph_that_labels_would():
    rng = np.random.default_rng(0)
    table = rng.integers(6, size=(800, 5))
    for at in range(1, 5):
        utilities = rng.normal(size=(6, 6))[table[:, at - 1]] + rng.gumbel(size=(800, 6))
        table[:, at] = utilities.argmax(axis=1)
    graph = learn_graph(table)
    assert graph == learn_graph(table, categorical=graph.nodes)
    assert links(graph) == CHAIN


def test_a_code_and_a_rating_are_told_apart_in_one_table():
    rng = np.random.default_rng(0)
    region = rng.integers(8, size=800)
    mood = np.array([1, -1, 0, 1, -1, 1, -1, 0])[region] + rng.normal(size=800)
    rating = np.clip(np.round(4 + 0.5 * mood + rng.normal(size=800)), 1, 7)
    graph = learn_graph({"region": region, "mood": mood, "rating": rating})
    assert graph.kinds == {"region": "categorical", "mood": "numeric", "rating": "ordinal"}
    assert links(graph) == {"mood region", "mood rating"}


@quietly
@either_method
@pytest.mark.parametrize("shape", [np.exp, np.sign, np.round])
def test_columns_that_are_missing_together_are_joined_only_if_gaps_are_categories(method, shape):
    def table(seed):
        rng = np.random.default_rng(seed)
        return np.where(rng.random((400, 1)) < 0.7, np.nan, shape(rng.normal(size=(400, 4))))

    assert sum(bool(learn_graph(table(seed), method=method).edges) for seed in range(20)) <= 3
    assert learn_graph(table(0)[:, :2], method=method, nulls="category").edges


@pytest.mark.parametrize("coarse", [False, True])
def test_a_table_with_a_gap_in_every_row_keeps_its_links(coarse):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(600, 24))
    table[:, 1::2] += table[:, ::2]
    table = np.sign(table) if coarse else table
    table[np.arange(600), rng.integers(24, size=600)] = np.nan
    table[rng.random(table.shape) < 0.15] = np.nan
    truth = {" ".join(sorted((f"x{at}", f"x{at + 1}"))) for at in range(0, 24, 2)}
    found = links(learn_graph(table))
    assert found >= truth
    assert len(found - truth) <= 2


def one_hot(first=0):
    rng = np.random.default_rng(0)
    kind = rng.integers(4, size=1000)
    price = np.array([-2, 1, 2, -1])[kind] + rng.normal(size=1000)
    dummies = {f"k{level}": kind == level for level in range(first, 4)}
    return dummies | {"price": price, "sales": price + rng.normal(size=1000)}


@either_method
@pytest.mark.parametrize("first", [0, 1])
def test_dummies_are_joined_to_other_columns_but_not_to_each_other(method, first):
    table = one_hot(first)
    graph, dummies = learn_graph(table, method=method), tuple(table)[:-2]
    assert links(graph) == {"price sales", *(f"{name} price" for name in dummies)}
    assert (graph.dummies, graph.nodes) == ((dummies,), tuple(table))
    assert "taken as one category" in str(graph)


def test_constraints_may_name_all_dummies_or_only_one():
    graph = learn_graph(one_hot(), tiers=[["k0", "k1", "k2", "k3"], "price"])
    assert len(graph.dummies[0]) == 4
    assert all(edge.directed for edge in graph.edges)
    graph = learn_graph(one_hot(), forbidden=[("k1", "price"), ("price", "k1")])
    assert "k2 price" in links(graph)
    assert not [link for link in links(graph) if link == "k1 price" or link.count("k") == 2]
    assert "k0 k2" in links(learn_graph(one_hot(), required=[("k0", "k2")]))


def test_a_table_of_one_category_has_no_edge():
    assert learn_graph(one_hot(), exclude=["price", "sales"]).edges == ()


@quietly
@each_dependence
def test_unrelated_columns_of_dependent_rows_seldom_get_an_edge(draw):
    tables = [draw(np.random.default_rng(seed)) for seed in range(20)]
    assert sum(bool(learn_graph(table).edges) for table in tables) <= 3
    assert sum(bool(learn_graph(table, series=False).edges) for table in tables[:5]) >= 4


@quietly
@each_dependence
def test_real_links_among_dependent_rows_are_found(draw):
    graphs = [learn_graph(chained(draw(np.random.default_rng(seed)), 0.6)) for seed in range(5)]
    assert sum(len(links(graph) & CHAIN) for graph in graphs) >= 17
    assert sum(len(links(graph) - CHAIN) for graph in graphs) <= 3


def test_groups_allow_for_units_whose_rows_are_scattered():
    def edges(seed, **options):
        rng = np.random.default_rng(seed)
        rows = rng.permutation(600)
        table = pl.DataFrame(DEPENDENT["panel"](rng)[rows]).with_columns(unit=rows // 6)
        return len(learn_graph(table, **options).edges)

    assert sum(edges(seed, groups="unit") for seed in range(10)) <= 2
    assert sum(edges(seed, exclude="unit") for seed in range(10)) >= 10


@pytest.mark.parametrize("rated", [False, True])
def test_sorting_the_rows_changes_no_edge(rated):
    rng = np.random.default_rng(0)
    table = pl.DataFrame(ratings(rng, 7) if rated else chained(rng.normal(size=(500, 5))))
    expected = learn_graph(table).to_polars().drop("pvalue", "strength")
    for keys in (*table.columns, table.columns[:2]):
        assert learn_graph(table.sort(keys)).to_polars().drop("pvalue", "strength").equals(expected)


def test_counted_rows_give_the_graph_of_the_rows_that_they_stand_for(tmp_path, capsys):
    table = pl.DataFrame(np.sign(chained(np.random.default_rng(0).normal(size=(900, 5)))))
    counted = table.group_by(table.columns).len().sort(table.columns)
    graph = learn_graph(counted, counts="len")
    assert graph == learn_graph(table.sort(table.columns), series=False)
    assert (graph.rows, len(graph.edges) >= 4) == (900, True)

    counted.write_csv(tmp_path / "t.csv")
    assert main(["graph", str(tmp_path / "t.csv"), "--counts", "len"]) == 0
    assert capsys.readouterr().out == f"{graph}\n"
    with pytest.raises(InputError, match=r"at most .* observations"):
        learn_graph(counted.with_columns(pl.col("len").cast(pl.Int64) * 10**6), counts="len")


def test_each_doubt_is_raised_once_and_is_in_every_form():
    table = pl.DataFrame(chained(slow(np.random.default_rng(0), 0.9))).with_columns(unit=1)
    with pytest.warns(InfosiftWarning) as caught:
        graph = learn_graph(table)
    kinds, messages = zip(*((doubt.kind, doubt.message) for doubt in graph.doubts), strict=True)
    assert {"set_aside", "serial_rows"} <= set(kinds)
    assert len(set(kinds)) == len(kinds)
    assert tuple(str(warning.message) for warning in caught) == messages
    assert tuple(doubt["message"] for doubt in json.loads(graph.to_json())["doubts"]) == messages
    assert pickle.loads(pickle.dumps(graph)) == graph
    for text in (str(graph), graph.to_html(), graph._repr_html_()):
        assert text.count("resembles the row before") == text.count("left out of the graph") == 1
