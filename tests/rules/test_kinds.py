"""Which cells `apply` changes by default, and which when findings are accepted."""

import io
import json
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import infosift
from infosift._results.acceptance import KINDS, SAFE_KINDS

OTHERS = ["Rotterdam", "Salzburg", "Winterthur"]
RULE = [("key", "y")]


def ruled(usual, odd, others=OTHERS):
    """Key 0 goes with `usual`, but its first rows hold `odd`."""
    values = [usual, *others]
    y = [values[row % 20 % 4] for row in range(800)]
    for at, value in enumerate(odd):
        y[20 * at + 4 * (at % 5)] = value
    return pl.DataFrame({"key": np.arange(800) % 20, "y": y})


def kinds(errors):
    return {(row, name): kind for row, name, *_, kind, _ in errors.to_polars().rows()}


def changes(table, repaired):
    return {
        (row, old.name): new[row]
        for old, new in zip(table, repaired, strict=True)
        for row in old.ne_missing(new).arg_true()
    }


@pytest.mark.parametrize(
    ("usual", "odd", "kind"),
    [
        ("Hannover", "Hannvoer", "typo"),
        ("Hannover", "Hanover", "typo"),
        ("Hannover", "Hannovwr", "typo"),
        ("Hannover", "HANNOVER", "variant"),
        ("Den Haag", " Den  Haag", "variant"),
        ("yes", "Yes", "variant"),
        ("Malmö", "MalmÃ¶", "encoding"),
    ],
)
def test_another_way_to_write_the_expected_value_is_repaired(usual, odd, kind):
    table = ruled(usual, [odd])
    errors = infosift.find_errors(table)
    assert kinds(errors) == {(0, "y"): kind}
    assert changes(table, errors.apply(table)) == {(0, "y"): usual}


DISTINCT = [
    ("female", "male"),
    ("hyperglycemia", "hypoglycemia"),
    ("married, spouse present", "married, spouse absent"),
    ("North Dakota", "South Dakota"),
    ("Hispanic or Latino, any race", "Not Hispanic or Latino, any race"),
    ("grade A", "grade A-"),
    ("Type II", "Type III"),
    ("vitamin B", "vitamin D"),
    ("symmetric", "asymmetric"),
    ("GATTACAGC", "GATTTCAGC"),
    ("MW", "mW"),
    ("output in MWh", "output in mWh"),
    ("aa", "Aa"),
    ("AABB", "aabb"),
    ("Hannover", "Salzburg"),
    ("Hannover", None),
    ("Hannover", "N/A"),
]
ONE_LETTER_APART = [
    ("Lake County", "Lane County"),
    ("Marion", "Marin"),
    ("Ireland", "Iceland"),
    ("nitrate", "nitrite"),
    ("Anderson", "Andersen"),
    ("Christian", "Christina"),
]


@pytest.mark.parametrize(("usual", "odd"), DISTINCT + ONE_LETTER_APART)
def test_a_value_that_may_be_meant_is_only_listed(usual, odd):
    table = ruled(usual, [odd])
    errors = infosift.find_errors(table)
    assert errors.apply(table).equals(table)
    assert errors.apply(table, accept=kinds(errors)[0, "y"])[0, "y"] == usual


def with_slips(table):
    for row, slip in {1: "Rottredam", 25: "Roterdam", 42: "Salzbrug", 63: "Wintertur"}.items():
        table[row, "y"] = slip
    return table


@pytest.mark.parametrize(("usual", "odd"), DISTINCT)
def test_such_a_value_stays_among_typos(usual, odd):
    table = with_slips(ruled(usual, [odd]))
    assert {row for row, _ in changes(table, infosift.find_errors(table).apply(table))} == {
        1,
        25,
        42,
        63,
    }


def test_a_short_word_is_repaired_only_among_other_typos():
    alone, among = ruled("Bern", ["Bwrn"]), with_slips(ruled("Bern", ["Bwrn"]))
    assert kinds(infosift.find_errors(alone))[0, "y"] == "spelling"
    assert kinds(infosift.find_errors(among))[0, "y"] == "typo"


