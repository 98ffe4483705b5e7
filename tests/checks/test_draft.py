"""What is drafted from a good table, and which batches then pass."""

import json
import os
import pickle
from datetime import date, timedelta
from decimal import Decimal
from multiprocessing import get_context
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

import infosift
from checks.orders import BROKEN, GOOD, orders, with_cell
from infosift import RuleSet
from infosift._cli import main
from infosift._core import native
from infosift._rules import draft


@pytest.fixture(scope="module")
def rules():
    return RuleSet.fit(orders(1000))


def kinds(found):
    return {failure.kind for failure in found.failures} | set(found.to_polars()["kind"])


def drafted(table, *wanted):
    frame = RuleSet.fit(table).to_polars()
    return set(frame.filter(pl.col("kind").is_in(wanted))["rule"])


@pytest.mark.parametrize(("rows", "batches"), [(1, 10), (10, 30), (1000, 5), (100_000, 1)])
def test_good_batches_of_any_size_pass_with_later_dates_and_new_ids(rules, rows, batches):
    for seed in range(1, batches + 1):
        found = rules.check(orders(rows, seed))
        assert (found.failures, len(found), found.passed) == ((), 0, True)


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_batch_fails_and_names_its_rows(rules, name):
    batch, kind, rows = BROKEN[name]
    found = rules.check(batch)
    assert not found.passed
    assert kind.replace("dependency", "confirmed") in kinds(found)
    assert set(found.to_polars()["row"]) == rows
    assert json.loads(found.to_json())["passed"] is False
    assert all(str(failure) in str(found) for failure in found.failures)


@pytest.mark.parametrize("draw", ["lognormal", "pareto", "poisson", "standard_t", "zipf"])
def test_long_tails_pass_in_a_far_larger_batch(draw):
    rng, shape = np.random.default_rng(0), {"poisson": 0.1, "standard_t": 3}.get(draw, 2)
    good, batch = ({"x": getattr(rng, draw)(shape, size=rows)} for rows in (1000, 200_000))
    assert RuleSet.fit(good).check(batch).passed


def test_the_rules_between_columns_are_the_true_ones(rules):
    assert drafted(orders(1000), "sum", "product", "order", "dependency", "unique") == {
        "net = price × count",
        "total = net + freight",
        "ordered is not after shipped",
        "zip → city",
        "no other row has the same order",
        "no other row has the same invoice",
    }
    assert rules.to_json().count("\n") < 100
    assert list(rules) == [(("zip",), "city")]


def test_arithmetic_is_found_up_to_rounding_and_not_by_chance():
    rng = np.random.default_rng(0)
    parts = dict(zip("abcde", rng.uniform(1, 90, (5, 500)), strict=True))
    noise = {f"n{at}": rng.integers(0, at + 2, 500) for at in range(30)}
    rounded = {name: values.round(1) for name, values in parts.items()}
    total = {"total": sum(parts.values()).round(1)}
    assert drafted(noise | rounded | total, "sum", "product") == {"total = a + b + c + d + e"}
    a, b, c = (rounded[name] for name in "abc")
    for formula, rule in [
        (a - b, "a = b + x"),
        ((a / b).round(3), "a = b × x"),
        (a - b - c, "a = b + c + x"),
        ((a * b).astype(np.float32), "x = a × b"),
        ((a * b).round(), "x = a × b"),
    ]:
        assert drafted({"a": a, "b": b, "c": c, "x": formula}, "sum", "product") == {rule}


def test_a_rule_that_the_good_table_breaks_now_and_then_allows_as_much():
    def table(seed, wrong):
        a, b = np.random.default_rng(seed).integers(0, 900, (2, 1000))
        return {"a": a, "b": b, "c": a + b + (np.arange(1000) % 100 < wrong) * 50}

    rules = RuleSet.fit(table(0, wrong=1))
    assert rules.check(table(1, wrong=2)).passed
    assert kinds(rules.check(table(1, wrong=20))) == {"sum"}


def test_what_changes_from_earlier_to_later_rows_is_not_held_against_a_batch():
    rng, rows = np.random.default_rng(0), np.arange(1200)
    table = pl.DataFrame(
        {
            "month": [f"month {chr(97 + row // 100)}" for row in rows],
            "index": 50 + rows / 20 + rng.normal(0, 9, 1200),
            "seconds": 1.7e9 + rows**2 + rng.uniform(0, 900, 1200),
            "customer_id": rng.integers(0, 50, 1200) + 1000 * (rows >= 1000),
            "year": np.where(rows < 1000, rng.integers(2015, 2025, 1200), 2025),
            "day": [str(date(2024, 1, 1) + timedelta(int(row >= 1000))) for row in rows],
        }
    )
    rules = RuleSet.fit(table[:1000])
    assert rules.check(table[1000:]).passed
    for factor in (100, 0.01):
        found = rules.check(table[1000:].with_columns(pl.col("index") * factor))
        assert kinds(found) - {"range"} == {"shift"}


