import csv
import io
import json
from datetime import date
from decimal import Decimal
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest

import infosift
from infosift._cli import main

CITIES = ["Amsterdam", "Birmingham", "Copenhagen", "Dortmund", "Edinburgh", "Florence"]


def orders(rows=1200):
    rng = np.random.default_rng(0)
    zip_code = rng.integers(30, size=rows)
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "zip": zip_code,
            "city": [CITIES[code // 5] for code in zip_code],
            "noise": rng.integers(7, size=rows),
        }
    )


def changed(table, name, values):
    column = table[name].to_list()
    for row, value in values.items():
        column[row] = value
    return table.with_columns(pl.Series(name, column, dtype=table[name].dtype))


def next_city(table, rows):
    return {row: CITIES[CITIES.index(table[row, "city"]) - 1] for row in map(int, rows)}


def cells(errors):
    return {(row, name): new for row, name, _, new, *_ in errors.to_polars().rows()}


def test_typos_swaps_and_gaps_are_found_and_repaired():
    clean = orders()
    wrong = next_city(clean, range(0, 1200, 100))
    wrong |= {row: clean[row, "city"][1:] for row in range(1, 1200, 100)} | {2: None, 3: " "}
    dirty = changed(clean, "city", wrong)
    before = dirty.clone()
    errors = dirty.lazy().sift.find_errors()
    assert cells(errors) == {(row, "city"): clean[row, "city"] for row in wrong}
    found = errors.to_polars()
    assert found.columns == [
        *("row", "column", "value", "suggestion", "probability", "reason", "kind", "rule")
    ]
    assert found["probability"].is_sorted(descending=True)
    assert f"zip '{clean[0, 'zip']}' goes with '{clean[0, 'city']}' in" in "".join(found["reason"])
    assert errors.apply(dirty, 0.6).equals(clean)
    assert errors.apply(dirty, min_probability=1).equals(dirty)
    assert dirty.equals(before)
    assert infosift.find_errors(dirty, threads=1).to_polars().equals(found)
    assert list(errors.rules) == [(("zip",), "city")]
    assert cells(errors.rules.check(dirty)) == cells(errors)


def test_a_clean_table_and_pure_noise_have_no_errors():
    rng = np.random.default_rng(1)
    noise = {f"c{levels}": rng.integers(levels, size=1200).astype(str) for levels in (2, 9, 400)}
    errors = infosift.find_errors(orders().with_columns(**noise, rare=rng.random(1200) < 0.02))
    assert len(errors) == 0
    assert str(errors).startswith("No cell")
    assert errors.to_polars().schema["row"] == pl.Int64


def test_exceptions_that_bunch_are_real_until_the_rule_is_confirmed():
    table = orders()
    rows = table["zip"].eq(7).arg_true()[:12]
    table = changed(table, "city", next_city(table, rows))
    errors = infosift.find_errors(table)
    assert len(errors) == len(errors.rules.check(table)) == 0
    confirmed = infosift.find_errors(table, rules=[("zip", "city")])
    assert set(cells(confirmed)) == {(row, "city") for row in rows}


def test_exceptions_that_another_column_accounts_for_are_real():
    table = orders().with_columns(shop=pl.col("id") % 100)
    table = changed(table, "city", next_city(table, range(0, 1200, 100)))
    assert len(infosift.find_errors(table)) == 0
    assert len(infosift.find_errors(table, exclude="shop")) == 12


def test_a_wrong_key_takes_the_blame_for_all_the_rules_that_it_breaks():
    table = orders().with_columns(carrier=pl.col("zip") % 4, zone=pl.col("zip") % 7)
    dirty = changed(table, "zip", {5: (table[5, "zip"] + 11) % 30})
    assert set(cells(infosift.find_errors(dirty))) == {(5, "zip")}


