import inspect
import json

import numpy as np
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning, InputError, select
from infosift._cli import build_parser, main


def noise(rows=1000, columns=12, seed=0):
    rng = np.random.default_rng(seed)
    return rng, {f"x{at}": rng.normal(size=rows) for at in range(columns)}


def strong(kept):
    return {term.columns for term in kept.terms if term.evidence >= 5}


@pytest.mark.parametrize("classes", [2, 4, None])
def test_additive_effects_and_a_triple_are_found_for_each_kind_of_target(classes):
    rng, x = noise(2000)
    triple = (x["x2"] > 0) ^ (x["x5"] > 0) ^ (x["x7"] > 0)
    y = 2 * triple + 0.7 * x["x0"] + 0.8 * np.abs(x["x1"]) + rng.normal(size=2000)
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
    kept = select(x | {"y": y}, "y")
    assert strong(kept) == {("x2", "x5", "x7"), ("x0",), ("x1",)}
    assert kept.columns[:5] == ("x2", "x5", "x7", "x0", "x1")
    assert (kept.proven_size, kept.suspects, kept.stability) == (3, (), {})
    assert "x2" not in select(x | {"y": y}, "y", max_size=2).columns


def test_the_gain_of_a_numeric_target_is_its_share_of_the_variance():
    rng, x = noise(5000, 3)
    kept = select(x | {"y": 2 * x["x0"] + x["x1"] + rng.normal(size=5000)}, "y")
    assert [term.gain for term in kept.terms[:2]] == pytest.approx([4 / 6, 1 / 6], abs=0.02)


def test_text_dates_and_missing_values_count_and_row_order_does_not():
    rng, x = noise(1500, 3)
    city, day, gap = rng.integers(0, 5, 1500), rng.integers(0, 999, 1500), rng.random(1500) < 0.3
    frame = pl.DataFrame(x).with_columns(
        city=pl.Series([f"c{code}" if code else None for code in city]),
        day=pl.Series(day).cast(pl.Date),
        gappy=pl.Series(np.where(gap, np.nan, rng.normal(size=1500))),
        name=pl.Series([f"n{number}" for number in rng.permutation(1500)]),
        same=1,
        y=pl.Series(city % 2 + day / 600 + gap + rng.normal(size=1500)).scatter([0, 1], None),
    )
    kept = frame.sift.select("y")
    assert strong(kept) == {("city",), ("day",), ("gappy",)}
    assert kept.rows == 1498
    assert [note.split(".")[0] for note in kept.notes] == [
        "Constant, so left out: 'same'",
        "ID-like, so left out: 'name'",
    ]
    shuffled = select(frame[rng.permutation(1500)], "y")
    assert shuffled.columns == kept.columns
    assert shuffled.terms[0].gain == pytest.approx(kept.terms[0].gain, rel=1e-4)


@pytest.mark.parametrize("rows", [150, 2000])
def test_a_copy_of_a_kept_column_is_its_stand_in(rows):
    rng, x = noise(rows, 4)
    y = x["x0"] + x["x1"] + rng.normal(size=rows)
    kept = select(x | {"twice": 2 * x["x0"], "y": y}, "y")
    assert "twice" not in kept.columns
    assert kept.stand_ins == {"x0": ("twice",)}


def test_n_cuts_the_list_or_goes_on_with_unproven_columns():
    rng, x = noise()
    table = x | {"y": 2 * x["x3"] + x["x1"] + rng.normal(size=1000)}
    assert select(table, "y", n=1).columns == ("x3",)
    kept = select(table, "y", n=8)
    assert (len(kept.columns), kept.columns[:2]) == (8, ("x3", "x1"))
    assert (kept.terms[1].proven, kept.terms[-1].proven) == (True, False)
    assert "Unproven" in str(kept)
    with pytest.warns(InfosiftWarning, match="12 usable columns"):
        assert len(select(table, "y", n=50).columns) == 12


def test_noise_is_seldom_kept_even_with_repeated_rows_in_groups():
    alarms = {"plain": 0, "grouped": 0, "repeated": 0, "as independent": 0}
    for seed in range(30):
        rng, x = noise(150, 8, seed)
        table = pl.DataFrame(x | {"y": rng.integers(0, 2, 150) if seed % 2 else rng.random(150)})
        rows = np.repeat(np.arange(150), rng.integers(3, 9, 150))
        alarms["plain"] += bool(select(table, "y").columns)
        grouped = table[rows].with_columns(unit=pl.Series(rows))
        alarms["grouped"] += bool(select(grouped, "y", groups="unit").columns)
        with pytest.warns(InfosiftWarning, match="counted once"):
            alarms["repeated"] += bool(select(table[rows], "y").columns)
        if seed < 3:
            alarms["as independent"] += bool(select(table[rows], "y", series=False).columns)
    assert max(alarms["plain"], alarms["grouped"], alarms["repeated"]) <= 2
    assert alarms["as independent"] == 3


def test_groups_keep_the_evidence_of_what_varies_within_a_unit():
    rng, x = noise(2000, 4)
    unit = np.arange(2000) % 20
    traits = {f"trait{at}": rng.normal(size=20)[unit] for at in range(5)}
    table = x | traits | {"y": 0.3 * x["x0"] + rng.normal(size=20)[unit] + rng.normal(size=2000)}
    assert strong(select(table | {"unit": unit}, "y", groups="unit")) == {("x0",)}
    assert any(name in traits for name in select(table, "y").columns)


