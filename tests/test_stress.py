"""Extreme tables and options, each with the answer that it should get."""

import json
import math
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning
from infosift._cli import main
from infosift._core import native

ROWS = 300


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(0, 3, (3, ROWS))
    return {"a": a, "b": b, "c": c, "y": (a == 0) ^ (rng.random(ROWS) < 0.1)}


@pytest.mark.parametrize("prior", [None, "uniform"])
def test_passing_alpha_back_repeats_a_result_beside_an_id(table, prior):
    table["id"] = [f"row {row}" for row in range(ROWS)]
    found = infosift.discover(table, "y", prior=prior)
    assert infosift.discover(table, "y", alpha=found.alpha, prior=found.prior) == found


def test_a_size_limit_above_the_columns_changes_nothing(table):
    assert infosift.discover(table, "y", max_size=10**30) == infosift.discover(table, "y")


def test_a_beam_that_stops_at_its_time_limit_warns():
    wide = np.random.default_rng(0).integers(0, 2, (2000, 1000))
    with pytest.warns(InfosiftWarning, match="time limit"):
        infosift.discover(wide, "x0", alpha=1, method="beam", width=5000, time_limit=0.01)


def test_a_hurried_choice_of_alpha_warns_although_the_search_is_exact(table, monkeypatch):
    search = native.discover
    doubt = {"kind": "time_limit", "seconds": 60, "stage": "choosing alpha", "proven_size": None}
    monkeypatch.setattr(native, "discover", lambda *call: search(*call) | {"doubts": [doubt]})
    with pytest.warns(InfosiftWarning, match="choice of alpha"):
        assert infosift.discover(table, "y").exact


def test_greedy_selection_of_a_large_set_does_not_try_its_subsets():
    rng = np.random.default_rng(0)
    rare, amount = rng.random((40, 2000)) < 0.02, rng.random(2000)
    table = {f"x{at}": column for at, column in enumerate(rare)}
    table |= {"amount": amount, "y": rare.any(axis=0) ^ (amount > 0.9)}
    found = infosift.discover(table, "y", method="greedy", score="plugin")
    assert len(found[0].columns) > 30
    assert found.stats.scored < 10_000