def test_two_cells_that_are_equally_likely_are_both_reported_and_neither_is_changed():
    table = {"code": [1, 2, 3, 4, 5, 6] * 30, "city": CITIES * 30}
    table["city"][0] = CITIES[1]
    errors = infosift.find_errors(table)
    assert cells(errors) == {(0, "code"): "2", (0, "city"): CITIES[0]}
    assert all("is as likely" in reason for reason in errors.to_polars()["reason"])
    assert errors.apply(table, min_probability=0).equals(pl.DataFrame(table))


def test_a_rule_is_found_though_its_key_is_often_missing():
    table = changed(orders(), "zip", dict.fromkeys(range(1, 1200, 3)))
    table = changed(table, "city", next_city(table, [0]))
    assert set(cells(infosift.find_errors(table))) == {(0, "city")}


def test_gaps_stay_where_a_key_has_no_value_or_a_rule_only_guesses():
    table = orders().with_columns(
        city=pl.when(pl.col("zip") != 7).then("city"),
        far=pl.when(pl.col("id") % 50 > 0).then((pl.col("zip") > 14) ^ (pl.col("id") % 7 == 0)),
    )
    assert len(infosift.find_errors(table)) == 0


@pytest.mark.parametrize(
    ("usual", "odd", "suggestions"),
    [
        (CITIES, ["Birmnigham", "florence"], ["Birmingham", "Florence"]),
        (["10", "12", "14.5"], ["unknown", "12 kg", "13.0 kg"], ["", "12", "13"]),
        (["0.1", "0.2"], ["15%"], [None]),
        (CITIES, ["N/A", "ZÃ¼rich", "K\ufffdln"], ["", "Zürich", None]),
        (["2020-01-03", "2021-11-30"], ["3 May 2020"], [None]),
        (["Room 101", "Room 102"], ["Room 103"], []),
        (["1 day", "2 days", "3 days"], [], []),
        (["5 kg", "11 lb"], [], []),
        (CITIES, ["None", "São Paulo"], []),
    ],
)
def test_a_lone_column_is_judged_by_spelling_and_form(usual, odd, suggestions):
    errors = infosift.find_errors({"x": odd + usual * 40})
    assert cells(errors) == {(row, "x"): new for row, new in enumerate(suggestions)}


def test_a_unit_spelled_in_several_ways_is_dropped():
    table = {"size": ["12.0 oz", "16 oz.", "12 ounces", "N/A"] * 10}
    assert (
        infosift.find_errors(table).apply(table, accept=["unit", "placeholder"])["size"].to_list()
        == ["12", "16", "12", None] * 10
    )


@pytest.mark.parametrize(
    "values",
    [
        pl.Series([1, 2, 3], dtype=pl.Int8),
        pl.Series([0.1, 0.2, 0.3], dtype=pl.Float32),
        pl.Series(["a", "b", "c"], dtype=pl.Categorical),
        pl.Series(["a", "b", "c"], dtype=pl.Enum(["c", "b", "a"])),
        pl.Series([date(2020, 1, day) for day in (1, 2, 3)]),
        pl.Series([1, 2, 3], dtype=pl.Duration("ns")),
        pl.Series([Decimal("1.10"), Decimal("2.20"), Decimal("3.30")]),
        pl.Series([b"\xff", b"b", b"c"]),
        pl.Series([True, False, True]),
    ],
    ids=lambda values: str(values.dtype),
)
def test_a_repair_keeps_the_type(values):
    key = np.arange(600) % 30
    clean = pl.DataFrame({"*": key, "^y$": values[key % 3]})
    dirty = pl.DataFrame({"*": key, "^y$": values[np.append(1, key[1:] % 3)]})
    repaired = infosift.find_errors(dirty).apply(dirty, accept="exception")
    assert repaired.schema == clean.schema
    assert repaired.rows() == clean.rows()


