"""What a reviewer sees in the report."""

import re

import numpy as np
import polars as pl

import infosift


def test_every_group_is_shown_with_its_cell_first_beside_the_rows_against_it():
    key = np.arange(4000) % 20
    city = np.array(["Basel", "Graz", "Leipzig", "Utrecht"])[key % 4]
    city[3001] = "Basel"
    age = np.where(np.arange(4000) < 900, -999, np.random.default_rng(0).integers(18, 80, 4000))
    page = infosift.find_errors(pl.DataFrame({"age": age, "key": key, "city": city})).to_html()
    overview, many, one = re.split(r'<h2 id="group-\d">', page)

    assert re.findall(r'href="#group-\d">(\w+)', overview) == ["placeholder", "exception"]
    assert "accept=reviewed" in overview
    assert "900 cells, of which 10 are shown" in many
    assert many.count("<del>-999</del>") == 10
    assert one.startswith("exception in city, by key → city")
    lines = [re.findall(r">([^<]+)<", line) for line in re.findall(r"<tr.*?</tr>", one)]
    assert lines[0] == ["row", "city", "probability and reason", "key", "age"]
    assert lines[1][:3] == ["3001", "Basel", "Graz"]
    assert [line[:3] for line in lines[2:]] == [["1", "Graz", "1"], ["21", "Graz", "1"]]