def test_counts_are_repeated_rows_and_weights_have_no_scale():
    rng, x = noise(400, 5)
    table = pl.DataFrame(x | {"y": x["x0"] + x["x1"] + rng.normal(size=400) > 0})
    counts = rng.integers(0, 3, 400)
    weighted = select(table.with_columns(w=counts), "y", counts="w", max_size=1)
    repeated = select(table[np.repeat(np.arange(400), counts)], "y", series=False, max_size=1)
    assert (weighted.columns, weighted.rows) == (repeated.columns, repeated.rows)
    assert weighted.terms[0].evidence == pytest.approx(repeated.terms[0].evidence, rel=1e-4)
    for weight in (0.001, 7, 1000.5):
        assert select(table.with_columns(w=weight), "y", weights="w") == select(table, "y")


def test_stability_is_the_share_of_halves_that_keep_a_column():
    rng, x = noise(600, 6)
    table = x | {"y": x["x0"] + 0.07 * x["x1"] + rng.normal(size=600)}
    kept = select(table, "y", resamples=20)
    assert kept.stability["x0"] == 1
    assert 0.1 < kept.stability["x1"] < 0.9
    assert sum(kept.stability[f"x{at}"] for at in range(2, 6)) < 1
    assert kept.stability != select(table, "y", resamples=20, rng=1).stability
    assert "Stability" in str(kept)


def test_a_time_limit_names_the_size_that_was_covered():
    rng, x = noise(100, 1500)
    with pytest.warns(InfosiftWarning, match="time limit"):
        kept = select(x | {"y": 3 * x["x9"] + rng.normal(size=100)}, "y", time_limit=0.3)
    assert kept.columns[0] == "x9"
    assert kept.proven_size < 3


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"y": [1.5] * 30}, {}, "'y' is constant"),
        ({"y": [f"c{row}" for row in range(30)]}, {}, "one row to a class"),
        ({"y": [np.inf, *range(29)]}, {}, "'y' has infinite"),
        ({"a": [0] * 30}, {}, "every candidate column is constant"),
        ({"a": [f"c{row}" for row in range(30)]}, {}, "no usable column: 'a'"),
        ({"g": ["one"] * 30}, {"groups": "g"}, "one unit"),
        ({"w": [-1, *range(29)]}, {"weights": "w"}, "'w' must hold finite"),
        ({"w": [0] * 30}, {"weights": "w"}, "'w' is zero"),
        ({"w": [1, 1] + [0] * 28}, {"weights": "w"}, "too few rows"),
        ({}, {"max_size": 4}, "at most 3"),
        ({}, {"n": 0}, "at least 1"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(InputError, match=message.replace("'", "['\"]")):
        select({"a": [0, 1, 2] * 10, "y": [0, 1] * 15} | change, "y", **options)


def test_the_plot_has_a_bar_for_each_term(penguins_csv):
    kept = select(penguins_csv, "species")
    bars = kept.plot().to_dict()
    (values,) = bars["datasets"].values() if "datasets" in bars else [bars["data"]["values"]]
    assert [bar["score"] for bar in values] == [term.gain for term in kept.terms]


def test_the_command_mirrors_the_function(penguins_csv, capsys):
    (commands,) = build_parser()._subparsers._group_actions
    flags = {action.dest for action in commands.choices["select"]._actions}
    assert set(inspect.signature(infosift.select).parameters) - flags == {"data"}
    line = ["select", str(penguins_csv), "--target", "sex", "-n", "2", "--format"]
    assert main([*line, "json"]) == 0
    kept = select(penguins_csv, "sex", n=2)
    assert json.loads(capsys.readouterr().out) == json.loads(kept.to_json())
    assert main([*line, "table"]) == 0
    assert capsys.readouterr().out == f"{kept}\n"


def test_many_classes_are_merged_without_hiding_a_column():
    rng = np.random.default_rng(0)
    a, b, x = rng.integers(2, size=3000), rng.integers(32, size=3000), rng.normal(size=3000)
    kept = select({"a": a, "b": b, "y": [f"{i}-{j:02}" for i, j in zip(a, b, strict=True)]}, "y")
    assert sorted(kept.columns) == ["a", "b"]
    assert "64 classes were merged" in str(kept)
    y = np.where(x > 0, "c00", "c32")
    y[::25] = [f"c{1 + at % 31:02}" for at in range(120)]
    assert select({"x": x, "y": y}, "y").columns == ("x",)


def test_a_lone_row_in_the_other_class_and_a_dominant_weight_are_named():
    _, table = noise(600, 2)
    with pytest.raises(InputError, match="one row to a class"):
        select(table | {"y": np.arange(600) == 3}, "y")
    with pytest.raises(InputError, match="is so uneven"):
        select(table | {"w": np.r_[1e4 + 0.5, np.ones(599)]}, "x0", weights="w")


@pytest.mark.parametrize("unit", ["ms", "ns"])
def test_a_date_is_compared_with_a_timestamp(unit):
    rng = np.random.default_rng(0)
    due, late = rng.integers(0, 900, 600).astype("datetime64[D]"), rng.random(600) < 0.5
    table = {"due": due, "paid": (due + 3 * late).astype(f"datetime64[{unit}]"), "late": late}
    assert [suspect.columns for suspect in select(table, "late").suspects] == [("due", "paid")]