@pytest.mark.parametrize("rows", [1, 2, 10])
def test_a_spelling_that_another_key_has_as_its_own_stays(rows):
    own = pl.DataFrame({"key": [99] * rows, "y": ["Hanover"] * rows})
    table = pl.concat([with_slips(ruled("Hannover", ["Hanover"])), own])
    repaired = infosift.find_errors(table).apply(table)
    assert {row for row, _ in changes(table, repaired)} == {1, 25, 42, 63}


def test_a_slip_without_a_rule_is_only_listed():
    errors = infosift.find_errors(ruled("Hannover", ["Hannvoer"]), columns="y")
    assert errors.to_polars().select("kind", "rule").rows() == [("spelling", None)]


@pytest.mark.parametrize(
    "text", ["NESTLÉ®", "12 Å²", "Fuß“", "IRMÃ”", "VÝŠKA", "café\xa0»", "PeÌ±a"]
)
def test_real_text_that_happens_to_decode_stays(text):
    table = pl.DataFrame({"y": [text, *OTHERS * 20]})
    assert infosift.find_errors(table).apply(table).equals(table)


@pytest.mark.parametrize("text", ["São Paulo", "£5", "it’s", "Мир", "Košice", "été"])
def test_broken_characters_are_decoded(text):
    table = pl.DataFrame({"y": [text.encode().decode("cp1252"), *OTHERS * 20]})
    assert infosift.find_errors(table).apply(table)[0, "y"] == text


def test_a_confirmed_rule_overwrites_values_but_fills_no_gap():
    table = ruled("Hannover", ["Salzburg", None, " "])
    stored = infosift.RuleSet.fit(table, RULE)
    for errors in (infosift.find_errors(table, rules=RULE), stored.check(table)):
        assert changes(table, errors.apply(table)) == {(0, "y"): "Hannover"}
        assert sorted(kinds(errors).values()) == ["confirmed", "gap", "gap"]
        assert set(errors.to_polars()["rule"]) == {"key → y"}


def test_a_confirmed_rule_does_not_choose_between_equal_values():
    table = pl.DataFrame({"key": [1] * 7, "y": [*"aaabbbc"]})
    assert infosift.find_errors(table, rules=RULE).apply(table).equals(table)
    assert infosift.RuleSet.fit(table, RULE).check(table).apply(table).equals(table)


def test_listing_more_or_fewer_cells_changes_no_kind():
    table = with_slips(ruled("Bern", ["Bwrn", "Salzburg"]))
    table = table.with_columns(code=pl.Series(["N/A"] * 80 + ["A", "B", "C"] * 240))
    more, usual, fewer = (
        kinds(infosift.find_errors(table, min_probability=least)) for least in (0, 0.5, 0.98)
    )
    assert more.items() > usual.items() > fewer.items()
    assert not {kind for cell, kind in more.items() if cell not in usual} & set(SAFE_KINDS)


def test_a_weak_guess_from_a_wrong_key_stays_weak():
    rng = np.random.default_rng(3)
    key = rng.integers(6, size=600)
    y = [f"y{one}" for one in np.where(rng.random(600) < 0.7, key % 3, rng.integers(3, size=600))]
    y[:4] = None, "y0", "y1", "y1"
    table = {"key": ["null"] * 4 + [f"k{one}" for one in key[4:]], "y": y, "half": key % 2}
    found = infosift.find_errors(table, rules=[("key", "half")], min_probability=0).to_polars()
    assert 0 < found.filter(row=0, column="y")["probability"].item() < 0.5


@pytest.fixture
def mixed():
    table = ruled("Hannover", ["Hannvoer", "Salzburg", None])
    table = table.with_columns(size=pl.Series(["N/A", "11 kg", *["10", "11", "12"] * 266]))
    return table, infosift.find_errors(table)


def test_kinds_add_to_the_default_and_a_probability_replaces_it(mixed):
    table, errors = mixed
    assert set(changes(table, errors.apply(table, accept="gap"))) == {(0, "y"), (48, "y")}
    both = errors.apply(table, accept=pl.Series(["unit", "placeholder"]))
    assert changes(table, both) == {(0, "y"): "Hannover", (0, "size"): None, (1, "size"): "11"}
    assert errors.apply(table, accept=KINDS).equals(errors.apply(table, 0))
    assert set(changes(table, errors.apply(table, 1, accept="unit"))) == {(1, "size")}
    with pytest.raises(infosift.InputError, match=r"confirmed, variant.*'gaps' is neither"):
        errors.apply(table, accept=["unit", "gaps"])