def test_repairs_are_refused_on_another_table():
    dirty = changed(orders(), "city", {0: "Dortmudn"})
    errors = infosift.find_errors(dirty, rules=[("zip", "city")])
    for other, message in [
        (dirty[1:], "1,199 rows, not 1,200"),
        (dirty.reverse(), "holds '1199' in row 0, not '0'"),
        (dirty.drop("city"), "no column 'city'"),
    ]:
        with pytest.raises(infosift.InputError, match=message):
            errors.apply(other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_probability": 50}, "from 0 to 1"),
        ({"columns": "zip", "exclude": "zip"}, "no columns"),
        ({"rules": "rules.json"}, "RuleSet.load"),
        ({"rules": ("zip", "city")}, "list of pairs"),
        ({"rules": [("zap", "city")]}, "Did you mean 'zip'"),
        ({"rules": [("zip", "zip")]}, "needs other columns"),
        ({"rules": [("zip", "city")], "exclude": "zip"}, "both in a rule and excluded"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(infosift.InputError, match=message):
        infosift.find_errors(orders(30), **options)


def test_tiny_tables():
    assert len(infosift.find_errors({"a": [1], "b": [None], "c": [""]})) == 0
    with pytest.raises(infosift.InputError, match="no rows"):
        infosift.find_errors(orders().clear())


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.markup, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.markup |= {tag, *dict(attributes)}

    def handle_data(self, data):
        self.texts.append(data)


def test_the_command_keeps_text_as_text(tmp_path, capsys):
    name, formula, markup = "<img src=x>", "=HYPERLINK(1)", '"><script>alert(1)</script>'
    table = pl.DataFrame({"zip": [1, 2, 3, 4] * 30, name: [formula, formula, markup, markup] * 30})
    file, report, saved = (str(tmp_path / name) for name in ("t.csv", "t.html", "t.json"))
    changed(table, name, {0: markup}).with_columns(note=pl.lit('" onclick="x')).write_csv(file)

    assert main(["errors", file, "--format", "csv", "--report", report, "--save-rules", saved]) == 0
    assert list(csv.reader(io.StringIO(capsys.readouterr().out)))[1][:4] == [
        *("0", name, markup, f"'{formula}")
    ]
    page = Page((tmp_path / "t.html").read_text(encoding="utf-8"))
    assert {name, markup, formula} <= set(page.texts)
    assert not {"img", "script", "onclick"} & page.markup
    for flags in (["--rules", saved], ["--rule", "zip", name]):
        assert main(["errors", file, "--format", "json", *flags]) == 0
        assert json.loads(capsys.readouterr().out)["cells"][0]["probability"] > 0.95


def test_the_rare_values_of_a_nearly_constant_column_break_no_rule():
    rows = np.arange(2000)
    area = np.where(rows < 1000, rows % 20, rows)
    pool = (rows >= 1988) | (rows < 3)
    assert len(infosift.find_errors({"area": area, "pool": pool})) == 0


def test_a_loose_rule_fills_gaps_only_in_a_column_that_is_mostly_there():
    rng = np.random.default_rng(0)
    key, is_gap = np.arange(4000) % 50, rng.random(4000)
    value = np.where(rng.random(4000) < 0.8, key, key + 50).astype(float)
    for share, reported in [(0.1, (is_gap < 0.1).sum()), (0.6, 0)]:
        errors = infosift.find_errors({"key": key, "y": np.where(is_gap < share, np.nan, value)})
        assert errors.to_polars()["value"].null_count() == reported


@pytest.mark.parametrize(
    ("unit", "odd"),
    [
        *((" mg", odd) for odd in ("12 g", "13 kg", "14 ml", "12 mcg", "1.6 mg", "-15 mg")),
        *(("", odd) for odd in ("11 million", "13 dozen", "12 or more")),
    ],
)
def test_another_amount_is_never_repaired(unit, odd):
    table = {"dose": [odd, *(f"{10 + row % 7}{unit}" for row in range(400))]}
    assert infosift.find_errors(table).apply(table, 0.5)["dose"][0] == odd
