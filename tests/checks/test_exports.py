"""The exported rules are run, and must agree with `check`."""

import sys
from bisect import bisect
from datetime import datetime

import numpy as np
import polars as pl
import pytest

import infosift
from checks import databases
from checks.orders import BROKEN, GOOD, orders, with_cell
from infosift import RuleSet

ODD_NAMES = {"status": 'it\'s "a" `b`; --', "price": "a\\b %s [c]", "count": "n", "zip": "select"}
TABLE = 'my "t".`x`'


@pytest.fixture(scope="module")
def rules():
    return RuleSet.fit(orders(1000))


@pytest.fixture(scope="module", params=["duckdb", "sqlite", "postgres", "mariadb"])
def database(request):
    pytest.importorskip("sqlglot")
    with databases.opened(request.param) as opened:
        yield opened


def answers(database, queries, batch):
    database.load(TABLE, batch)
    return [list(database.run(query) or ()) for query in queries]


def assert_agreement(database, rules, batches):
    """The first column names each row."""
    queries = rules.to_sql(TABLE, dialect=database.dialect)
    for name, batch in batches.items():
        found, failed, rows = rules.check(batch), [], set()
        answered = answers(database, queries, batch)
        for kind, answer in zip(rules.to_polars()["kind"], answered, strict=True):
            failed += [kind] * (bool(answer) and kind != "dependency")
            rows |= {row[0] for row in answer if len(row) >= batch.width}
        assert failed == [failure.kind for failure in found.failures], name
        assert rows == set(batch.to_series().gather(found.to_polars()["row"])), name
        assert any(answered) != found.passed, name


def with_every_wrong_cell():
    """Each in a row of its own, after the good rows."""
    wrong = [batch[7] for name, (batch, _, rows) in BROKEN.items() if rows == {7} and name != "NaN"]
    wrong = pl.concat([*wrong, with_cell(GOOD, "freight", float("nan"))[7]])
    wrong = wrong.with_columns(orders(len(wrong), seed=2)["order", "invoice", "meter"])
    batch = with_cell(pl.concat([GOOD, wrong]), "order", GOOD[0, "order"], row=1)
    return with_cell(batch, "invoice", GOOD[2, "invoice"], row=3)


def test_the_queries_give_the_verdicts_and_rows_of_check(database):
    def renamed(batch):
        return batch.select("meter", pl.exclude("meter")).rename(ODD_NAMES)

    # Doubles would merge these IDs, and the collation two of these codes.
    good = GOOD.with_columns(pl.col("order") + 2**60)
    batches = {"good": with_cell(good, "invoice", GOOD[3, "invoice"].lower()), "ten": GOOD[:10]}
    batches |= {name: batch for name, (batch, _, rows) in BROKEN.items() if not rows}
    batches["cells"] = with_every_wrong_cell()
    rules = RuleSet.fit(renamed(orders(1000)))
    assert rules.check(renamed(batches["cells"])).to_polars()["row"].n_unique() == 16
    assert_agreement(database, rules, {name: renamed(one) for name, one in batches.items()})


def test_the_queries_draw_the_line_of_a_share_where_check_does(database):
    def batch(new):
        return pl.DataFrame({"id": range(90), "a": ["z"] * new + (["x", "y"] * 45)[new:]})

    rules = RuleSet.fit({"id": range(400), "a": ["x", "y"] * 199 + ["p", "q"]})
    line = bisect(range(40), False, key=lambda new: not rules.check(batch(new)).passed)
    assert 5 < line < 40
    assert_agreement(database, rules, {new: batch(new) for new in (line - 1, line)})


def test_the_queries_read_marks_and_count_characters_as_check_does(database):
    names = [f"é{row:03}" for row in range(90)]
    good = pl.DataFrame({"id": range(90), "name": names, "region": ["EU", "NA"] * 45})
    batches = {"good": good, "cut": good.with_columns(pl.col("name").str.slice(1))}
    batches |= {mark: with_cell(good, "region", mark) for mark in ("N/A", "\\N", "Null")}
    rules = RuleSet.fit(good)
    kinds = [[one.kind for one in rules.check(batch).failures] for batch in batches.values()]
    assert kinds == [[], ["length"], ["gaps"], ["gaps"], ["categories"]]
    assert_agreement(database, rules, batches)