def test_amounts_stay_positive_and_codes_keep_their_zeros_but_temperatures_may_fall():
    rng = np.random.default_rng(0)
    heat, amount = rng.normal(0, 5, 1000), rng.uniform(5, 500, 1000)
    zips = rng.choice(["01234", "80331"], 1000)
    rules = RuleSet.fit({"heat": heat - heat.min() + 2, "amount": amount, "zip": zips})
    found = rules.check({"heat": [-3], "amount": [-3], "zip": ["1234"]})
    assert set(found.to_polars()["column"]) == {"amount", "zip"}


def test_a_share_is_exceeded_only_beyond_chance(tmp_path):
    checks = [{"check": "gaps", "columns": ["a"], "share": 0.2}]
    document = {"format": "infosift-rules", "version": 2, "columns": {"a": "number"}}
    (path := tmp_path / "rules.json").write_text(json.dumps(document | {"checks": checks}))
    rules = RuleSet.load(path)
    for rows in (10, 60):
        batches = ({"a": [None] * gaps + [1] * (rows - gaps)} for gaps in range(rows + 1))
        passing = sum(rules.check(batch).passed for batch in batches)
        assert (
            binom.sf(passing - 1, rows, 0.2) < np.exp(-10) < 30 * binom.sf(passing - 2, rows, 0.2)
        )


def test_a_tolerance_is_a_share_of_the_rows_under_all_rules_together(rules):
    batch = with_cell(with_cell(GOOD, "status", "x", [1, 2]), "weight", -999, [2, 3, 4])
    verdicts = [rules.check(batch, tolerance=rows / 300) for rows in (0, 2, 3, 4)]
    assert [(one.passed, len(one.failures), len(one)) for one in verdicts] == [
        (False, 2, 5),
        (False, 1, 5),
        (False, 0, 5),
        (True, 0, 5),
    ]
    assert not rules.check(GOOD.clear(), tolerance=1).passed
    named = RuleSet.fit(GOOD, [("zip", "city")])
    assert [named.check(BROKEN["city"][0], tolerance=t).passed for t in (0, 0.01)] == [False, True]
    with pytest.raises(infosift.InputError, match="tolerance"):
        rules.check(GOOD, tolerance=5)


def test_columns_that_are_missing_or_of_another_type_fail(rules):
    found = rules.check(GOOD.rename({"zip": "postcode"}))
    assert [(one.kind, one.columns) for one in found.failures] == [("columns", ("zip",))]
    assert found and not len(found)
    assert kinds(rules.check(GOOD.with_columns(zip=pl.col("ordered")))) == {"type"}
    assert kinds(rules.check(GOOD.with_columns(zip=pl.concat_list("zip")))) == {"columns"}
    assert rules.check(GOOD.with_columns(note=pl.lit("new"))).passed
    assert not rules.check({"other": [1]}).passed


