import csv
import io
import json
import math
from html.parser import HTMLParser

import pytest

import infosift
from infosift._base.extras import require
from infosift._present.csv import csv_text
from infosift._present.json import json_text
from infosift._present.text import text_table
from infosift._present.words import bin_labels

HOSTILE = "<img src=x>&\x1b[2J\n"


def test_wide_glyphs_line_up_and_controls_are_spelled_out():
    table = text_table(["name", "n"], [["日本語", "1"], ["e\u0301\x1b", "22"]], "<>")
    assert table.splitlines() == ["name     n", "------  --", "日本語   1", "e\u0301\\x1b   22"]


def test_csv_disarms_formulas_but_not_numbers():
    text = csv_text(["=a"], [["+1"], [" @x"], [-1.5], ["a\rb"]])
    assert list(csv.reader(io.StringIO(text))) == [["'=a"], ["'+1"], ["' @x"], ["-1.5"], ["a\rb"]]


def test_json_has_no_bare_infinity():
    assert json_text({"a": (-math.inf, 1.5)}) == '{"a": ["-inf", 1.5]}'


def test_close_edges_keep_the_digits_that_tell_them_apart():
    assert bin_labels([0.1 + 0.2, 1234567.8]) == ["<= 0.3", "(0.3, 1234568]", "> 1234568"]
    assert bin_labels([1.0000001, 1.0000002])[1] == "(1.0000001, 1.0000002]"


def test_names_and_values_stay_text():
    table = {HOSTILE: [HOSTILE, "b"] * 30, f"y{HOSTILE}": [HOSTILE, "b"] * 29 + ["b", "b"]}
    found = infosift.discover(table, f"y{HOSTILE}")
    for result in (found, infosift.explain(table, found[0], f"y{HOSTILE}")):
        tags, texts = set(), []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, _, tags=tags: tags.add(tag)
        parser.handle_data = texts.append
        parser.feed(result._repr_html_())
        assert "img" not in tags
        assert "<img src=x>&\\x1b[2J\\n" in texts
        assert "\x1b" not in repr(result)
    assert json.loads(found.to_json())["dependencies"][0]["columns"] == [HOSTILE]


def test_the_table_gives_the_bins_and_what_exact_is_relative_to(penguins_csv):
    found = infosift.discover(
        penguins_csv, "species", columns="body_mass_g", bins={"body_mass_g": [4000, 5000]}
    )
    assert "1  body_mass_g [3]" in repr(found)
    assert "body_mass_g is cut at 4000 and 5000" in repr(found)
    assert "sets of up to 1 column, with numeric columns in 3 bins" in repr(found)


def test_the_chart_and_the_frame_hold_the_scores(penguins_csv):
    found = infosift.discover(penguins_csv, "species", k=3)
    scores = [dependency.score for dependency in found]
    assert found.to_polars()["score"].to_list() == scores
    chart = found.plot().to_dict()
    assert [bar["score"] for bar in chart["datasets"][chart["data"]["name"]]] == scores


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(infosift.InfosiftError, match=r"pip install '\.\[plot\]'"):
        require("no_such_library", extra="plot")
