import json

import numpy as np
import polars as pl
import pytest

import infosift
from infosift._cli import main

ROWS = np.arange(1000)


def test_the_cover_comes_first_and_the_full_list_stays(tmp_path, capsys):
    shop = ROWS % 40
    table = {"shop": shop, "phone": shop + 100, "city": shop // 4, "state": shop // 20}
    found = infosift.profile(table)
    assert len(found) == found.to_polars().height == 7
    assert found.entities == (("shop", "phone"),)
    assert [(rule.columns, rule.target) for rule in found.cover] == [
        (("shop",), "city"),
        (("city",), "state"),
    ]
    assert "which follow from 2 rules and 1 entity" in str(found)
    assert "Entity: shop ↔ phone" in str(found)
    assert str(found).count("1.000") == len(json.loads(found.to_json())["cover"]) == 2

    pl.DataFrame(table).write_csv(tmp_path / "shops.csv")
    assert main(["profile", str(tmp_path / "shops.csv")]) == 0
    assert [part.count("1.000") for part in capsys.readouterr().out.split("All the")] == [2, 7]


def test_columns_that_are_unique_together_by_chance_are_told_from_a_real_key():
    rng = np.random.default_rng(0)
    luck = infosift.profile({name: rng.integers(600, size=1000) for name in "ab"})
    assert [key.by_chance for key in luck.keys] == [True]
    assert "Keys" not in str(luck)
    assert "by chance: a + b" in str(luck)
    assert "Keys: a + b" in str(infosift.profile({"a": ROWS // 25, "b": ROWS % 25}))


def test_the_repeats_of_an_identifier_are_shown_with_the_callers_rows():
    table = {"id": [*range(998), 5, 70], "x": [None, *[1] * 999]}
    found = infosift.profile(table, nulls="drop")
    assert found.keys[0].repeated_rows == ((5, 998), (70, 999))
    assert "Rows with the same id: 5 = 998 and 70 = 999" in str(found)


def test_empty_and_nearly_constant_columns_are_named():
    found = infosift.profile(
        {"none": [None] * 1000, "one": [1] * 1000, "most": ROWS == 0, "skewed": ROWS < 50}
    )
    assert (found.empty, found.nearly_constant) == (("none",), ("most",))
    assert found.constants == ("none", "one")
    assert str(found).endswith("Constants: one\nNearly constant: most\nEmpty: none")


def test_skipping_missing_values_finds_a_rule_and_gives_its_coverage():
    zip_code = np.where(ROWS % 10 < 3, np.nan, ROWS % 41)
    table = {"zip": zip_code, "city": ROWS % 41 // 5}
    assert len(infosift.profile(table)) == 0
    (rule,) = found = infosift.profile(table, nulls="skip")
    assert (rule.columns, rule.score, rule.coverage) == (("zip",), 1, pytest.approx(0.7))
    assert "70.0%" in str(found)
