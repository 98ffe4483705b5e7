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


def graph_of(names, edges):
    edges = tuple(infosift.Edge(*edge, 0.001) for edge in edges)
    kinds = dict.fromkeys(names, "numeric")
    return infosift.Graph(edges, kinds, {}, (), (), "score", 100, True, (), ())


AWKWARD = graph_of(NAMES, [(a, b, a != "node") for a, b in itertools.pairwise(NAMES)])


@pytest.mark.parametrize("html", [AWKWARD._repr_html_, AWKWARD.to_html], ids=["notebook", "page"])
def test_names_stay_text_in_the_picture(html):
    text = html()
    picture = ElementTree.fromstring(text[text.index("<svg") : text.index("</svg>") + 6])
    assert sorted(t.text for t in picture.iter(f"{SVG}text")) == sorted(map(printable, NAMES))
    assert "<script" not in text
    assert "Hidden causes are assumed absent" in text
    # Each arrow is a line and a head; the edge with no direction is a line alone.
    assert len(list(picture.iter(f"{SVG}path"))) == 2 * len(AWKWARD.edges) - 1


def test_dot_has_a_node_for_each_name():
    quoted = r'"(?:[^"\\\n]|\\.)*"'
    text = AWKWARD.to_dot()
    nodes = re.findall(rf"^  ({quoted}) \[label={quoted}\];$", text, re.MULTILINE)
    edges = re.findall(rf"^  ({quoted}) -> ({quoted}) \[(dir=none)?", text, re.MULTILINE)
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


def test_an_untested_edge_survives_graphml():
    edges = (infosift.Edge("a", "b", True, None), infosift.Edge("b", "c", True, 0.5))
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
    names = [f"x{node}" for node in range(25)]
    html = graph_of(
        names, [(*pair, True) for pair in itertools.combinations(names, 2)]
    )._repr_html_()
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
