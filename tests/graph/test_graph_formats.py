"""A graph's pictures and exports, and the shell's command."""

import csv
import dataclasses
import io
import itertools
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import polars as pl
import pytest

import infosift
from infosift._cli import main
from infosift._present.charts import chart_text
from infosift._present.graph.layout import Link, lay_out
from infosift._present.text import printable

NAMES = [
    "<script>alert(1)</script>",
    'a" -> "b',
    "ends in \\",
    "\\N &amp; $x$",
    "two\nlines",
    "two\\nlines",
    "=1+1",
    "node",
    "%1",
    "größe 年齢",
]
SVG = "{http://www.w3.org/2000/svg}"


def edge_of(source, target, directed, pvalue=0.001, lag=0, strength=0.2, sign=1):
    return infosift.Edge(source, target, directed, pvalue, lag, strength, sign, 1.0, 0.4, 0.1)


def graph_of(names, edges):
    edges, kinds = tuple(edge_of(*edge) for edge in edges), dict.fromkeys(names, "numeric")
    return infosift.Graph(edges, kinds, {}, (), (), "score", 100, True, (), tuple(names), 0, 20, ())


def picture_of(html):
    return ElementTree.fromstring(html[html.index("<svg") : html.index("</svg>") + 6])


AWKWARD = graph_of(NAMES, [(a, b, a != "node") for a, b in itertools.pairwise(NAMES)])


@pytest.mark.parametrize("html", [AWKWARD._repr_html_, AWKWARD.to_html], ids=["notebook", "page"])
def test_names_stay_text_in_the_picture(html):
    text = html()
    picture = picture_of(text)
    assert sorted(t.text for t in picture.iter(f"{SVG}text")) == sorted(map(printable, NAMES))
    assert "<script" not in text
    assert "Hidden causes are assumed absent" in text
    # Each arrow is a line and a head; the edge with no direction is a line alone.
    assert len(list(picture.iter(f"{SVG}path"))) == 2 * len(AWKWARD.edges) - 1


def test_dot_has_a_node_for_each_name():
    quoted = r'"(?:[^"\\\n]|\\.)*"'
    text = AWKWARD.to_dot()
    nodes = re.findall(rf"^  ({quoted}) \[label={quoted}\];$", text, re.MULTILINE)
    edges = re.findall(rf"^  ({quoted}) -> ({quoted}) \[(?!.*invis)(dir=none)?", text, re.MULTILINE)
    assert len(set(nodes)) == len(NAMES)
    assert [edge[:2] for edge in edges] == list(itertools.pairwise(nodes))
    assert [not edge[2] for edge in edges] == [edge.directed for edge in AWKWARD.edges]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_the_names_as_they_are():
    drawn = subprocess.check_output(["dot", "-Tsvg"], input=AWKWARD.to_dot().encode())
    texts = ElementTree.fromstring(drawn).iter(f"{SVG}text")
    assert sorted(text.text for text in texts) == sorted(map(printable, NAMES))


def test_networkx_has_an_undirected_edge_both_ways_round():
    graph = graph_of("abcd", [("a", "b", True), ("b", "c", False)]).to_networkx()
    assert dict(graph.nodes(data="kind")) == dict.fromkeys("abcd", "numeric")
    assert set(graph.edges(data="directed")) == {("a", "b", 1), ("b", "c", 0), ("c", "b", 0)}
    assert graph.edges["a", "b"]["pvalue"] == 0.001


def test_dot_has_the_edges_of_networkx_for_a_reader_that_ignores_attributes():
    graph = graph_of("abc", [("a", "b", True), ("b", "c", False), ("c", "c", True, 0.1, 2)])
    read = re.findall(r'"(.*?)" -> "(.*?)"', graph.to_dot())
    assert sorted(read) == [("a", "b"), ("b", "c"), ("c", "b"), ("c[t-2]", "c")]
    assert sorted(graph.to_networkx().edges) == sorted(read)
    assert graph.to_networkx().edges["c", "b"]["arrow_stability"] == 0.1


def test_a_lagged_source_never_takes_the_name_of_a_column():
    graph = graph_of(["a", "a[t-1]"], [("a", "a[t-1]", True, 0.1, 1)]).to_networkx()
    assert list(graph.edges) == [("a[t-1]'", "a[t-1]")]
    assert graph.nodes["a[t-1]'"] == {"kind": "numeric", "column": "a", "lag": 1}


def test_the_picture_shows_strength_and_sign_and_puts_longer_lags_further_left():
    edges = [("a", "b", True, 0.1, lag, lag / 4, 2 - lag) for lag in (1, 2, 3)]
    picture = picture_of(graph_of("ab", edges).to_html())
    lines = [path.attrib for path in picture.iter(f"{SVG}path") if "stroke" in path.attrib]
    widths = [float(line["stroke-width"]) for line in lines]
    assert widths[0] < widths[1] < widths[2]
    assert len({line["stroke"] for line in lines}) == 3
    left = {text.text: float(text.get("x")) for text in picture.iter(f"{SVG}text")}
    assert left["a[t-3]"] < left["a[t-2]"] < left["a[t-1]"] < left["b"]