def test_the_queries_and_the_file_keep_a_subtracted_term(database, tmp_path):
    a, b, c = np.random.default_rng(0).integers(1000, size=(3, 200))
    good = pl.DataFrame({"id": range(200), "a": a, "b": b, "c": c, "total": a - b + c})
    RuleSet.fit(good).save(path := tmp_path / "rules.json")
    rules, broken = RuleSet.load(path), with_cell(good, "total", 17)
    assert [one.message for one in rules.check(broken).failures] == [
        "1 of 200 rows breaks “total = a + c − b”"
    ]
    assert_agreement(database, rules, {"good": good, "broken": broken})


def test_the_queries_compare_dates_with_moments(database, rules):
    moments = GOOD.select("meter", pl.exclude("meter")).cast({"ordered": pl.Datetime})
    late = datetime.combine(GOOD[7, "shipped"], datetime.min.time()).replace(second=1)
    batches = {"good": moments, "late": with_cell(moments, "ordered", late)}
    assert [rules.check(one).passed for one in batches.values()] == [True, False]
    assert_agreement(database, rules, batches)


def test_a_missing_column_is_an_error_of_the_database(database, rules):
    with pytest.raises(Exception, match="freight"):
        answers(database, rules.to_sql(TABLE, database.dialect)[:1], GOOD.drop("freight"))


@pytest.mark.parametrize("database", ["sqlite", "postgres", "mariadb"], indirect=True)
def test_a_named_dependency_gives_the_keys_of_several_values(database):
    table = pl.DataFrame(
        {"k": ["a", "a", "b", "B", "c", "c"], "v": ["x", "X", "x", "y", "x", "x "]}
    )
    queries = RuleSet.fit(table, [("k", "v")]).to_sql(TABLE, database.dialect)
    assert sorted(map(tuple, answers(database, queries, table)[0])) == [("a", 2), ("c", 2)]


def test_sqlite_finds_text_among_numbers(rules):
    pytest.importorskip("sqlglot")
    batch = with_cell(GOOD.cast({"freight": pl.String}), "freight", "11 kg")
    with databases.opened("sqlite") as database:
        answered = answers(database, rules.to_sql(TABLE, "sqlite"), batch)
    assert [len(answer) for answer in answered] == [1] + [0] * (len(rules) - 1)
    assert [failure.kind for failure in rules.check(batch).failures] == ["type"]


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "spark", "tsql"])
def test_other_dialects_are_written_so_that_sqlglot_reads_them(rules, dialect):
    sqlglot = pytest.importorskip("sqlglot")
    for query in rules.to_sql(("shop", "orders"), dialect):
        assert {
            one.db for one in sqlglot.parse_one(query, dialect).find_all(sqlglot.exp.Table)
        } == {"shop"}
    with pytest.raises(infosift.InputError, match="dialect"):
        rules.to_sql("orders", "mysqll")


def test_only_the_default_dialect_needs_no_extra(rules, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlglot", None)
    assert len(rules.to_sql("orders")) == len(rules)
    with pytest.raises(ImportError, match="'sql' extra"):
        rules.to_sql("orders", dialect="postgres")


def test_the_pandera_schema_gives_the_verdicts_and_rows_of_check(rules):
    errors = pytest.importorskip("pandera.errors")
    schema = rules.to_pandera()
    schema.validate(GOOD.to_pandas())
    for batch in with_every_wrong_cell(), *(one for one, _, rows in BROKEN.values() if not rows):
        rows = set(rules.check(batch).to_polars()["row"])
        with pytest.raises(errors.SchemaErrors) as caught:
            schema.validate(batch.to_pandas(), lazy=True)
        assert set(caught.value.failure_cases["index"].dropna()) == rows
    with pytest.raises(errors.SchemaError, match="freight"):
        schema.validate(GOOD.drop("freight").to_pandas())


def test_the_pandera_schema_takes_a_listed_mark_for_a_value():
    errors = pytest.importorskip("pandera.errors")
    table = pl.DataFrame({"region": ["EU", "NA"] * 45})
    schema = RuleSet.fit(table).to_pandera()
    schema.validate(table.to_pandas())
    with pytest.raises(errors.SchemaError, match="region has a value"):
        schema.validate(with_cell(table, "region", "N/A").to_pandas())


def test_the_pandera_schema_of_a_named_dependency():
    errors, table = pytest.importorskip("pandera.errors"), GOOD["zip", "city"]
    schema = RuleSet.fit(table, [("zip", "city")]).to_pandera()
    schema.validate(table.to_pandas())
    with pytest.raises(errors.SchemaError, match="zip → city"):
        schema.validate(with_cell(table, "city", "Oslo").to_pandas())
