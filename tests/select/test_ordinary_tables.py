import json
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning
from infosift.sklearn import AdditiveSelector

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
select = partial(infosift.select, threads=1)


def table_of(X, y):
    return {f"x{at}": column for at, column in enumerate(X.T)} | {"y": y}


def slow(kind, rng, rows=600, columns=7):
    values = rng.normal(size=(rows, columns))
    if kind == "panel":
        return rng.normal(size=(rows // 8, columns)).repeat(8, axis=0) + 0.4 * values
    for row in range(1, rows):
        values[row] += {"autoregression": 0.9, "walk": 1.0}[kind] * values[row - 1]
    return values


@pytest.mark.parametrize("levels", [5, 11])
def test_a_rating_is_a_scale_and_a_code_is_a_class(levels):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 8))
    score = X[:, :4] @ [1, 0.3, 0.3, 0.3] + rng.normal(size=400)
    rating = np.clip(np.round((score / 6 + 0.5) * levels), 1, levels)
    kept = select(table_of(X, rating), "y")
    assert (kept.kinds["y"], kept.loss) == ("ordinal", "squared error")
    assert kept.terms == select(table_of(X, rating), "y", numeric="y").terms
    words = [f"level {-number}" for number in range(levels)]
    ordered = pd.Categorical.from_codes(rating.astype(int) - 1, words, ordered=True)
    assert select(pd.DataFrame(table_of(X, ordered)), "y").columns == kept.columns

    code = np.argmax(X[:, :4] @ rng.normal(size=(4, levels)) + rng.gumbel(size=(400, levels)), 1)
    kept = select(table_of(X, code), "y")
    assert kept.loss == "log loss"
    assert kept.terms == select(table_of(X, code), "y", categorical="y").terms


def test_a_code_that_only_a_pair_tells_is_found():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (600, 6))
    # Both halves have the mean 1, so the scale shows nothing.
    y = np.where(X[:, 0] == X[:, 1], 1, rng.choice([0, 2], 600))
    assert select(table_of(X, y), "y").columns == ("x0", "x1")


def test_codes_without_order_interact_as_labels_do():
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(0, 11, (1000, 5)), rng.normal(size=1000)]
    sign = np.array([1, -1, -1, 1, 1, -1, 1, -1, 0, -1, 1])[X[:, 0].astype(int)]
    table = table_of(X, 0.5 * sign * X[:, 5] + rng.normal(size=1000))
    term, as_labels = select(table, "y").terms[0], select(table, "y", categorical="x0").terms[0]
    assert term.columns == as_labels.columns == ("x0", "x5")
    assert term.evidence == pytest.approx(as_labels.evidence, rel=0.05)


def test_a_mostly_zero_amount_is_a_number():
    X = np.random.default_rng(0).normal(size=(500, 3))
    claim = np.where(X[:, 0] > 1.9, np.exp(X[:, 0] / 4), 0)
    kept = select(table_of(X, claim), "y")
    assert (kept.kinds["y"], kept.loss, kept.columns[0]) == ("ordinal", "squared error", "x0")
    assert select(table_of(X[:, 1:], claim), "y").columns == ()


@pytest.mark.parametrize("kind", ["autoregression", "walk", "panel"])
def test_slow_columns_are_kept_only_for_a_real_link(kind):
    alarms = found = naive = 0
    for seed in range(20):
        values = slow(kind, np.random.default_rng(seed))
        X, own = values[:, 1:], values[:, 0]
        kept = select(table_of(X, own > np.median(own) if seed % 2 else own), "y")
        alarms += bool(kept.columns)
        assert "serial_rows" in [doubt.kind for doubt in kept.doubts]
        naive += bool(select(table_of(X, own), "y", series=False, max_size=1).columns)
        found += "x0" in select(table_of(X, X[:, 0] + own), "y").columns
    assert alarms <= 3
    assert found >= 18
    assert naive > 10


def test_a_slow_remainder_behind_a_strong_driver_is_allowed_for():
    spare = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, driver = slow("autoregression", rng), rng.normal(size=600)
        kept = select(table_of(np.c_[driver, X[:, 1:]], 4 * driver + X[:, 0] / X[:, 0].std()), "y")
        assert kept.columns[0] == "x0"
        spare += len(kept.columns) - 1
    assert spare <= 6


def test_a_curve_over_the_visits_of_a_panel_is_kept():
    rng, hour = np.random.default_rng(0), np.tile(np.arange(11), 12)
    level = hour * np.exp(-hour / 3) + 0.1 * rng.normal(size=132)
    assert (
        select({"hour": hour, "noise": rng.normal(size=132), "y": level}, "y").columns[0] == "hour"
    )


@pytest.mark.parametrize("by", ["y", "x0", "x2", ("x2", "x0"), ("x2", "y")])
def test_sorting_changes_nothing(by):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(500, 2)), rng.integers(0, 4, 500), rng.normal(size=(500, 3))]
    table = pl.DataFrame(table_of(X, X[:, :3] @ [1, 0.5, 0.4] + rng.normal(size=500)))
    assert select(table.sort(by), "y").columns == select(table, "y").columns


def test_whole_survey_and_class_weights_add_no_evidence():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, 10)), rng.random(1000) < 0.1
    selector = AdditiveSelector().fit(X, y, sample_weight=np.where(y, 9, 1))
    assert [doubt.kind for doubt in selector.selection_.doubts] == ["none_kept"]
    table = table_of(X, 0.4 * X[:, 0] + rng.normal(size=1000))
    kept = select(table | {"w": rng.integers(200, 3000, 1000)}, "y", weights="w")
    assert [term.columns for term in kept.terms if term.evidence > 3] == [("x0",)]


def test_dummies_count_singly_and_give_their_own_target_away():
    rng = np.random.default_rng(0)
    kind = rng.integers(0, 4, 1000)
    dummies = {f"kind_{at}": (kind == at).astype(int) for at in range(4)}
    kept = select(dummies | {"y": (kind == 2) + rng.normal(size=1000)}, "y")
    assert (kept.columns[0], kept.suspects) == ("kind_2", ())
    (suspect,) = select(dummies | {"noise": rng.normal(size=1000)}, "kind_0").suspects
    assert suspect.columns == ("kind_1", "kind_2", "kind_3")
    assert "dummies" in suspect.reason


def test_a_suspected_leak_is_a_doubt_in_every_form():
    rng = np.random.default_rng(0)
    y = rng.random(500) < 0.3
    X = pl.DataFrame({"closed": np.where(y, rng.normal(size=500), np.nan)})
    with pytest.warns(InfosiftWarning) as caught:
        selector = AdditiveSelector().fit(X, y)
    kept = pickle.loads(pickle.dumps(selector)).selection_
    (doubt,) = kept.doubts
    assert (doubt.kind, doubt.columns) == ("suspected_leak", ("closed",))
    assert [str(warning.message) for warning in caught] == [doubt.message]
    assert json.loads(kept.to_json())["doubts"][0]["message"] == doubt.message
    assert doubt.kind in str(kept)
    assert doubt.kind in kept._repr_html_()


def test_rows_without_a_unit_are_a_doubt():
    table = {"a": [0, 1, 2] * 10, "y": [0, 1] * 15, "g": [None, *range(29)]}
    assert [doubt.kind for doubt in select(table, "y", groups="g").doubts] == ["missing_units"]