@pytest.mark.parametrize("read", [pl.read_csv, pd.read_csv])
def test_a_list_comes_back_from_a_file(mixed, read):
    table, errors = mixed
    for kind in ("exception", "gap", "unit", "placeholder", "tie"):
        saved = io.StringIO(errors.to_polars().filter(kind=kind).write_csv())
        assert errors.apply(table, accept=read(saved)).equals(errors.apply(table, accept=kind))


def test_a_reviewer_may_edit_or_withdraw_a_suggestion(mixed):
    table, errors = mixed
    edits = {"row": [0, 24, 48], "column": ["y"] * 3, "suggestion": [None, "", "Linz"]}
    assert changes(table, errors.apply(table, accept=pl.DataFrame(edits))) == {
        (24, "y"): None,
        (48, "y"): "Linz",
    }


@pytest.mark.parametrize(
    ("values", "text", "value"),
    [
        ([1, 2, 3, 4], "7", 7),
        ([0.5, 1.5, 2.5, 3.5], "7", 7.0),
        ([date(2020, 1, day) for day in (1, 2, 3, 4)], "2021-05-06", date(2021, 5, 6)),
        ([datetime(2020, 1, d) for d in (1, 2, 3, 4)], "2021-05-06 07:00", datetime(2021, 5, 6, 7)),
    ],
)
def test_an_edit_is_read_in_the_type_of_its_column(values, text, value):
    table = ruled(values[0], values[1:2], values[1:])
    errors = infosift.find_errors(table)
    found = errors.to_polars()
    edited = errors.apply(table, accept=found.with_columns(suggestion=pl.lit(text)))
    assert changes(table, edited) == {(0, "y"): value}
    with pytest.raises(infosift.InputError, match="'soon' for row 0 of column 'y'"):
        errors.apply(table, accept=found.with_columns(suggestion=pl.lit("soon")))


def test_a_list_of_other_findings_is_refused(mixed):
    table, errors = mixed
    found = errors.to_polars().filter(kind="exception")
    for other, message in [
        (found.with_columns(row=5), "row 5 of column 'y' is not among the findings"),
        (found.with_columns(value=pl.lit("Graz")), "holds 'Salzburg', not 'Graz'"),
        (found.drop("row"), "lacks row"),
        (pl.concat([found, found.with_columns(suggestion=pl.lit("Graz"))]), "two suggestions"),
    ]:
        with pytest.raises(infosift.InputError, match=message):
            errors.apply(table, accept=other)


def test_a_reviewer_settles_a_tie_by_keeping_one_side():
    in_row = pl.DataFrame({"key": [1, 2, 3] * 40, "y": [OTHERS[1], *(OTHERS * 40)[1:]]})
    in_column = pl.DataFrame({"key": [1, 1, 1, 1], "y": [*"aabb"]})
    for table, rules, side, expected in [
        (in_row, None, {"column": "key"}, {(0, "key"): 2}),
        (in_column, RULE, {"value": "b"}, {(2, "y"): "a", (3, "y"): "a"}),
    ]:
        errors = infosift.find_errors(table, rules=rules)
        found = errors.to_polars()
        assert changes(table, errors.apply(table, accept=found.filter(**side))) == expected
        assert errors.apply(table, accept="tie").equals(table)
        with pytest.warns(infosift.InfosiftWarning, match="both sides"):
            assert errors.apply(table, accept=found).equals(table)


def test_every_output_shows_the_kind_and_rule(mixed):
    _, errors = mixed
    cells = json.loads(errors.to_json())["cells"]
    assert ("typo", "key → y") in [(cell["kind"], cell["rule"]) for cell in cells]
    for text in (str(errors), errors.to_html()):
        assert "Repaired by default: typo (1)" in text
        assert "key → y" in text


def test_the_manual_lists_each_kind_and_whether_it_is_applied():
    page = (Path(__file__).parents[2] / "docs/errors.md").read_text(encoding="utf-8")
    for kind in KINDS:
        assert f"| `{kind}` | {'Yes' if kind in SAFE_KINDS else 'No'} |" in page