def test_a_dense_graph_is_drawn_by_its_strongest_edges_and_no_column_loses_all():
    pairs = itertools.combinations("abcdefghijkl", 2)
    graph = graph_of("abcdefghijkl", [(*p, True, 0.1, 0, 1 / at) for at, p in enumerate(pairs, 1)])
    html = graph.to_html()
    titles = [t.text[:5] for t in picture_of(html).iter(f"{SVG}title") if "→" in t.text]
    assert titles == [f"{edge.source} → {edge.target}" for edge in graph.edges[:20]]
    assert "the 20 strongest of 66 edges" in html
    assert html.count("<tr>") == 67
    weak = dataclasses.replace(
        graph_of("abcdefghijklm", []), edges=(*graph.edges, edge_of("l", "m", True, strength=0))
    )
    assert "l → m" in weak.to_html()


def test_an_untested_edge_survives_graphml():
    edges = (edge_of("a", "b", True, None), edge_of("b", "c", True, 0.5))
    graph = dataclasses.replace(graph_of("abc", []), edges=edges).to_networkx()
    again = nx.parse_graphml("".join(nx.generate_graphml(graph)))
    assert list(again.edges(data="pvalue")) == [("a", "b", None), ("b", "c", 0.5)]


def test_the_chart_holds_every_name_even_with_no_edge():
    for graph in (AWKWARD, graph_of("ab", [])):
        spec = graph.plot().to_dict()
        data = spec["layer"][-1]["data"]
        rows = data.get("values") or spec["datasets"][data["name"]]
        assert sorted(row["label"] for row in rows) == sorted(map(chart_text, graph.nodes))


@pytest.mark.parametrize("seed", range(8))
def test_no_box_covers_another_or_lies_on_a_line(seed):
    rng = np.random.default_rng(seed)
    names = [f"{node}" + "x" * rng.integers(40) for node in range(25)]
    pairs = [pair for pair in itertools.combinations(names, 2) if rng.random() < 0.1]
    placed = lay_out(sorted(names), [Link(*pair, rng.random() < 0.7, "") for pair in pairs])
    boxes = {box.name: box for box in placed.boxes}
    assert (len(boxes), len(placed.lines)) == (25, len(pairs))
    for a, b in itertools.permutations(boxes.values(), 2):
        assert not (a.x <= b.x < a.x + a.width and -b.height < b.y - a.y < a.height)
        assert 0 <= a.x <= placed.width - a.width
        assert 0 <= a.y <= placed.height - a.height
    for line in placed.lines:
        xs, ys = np.transpose(line.points)
        assert (np.diff(xs) > 0).all()
        assert not line.link.directed or boxes[line.link.source].x < boxes[line.link.target].x
        for box in boxes.values():
            y = np.interp(box.x + box.width / 2, xs, ys, left=-1, right=-1)
            assert not box.y <= y <= box.y + box.height


def test_a_large_graph_is_listed_in_a_notebook_but_not_drawn():
    names = [f"x{node}" for node in range(301)]
    html = graph_of(names, [(*pair, True) for pair in itertools.pairwise(names)])._repr_html_()
    assert "<svg" not in html
    assert "too large to draw" in html
    assert "250 more" in html


@pytest.fixture
def file(tmp_path):
    a, b, c = np.random.default_rng(0).normal(size=(3, 300)).cumsum(axis=0)
    pl.DataFrame({"=a": a, "b": b, "c": c}).write_csv(tmp_path / "chain.csv")
    return str(tmp_path / "chain.csv")


def test_the_shell_gives_what_python_gives(file, tmp_path, capsys):
    graph = infosift.learn_graph(file, method="pc", tiers=["=a", ["b", "c"]], required=[("b", "c")])
    flags = ["--method", "pc", "--tiers", "=a", "--tiers", "b", "c", "--required", "b", "c"]
    files = ["--report", str(tmp_path / "g.html"), "--dot", str(tmp_path / "g.dot")]

    def printed(*more):
        assert main(["graph", file, *flags, *more]) == 0
        return capsys.readouterr().out

    assert printed(*files, "--time-limit", "none") == f"{graph}\n"
    assert (tmp_path / "g.html").read_text(encoding="utf-8") == graph.to_html()
    assert (tmp_path / "g.dot").read_text(encoding="utf-8") == graph.to_dot()
    assert json.loads(printed("--format", "json")) == json.loads(graph.to_json())
    rows = list(csv.reader(io.StringIO(printed("--format", "csv"))))
    assert [row[:2] for row in rows] == [["source", "target"], ["'=a", "b"], ["b", "c"]]


def test_the_shell_explains_a_contradiction(file, capsys):
    assert main(["graph", file, "--required", "b", "c", "--forbidden", "b", "c"]) == 2
    assert "is also forbidden" in capsys.readouterr().err


def test_the_shell_takes_lags_directs_every_edge_and_checks_a_graph(file, capsys):
    assert main(["graph", file, "--lags", "1", "--resamples", "4", "--dag"]) == 0
    assert (
        capsys.readouterr().out == f"{infosift.learn_graph(file, lags=1, resamples=4).to_dag()}\n"
    )
    assert main(["check-graph", file, "--arrows", "=a", "b", "--arrows", "b", "c"]) == 0
    assert "does not contradict" in capsys.readouterr().out
    assert main(["check-graph", file, "--arrows", "=a", "b", "--format", "json"]) == 1
    assert json.loads(capsys.readouterr().out)["missing"][0] == ["b", "c"]
