import json
import sqlite3
from datetime import date, datetime
from decimal import Decimal

import duckdb
import polars as pl
import pytest

import infosift
from infosift import RuleSet
from infosift._cli import main

KNOWN = {
    "zip": [3011, 3011, 3011, 8010, 150, 150, None],
    "city": ["Bern", "Bern", "Bren", "Graz", "Oslo", "Bryn", "Rome"],
}
RULES = RuleSet.fit(KNOWN, [("zip", "city")])


def cells(errors):
    return [row[:4] for row in errors.to_polars().rows()]


def test_two_rows_that_agree_on_a_wrong_value_are_both_reported():
    batch = {"zip": [3011, 3011], "city": ["Graz", "Graz"]}
    expected = [(0, "city", "Graz", "Bern"), (1, "city", "Graz", "Bern")]
    assert cells(RULES.check(batch)) == cells(infosift.find_errors(batch, rules=RULES)) == expected
    assert RULES.check(batch).apply(batch)["city"].to_list() == ["Bern", "Bern"]


def test_two_rows_that_disagree_under_a_confirmed_rule_are_both_reported():
    errors = infosift.find_errors(
        {"zip": [1, 1], "city": ["Bern", "Graz"]}, rules=[("zip", "city")]
    )
    assert cells(errors) == [(0, "city", "Bern", "Graz"), (1, "city", "Graz", "Bern")]


def test_new_keys_are_listed_apart_and_tied_values_are_both_allowed():
    batch = {"zip": [9, 150, 150, 9, None], "city": ["A", "Oslo", "Bryn", "B", "C"]}
    errors = RULES.check(batch)
    assert len(errors) == 0
    assert errors.unseen.rows() == [(["zip"], ["9"], 0, 2)]
    assert "Keys not seen before: zip '9'" in str(errors)
    assert len(RULES.check(pl.DataFrame(batch).clear())) == 0


def test_a_rule_of_several_columns_and_the_rules_of_a_profile():
    table = {"a": [0, 0, 1, 1] * 9, "b": [0, 1, 0, 1] * 9, "c": [0, 1, 1, 0] * 9}
    rules = RuleSet.fit(table, [rule for rule in infosift.profile(table) if rule.target == "c"])
    errors = rules.check({"c": [1, 1, 1], "b": [1, 1, 2], "a": [0, 1, 1]})
    assert cells(errors) == [(1, "c", "1", "0")]
    assert errors.unseen.rows() == [(["a", "b"], ["1", "2"], 2, 1)]


@pytest.mark.parametrize(
    ("known", "batch"),
    [
        ([150, 7], pl.Series([150], dtype=pl.UInt8)),
        ([150, 7], [150.0]),
        ([150, 7], ["0150"]),
        (["0150", "x"], [150]),
        (["a", "b"], pl.Series(["a"], dtype=pl.Enum(["a"]))),
        ([True, False], ["TRUE"]),
        (pl.Series([0.1, 7], dtype=pl.Float32), [0.1]),
        (pl.Series([1, 2], dtype=pl.Datetime("ms")), pl.Series([10**6], dtype=pl.Datetime("ns"))),
    ],
)
def test_a_batch_may_be_read_as_another_type(known, batch):
    rules = RuleSet.fit({"key": known, "y": ["right", "other"]}, [("key", "y")])
    assert cells(rules.check({"key": batch, "y": ["wrong"]})) == [(0, "y", "wrong", "right")]


def test_a_suggestion_that_the_type_cannot_hold_is_left_out_with_a_warning():
    rules = RuleSet.fit({"key": [1, 2, 3], "y": [1.5, 300.0, 4.0]}, [("key", "y")])
    batch = pl.DataFrame({"key": [1, 2, 3], "y": pl.Series([0, 0, 0], dtype=pl.Int8)})
    with pytest.warns(infosift.InfosiftWarning, match="cannot hold 2 suggestions as Int8"):
        assert rules.check(batch).apply(batch)["y"].to_list() == [0, 0, 4]


def test_what_cannot_be_checked_is_named():
    with pytest.raises(infosift.InputError, match="zip → city: there is no column 'city'"):
        RULES.check({"zip": [1]})
    with pytest.raises(infosift.InputError, match="'zip' holds Date values"):
        RULES.check({"zip": pl.Series([1], dtype=pl.Date), "city": ["a"]})
    with pytest.raises(infosift.InputError, match="no row has a value in every column"):
        RuleSet.fit({"a": [1, None], "b": [None, 1]}, [("a", "b")])
    with pytest.raises(infosift.InputError, match="rules is empty"):
        RuleSet.fit(KNOWN, [])


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect], ids=["sqlite", "duckdb"])
def test_the_queries_return_the_keys_that_break_a_rule(connect):
    key, other, target = 'a"; DROP TABLE t; --', "distinct_values", "it's [a] `b`"
    rows = [(1, 1, "x"), (1, 1, "y"), (2, 1, "x"), (2, 1, None), (None, 1, "x"), (None, 1, "y")]
    table = pl.DataFrame(rows, schema=[key, other, target], orient="row")
    rules = RuleSet.fit(table, [(key, target), ([key, other], target), (key, other)])
    database = connect(":memory:")
    database.execute(
        'CREATE TABLE "my ""t"".x" ("a""; DROP TABLE t; --" INT, distinct_values INT, '
        '"it\'s [a] `b`" TEXT)'
    )
    database.executemany('INSERT INTO "my ""t"".x" VALUES (?, ?, ?)', rows)
    for name in ('my "t".x', ("main", 'my "t".x')):
        answers = [database.execute(query).fetchall() for query in rules.to_sql(name)]
        assert answers == [[(1, 2)], [(1, 1, 2)], []]
    with pytest.raises(Exception, match="zip"):
        database.execute(RULES.to_sql('my "t".x')[0])
    database.close()
    for name in ("", "a\0", [], 3):
        with pytest.raises(infosift.InputError):
            rules.to_sql(name)