def saved_otherwise(batch, path):
    yield batch.select(reversed(batch.columns))
    yield batch.to_pandas()
    yield batch.lazy()
    yield batch.cast(pl.String)
    yield batch.cast({pl.Int64: pl.Float64, pl.Date: pl.Datetime("ns", "UTC")})
    yield batch.cast({"price": pl.Float32, "total": pl.Decimal(9, 2), "status": pl.Categorical})
    yield batch.cast({pl.Boolean: pl.Int8})
    batch.write_csv(path, separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    yield path


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("name", ["good", "total", "early", "city", "gap", "twice"])
def test_a_batch_saved_otherwise_has_the_same_verdict(rules, tmp_path, name):
    def verdict(batch):
        found = rules.check(batch)
        return found.failures, found.to_polars()["row", "column", "kind"].rows()

    batch = BROKEN[name][0] if name in BROKEN else GOOD
    for other in saved_otherwise(batch, tmp_path / "batch.csv"):
        assert verdict(other) == verdict(batch)


@pytest.mark.parametrize("mark", ["NA", "N/A", "?"])
@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
def test_a_frame_that_holds_marks_and_its_file_pass_the_rules_of_either(tmp_path, mark):
    columns = {
        "status": ["open", "closed", mark] * 100,
        "region": ["EU", "NA"] * 150,
        "invoice": [f"A-{row}" if row % 4 else mark for row in range(300)],
        "weight": [str(row * 7 % 31) if row % 5 else mark for row in range(300)],
    }
    (frame := pl.DataFrame(columns)).write_csv(path := tmp_path / "table.csv")
    for good in frame, path:
        rules = RuleSet.fit(good)
        assert [rules.check(batch).failures for batch in (frame, path)] == [(), ()]
        assert "region is 'EU' or 'NA'" in rules.to_polars()["rule"]
        assert not rules.check(frame.with_columns(invoice=pl.lit(mark))).passed


@pytest.fixture
def drafts(monkeypatch):
    """The columns and the time limit of each of the core's drafts, which take 10 s of the clock."""
    calls, real = [], native.draft_checks

    def noted(runner, table, options):
        calls.append(([column.name for column in table.columns], options["time_limit"]))
        return real(runner, table, options)

    monkeypatch.setattr(native, "draft_checks", noted)
    monkeypatch.setattr(draft, "time", SimpleNamespace(monotonic=lambda: 10.0 * len(calls)))
    return calls


def test_marks_are_settled_in_their_own_columns_and_within_the_time_limit(drafts):
    table = {
        "region": ["EU", "US"] * 150,
        "invoice": [f"A-{row}" if row % 50 else "NA" for row in range(300)],
    }
    assert RuleSet.fit(table, time_limit=25).check(table).passed
    assert drafts == [(["invoice"], 0), (["invoice"], 0), (["region", "invoice"], 5)]
    drafts.clear()
    with pytest.warns(infosift.InfosiftWarning, match="time limit of 15 s"):
        RuleSet.fit(table, time_limit=15)
    assert drafts[-1][1] == 0


def test_a_table_without_marks_is_drafted_once(drafts):
    RuleSet.fit({"region": ["EU", "US"] * 150}, time_limit=25)
    assert drafts == [(["region"], 25)]


def test_a_mark_whose_list_another_column_rules_out_is_a_gap_under_the_same_deadline(drafts):
    table = {"note": ["NA"] * 300, "shift": ["early"] * 150 + ["late"] * 150}
    assert RuleSet.fit(table, time_limit=25).check(table).passed
    assert [limit for _, limit in drafts] == [0, 15, 5]


def test_a_comma_is_a_decimal_mark_only_where_it_cannot_part_thousands():
    rules = RuleSet.fit({"x": [1.2, 1.5, 2.25, 3.0] * 20})
    assert rules.check({"x": ["1,200", "1,5"]}).passed
    assert kinds(rules.check({"x": ["1,200", "2"]})) == {"type"}


def test_a_check_prints_its_verdict_first(rules):
    def first_line(found):
        return str(found).splitlines()[0]

    assert first_line(rules.check(GOOD)) == f"The batch passes {len(rules)} rules"
    named, batch = RuleSet.fit(GOOD, [("zip", "city")]), BROKEN["city"][0]
    assert first_line(named.check(batch)).startswith("The batch fails, with a broken rule in 1 of")
    assert first_line(named.check(batch, tolerance=0.01)).startswith("The batch passes, with")
    assert "batch" not in str(infosift.find_errors(GOOD))


def test_measurements_in_sorted_groups_get_bounds_that_catch_a_slipped_point():
    size = np.random.default_rng(0).normal(np.repeat([39, 47, 49], 110), 3).round(1)
    rules = RuleSet.fit({"size": size})
    assert rules.check({"size": size + 8}).passed
    assert len(rules.check({"size": [0, 44, 440]})) == 2


def test_text_that_no_list_guards_keeps_its_length():
    days = pl.Series([f"lot {date(2024, 1, 1) + timedelta(row)}" for row in range(300)])
    rules = RuleSet.fit({"day": days[:200]})
    assert rules.check({"day": days[200:]}).passed
    assert kinds(rules.check({"day": days[200:].str.slice(2)})) == {"length"}


def test_a_table_of_odd_columns_passes_its_own_rules(tmp_path):
    columns = {
        "^a$": [float("inf"), -1e308, 1e308, float("nan"), 5e-324],
        "*": pl.Series([2**100, 1, 2, 3, None], dtype=pl.Int128),
        "never": pl.Series([2**31 - 1, 0, 1, 2, -(2**31)], dtype=pl.Int32).cast(pl.Date),
        "empty": [None] * 5,
        "blank": [""] * 5,
        "list": [[1]] * 5,
        "span": [timedelta(1)] * 5,
        "decimal": [Decimal("1.10"), Decimal("2")] * 2 + [None],
    }
    table = pl.concat([pl.DataFrame(columns)] * 40)
    RuleSet.fit(table).save(path := tmp_path / "rules.json")
    assert RuleSet.load(path).check(table).passed


def test_what_cannot_be_drafted_says_so():
    with pytest.raises(infosift.InputError, match="no rows"):
        RuleSet.fit(GOOD.clear())
    with pytest.warns(infosift.InfosiftWarning, match="only 5 rows"):
        assert RuleSet.fit(GOOD[:5]).check(GOOD).passed
    with pytest.warns(infosift.InfosiftWarning, match="time limit"):
        assert not list(RuleSet.fit(GOOD, time_limit=0))
    assert RuleSet.fit(GOOD, exclude="status").check(BROKEN["typo"][0]).passed


def test_a_draft_does_not_depend_on_threads_and_survives_storage(rules, tmp_path):
    rules.save(path := tmp_path / "rules.json")
    assert RuleSet.load(path) == pickle.loads(pickle.dumps(rules)) == rules
    assert RuleSet.fit(orders(1000), threads=1) == RuleSet.fit(orders(1000), threads=3) == rules
    found = rules.check(BROKEN["typo"][0])
    assert pickle.loads(pickle.dumps(found)).failures == found.failures


def test_the_findings_of_a_draft_are_applied_like_any_others(rules):
    batch = with_cell(BROKEN["city"][0], "status", "clsoed", 9)
    found = rules.check(batch)
    assert found.apply(batch).equals(with_cell(GOOD, "status", "clsoed", 9))
    reviewed = found.to_polars().filter(row=9).with_columns(suggestion=pl.lit(GOOD[9, "status"]))
    assert found.apply(batch, accept=reviewed).equals(GOOD)
    assert "clsoed" in found.to_html()
    with pytest.raises(infosift.InputError, match="not the table that was examined"):
        found.apply(with_cell(batch, "weight", 1.0))


def test_the_commands_draft_and_check(tmp_path, capsys):
    good, batch, saved = (str(tmp_path / name) for name in ("good.csv", "batch.csv", "rules.json"))
    orders(1000).write_csv(good)
    assert main(["rules", good, "--output", saved]) == 0
    assert "total = net + freight" in capsys.readouterr().out
    assert main(["rules", good, "--output", good]) == 2
    for frame, flags, status in [
        (GOOD, [], 0),
        (BROKEN["typo"][0], [], 1),
        (BROKEN["typo"][0], ["--tolerance", "0.01"], 0),
        (GOOD.clear(), [], 1),
        (BROKEN["shifted"][0], ["--format", "csv"], 1),
    ]:
        frame.write_csv(batch)
        assert main(["check", batch, "--rules", saved, *flags]) == status
    assert "failed: shift" in capsys.readouterr().err


def test_dates_in_text_are_drafted_as_dates():
    days = pl.date_range(date(2020, 1, 1), date(2020, 9, 1), eager=True).alias("day").to_frame()
    rules = RuleSet.fit(days.cast(pl.String))
    assert rules == RuleSet.fit(days)
    assert all(rules.check(days.cast(dtype)).passed for dtype in (pl.String, pl.Datetime))


def test_running_numbers_among_the_years_have_no_end():
    assert RuleSet.fit({"invoice": np.arange(2001, 2081)}).check({"invoice": [2500]}).passed


def test_sorted_amounts_need_not_start_at_one():
    prices = np.sort(1.1 + np.random.default_rng(0).lognormal(2, 0.7, 200)).round(2)
    assert RuleSet.fit({"price": prices}).check({"price": [0.99, 5, 7]}).passed


def test_padded_text_is_as_long_as_in_its_file(tmp_path):
    table = pl.DataFrame({"name": [f"{'ab' * (2 + at % 9)} {chr(300 + at)}" for at in range(400)]})
    table = table.select(pl.col("name").str.pad_end(60))
    table.write_csv(tmp_path / "padded.csv")
    assert RuleSet.fit(table).check(tmp_path / "padded.csv").passed


def test_the_usual_text_must_stay_the_usual_one():
    def statuses(share):
        return {"status": np.where(np.random.default_rng(0).random(2000) < share, "failed", "ok")}

    rules = RuleSet.fit(statuses(0.03))
    assert [rules.check(statuses(share)).passed for share in (0, 0.1, 0.9, 1)] == [1, 1, 0, 0]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore")
def test_a_forked_child_drafts_and_checks_columns_that_are_in_chunks():
    good, batch = (
        pl.concat([pl.DataFrame({"region": ["EU", "NA"] * 50, "n": n})] * 2, rechunk=False)
        for n in (list(range(100)), ["x", *map(str, range(99))])
    )
    expected = repr(RuleSet.fit(good).check(batch))

    def check():
        assert repr(RuleSet.fit(good).check(batch)) == expected

    child = get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(300)
    assert child.exitcode == 0