@pytest.mark.parametrize(
    ("dtype", "step"),
    [(pl.Date, 10**6), (pl.Datetime("ms"), 10**15), (pl.Duration("ms"), 10**15), (pl.Time, 7)],
)
def test_times_that_python_cannot_hold_keep_their_bins(dtype, step):
    place = np.arange(ROWS)
    table = {"x": pl.Series(place * step).cast(dtype), "y": (place >= ROWS // 2) ^ (place == 299)}
    best = infosift.discover(table, "y", bins=2)[0]
    found = infosift.explain(table, best, "y")
    assert found.cells["support"].to_list() == [ROWS // 2] * 2
    assert [row["row"] for row in json.loads(found.to_json())["exceptions"]] == [299]
    assert "1 exception" in repr(found)


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_date_that_stands_for_never_is_shown(form, tmp_path, capsys):
    days, path = pl.Series([0, 2**31 - 1, None] * 10).cast(pl.Date), tmp_path / "ends.parquet"
    pl.DataFrame({"until": days, "y": [0, 1, 1] * 10}).write_parquet(path)
    assert main(["explain", str(path), "--columns", "until", "--target=y", "--format", form]) == 0
    shown = capsys.readouterr().out
    assert "1970-01-01" in shown
    assert "5881580-07-11" in shown


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": 10**400}, "level"),
        ({"alpha": 1e308}, "not 1e308"),
        ({"bins": {"a": np.array([[1, 2]])}}, "bins for column 'a'"),
    ],
)
def test_an_extreme_option_is_refused_by_name(table, options, cause):
    with pytest.raises(infosift.InfosiftError, match=cause):
        infosift.discover(table, "y", **options)


def test_broken_text_is_refused(table):
    with pytest.raises(infosift.InfosiftError, match="not valid text"):
        infosift.discover(table | {"\udce9": table["a"]}, "y")


def test_more_possible_cells_than_any_float_dilute_the_score_to_zero():
    wide = np.random.default_rng(0).integers(0, 2, (100, 1200))
    names = [f"x{at}" for at in range(1, 1200)]
    assert infosift.evaluate(wide, names, "x0").score == pytest.approx(0, abs=1e-12)
    share = wide[:, 0].mean()
    entropy = -share * math.log(share) - (1 - share) * math.log(1 - share)
    assert infosift.evaluate(wide, names, "x0", score="plugin").score == pytest.approx(entropy)


def test_a_target_may_have_100_000_classes():
    y = np.arange(200_000) // 2
    table = {"high": y // 10, "low": y % 10, "y": y}
    best = infosift.discover(table, "y", score="plugin", bins=None)[0]
    assert (best.columns, best.score) == (("high", "low"), pytest.approx(math.log(100_000)))


@pytest.mark.parametrize("skew", [lambda u: np.exp(8 * u), lambda u: np.maximum(u, 0)])
def test_knowing_an_unrelated_skewed_column_leaves_the_entropy(skew):
    u, v = np.random.default_rng(0).normal(size=(2, 2000))
    found = infosift.entropy({"v": v, "z": skew(u)}, "v", given="z")
    assert found == pytest.approx(math.log(2 * math.pi * math.e) / 2, abs=0.08)


def test_joint_entropy_follows_a_heavy_tail_in_any_order_and_sign():
    u, v = np.random.default_rng(0).normal(size=(2, 2000))
    table = {"tail": np.exp(4 * u), "near": 0.6 * u + 0.8 * v}
    joint = infosift.entropy(table, ["tail", "near"])
    expected = math.log(2 * math.pi * math.e * 0.8 * 4) + 4 * u.mean()
    assert joint == pytest.approx(expected, abs=0.1)
    table["near"] = -table["near"]
    chained = infosift.entropy(table, "near") + infosift.entropy(table, "tail", given="near")
    assert chained == pytest.approx(joint)


def test_integers_beyond_floats_keep_their_own_scale():
    steps = np.random.default_rng(0).integers(0, 10**9, ROWS)
    shifted = pl.Series([10**30 + int(step) for step in steps], dtype=pl.Int128)
    table = {"steps": steps, "shifted": shifted}
    assert infosift.entropy(table, "shifted") == pytest.approx(infosift.entropy(table, "steps"))


def growth_of_peak_memory(setup, job):
    """As a ratio, in a process of its own."""
    pytest.importorskip("resource")
    peak = "resource.getrusage(resource.RUSAGE_SELF).ru_maxrss"
    script = f"import resource, numpy as np, infosift\n{setup}\nbefore = {peak}\n{job}\n"
    return float(subprocess.check_output([sys.executable, "-c", f"{script}print({peak} / before)"]))


def test_weighted_classes_of_many_sizes_need_little_memory():
    setup = "rows = np.arange(40_000); table = {'x': rows % 3, 'y': rows // 2, 'w': rows + 5000}"
    job = "infosift.discover(table, 'y', categorical='y', counts='w', threads=1)"
    assert growth_of_peak_memory(setup, job) < 3


def test_a_thousand_calls_keep_no_memory():
    setup = """
table = dict(zip("xyz", np.random.default_rng(0).integers(4, size=(3, 30_000))))
def calls(count):
    for _ in range(count):
        infosift.discover(table, "y", alpha=1, threads=2)
calls(50)"""
    assert growth_of_peak_memory(setup, "calls(1000)") < 1.1


def test_a_pair_is_found_among_10_000_columns():
    rng = np.random.default_rng(0)
    columns = rng.integers(2, size=(200, 10_000), dtype=np.uint8)
    table = pl.from_numpy(columns).with_columns(y=pl.nth(17) & pl.nth(9_000))
    found = infosift.discover(table, "y", method="greedy", alpha=1, k=1)
    assert found[0].columns == ("column_17", "column_9000")


def test_a_stopped_search_counts_the_sets_that_it_scored():
    table = pl.from_numpy(np.random.default_rng(0).integers(2, size=(100, 50)))
    with pytest.warns(infosift.InfosiftWarning, match="time limit"):
        found = infosift.discover(table, "column_0", alpha=1, time_limit=0)
    assert found.stats.scored >= len(found) > 0