def test_the_command_exits_with_1_on_a_violation(tmp_path, capsys):
    saved, batch = tmp_path / "rules.json", tmp_path / "batch.csv"
    RULES.save(saved)
    for lines, status in [("3011,Bern\n9,Linz", 0), ("3011,Graz\n3011,Graz", 1)]:
        batch.write_text(f"zip,city\n{lines}\n")
        assert main(["check", str(batch), "--rules", str(saved), "--format", "json"]) == status
        assert len(json.loads(capsys.readouterr().out)["cells"]) == 2 * status
    batch.write_text("zip,town\n3011,Bern\n")
    assert main(["check", str(batch), "--rules", str(saved)]) == 2
    assert "no column 'city'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("known", "batch", "wrong"),
    [
        ({"k": ["NA", "DE"], "v": ["Namibia", "Germany"]}, "NA,Germany", ["Germany"]),
        ({"k": ["a", "b"], "v": ["NA", "DE"]}, "a,NA", []),
        ({"k": ["a", "b"], "v": ["02134", "90210"]}, "a,2134", ["2134"]),
        ({"k": ["a", "b"], "v": ["1.10", "2.0b"]}, "a,1.1", ["1.1"]),
        ({"k": ["1E3", "X7"], "v": ["a", "b"]}, "1E3,z", ["z"]),
        ({"k": ["a", "b"], "v": ["13/04/2020", "open"]}, "a,13/04/2020", []),
        ({"k": ["a", "b"], "v": [1, 2]}, "a,1.0\nb,x", ["x"]),
        ({"k": ["a", "b"], "v": [1.5, 2.5]}, 'a,"1,5"\nb,x', ["x"]),
        ({"k": ["a", "b"], "v": [Decimal("1.10")] * 2}, "a,1.1\na,1.104\nb,x", ["1.104", "x"]),
        ({"k": ["a", "b"], "v": [date(2020, 4, 3)] * 2}, "a,04/03/2020\nb,soon", ["soon"]),
        ({"k": ["a", "b"], "v": [datetime(2020, 4, 3, 9)] * 2}, "a,2020-04-03 9:00\nb,x", ["x"]),
    ],
)
def test_a_file_is_read_as_the_types_of_the_rules(tmp_path, capsys, known, batch, wrong):
    rules, saved, path = RuleSet.fit(known, [("k", "v")]), tmp_path / "r.json", tmp_path / "b.csv"
    rules.save(saved)
    path.write_text(f"k,v\n{batch}\n")
    assert sorted(rules.check(path).to_polars()["value"]) == wrong
    assert main(["check", str(path), "--rules", str(saved)]) == bool(wrong)


def test_a_value_beyond_the_common_type_is_named():
    rules = RuleSet.fit({"k": [10**18], "v": ["a"]}, [("k", "v")])
    with pytest.raises(infosift.InputError, match="'k' holds Decimal"):
        rules.check({"k": pl.Series([1], dtype=pl.Decimal(38, 30)), "v": ["a"]})


def test_a_gap_is_not_filled_from_a_wrong_key():
    known = {"z": [1, 2], "c": ["a", "b"], "s": ["x", "y"]}
    batch = {"z": [1, 1, 1], "c": ["b", "a", "b"], "s": ["y", "y", None]}
    errors = RuleSet.fit(known, [("z", "c"), ("c", "s")]).check(batch)
    assert errors.apply(batch).row(2) == (1, "a", None)


def test_a_check_of_nothing_says_so():
    with pytest.warns(infosift.InfosiftWarning, match="no rules"):
        infosift.find_errors({"a": [1, 2]}).rules.check({"a": [1]})
    with pytest.warns(infosift.InfosiftWarning, match="'zip' has no values"):
        RULES.check({"zip": [None], "city": ["Bern"]})


def test_the_command_keeps_its_input_and_negative_numbers(tmp_path, capsys):
    path = tmp_path / "table.csv"
    path.write_text(content := "k,v\n" + "a,-4\n" * 9 + "a,-77\n")
    assert main(["errors", str(path), "--report", str(path)]) == 2
    assert path.read_text() == content
    assert main(["errors", str(path), "--rule", "k", "v", "--format", "csv"]) == 0
    assert "9,v,-77,-4," in capsys.readouterr().out
