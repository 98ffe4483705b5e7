from functools import partial

import numpy as np
import polars as pl
import pytest

import infosift
from infosift import InputError

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
select = partial(infosift.select, threads=1)


def table_of(X, y):
    return {f"x{at}": column for at, column in enumerate(X.T)} | {"y": y}


def test_the_curve_is_the_loss_of_new_rows_and_goes_on_past_the_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 40))
    kept = select(table_of(X, 10 * (X[:, :3] @ [1, 0.7, 0.5] + rng.normal(size=1500))), "y")
    size, curve = len(kept.columns), kept.curve
    assert kept.columns[:3] == ("x0", "x1", "x2")
    assert size <= 5 < curve.height
    assert curve["size"].to_list() == list(range(curve.height))
    assert curve["column"][: size + 1].to_list() == [None, *kept.columns]
    assert [curve["loss"][0], curve["loss"][size]] == pytest.approx([274, 100], rel=0.1)


def test_the_held_out_loss_of_a_size_that_was_asked_for_is_that_of_its_model():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 6))
    y = X @ [1, 0.95, 0.9, 0.85, 0, 0]
    kept = select(table_of(X[:3000], y[:3000]), "y", n=2)
    fresh = np.mean((kept.predict(table_of(X[3000:], y[3000:])) - y[3000:]) ** 2)
    assert kept.curve["loss"][2] == pytest.approx(fresh, rel=0.1)


def test_on_noise_the_curve_does_not_fall():
    rng = np.random.default_rng(0)
    kept = select(table_of(rng.normal(size=(60, 500)), rng.random(60) < 0.5), "y", n=5, max_size=1)
    assert kept.curve["loss"][5] > kept.curve["loss"][0]


def test_whole_units_are_held_out():
    rng, unit = np.random.default_rng(0), np.arange(1200) % 40
    X = np.c_[rng.normal(size=1200), rng.normal(size=(40, 4))[unit]]
    table = table_of(X, X[:, 0] + rng.normal(size=40)[unit] + rng.normal(0, 0.1, 1200))
    by_row, by_unit = select(table, "y"), select(table | {"unit": unit}, "y", groups="unit")
    assert by_unit.curve["loss"].min() > 5 * by_row.curve["loss"].min()


@pytest.mark.parametrize("as_date", [True, False])
def test_a_timestamp_that_fits_only_the_past_drops_out(as_date):
    rng, day = np.random.default_rng(0), np.arange(2000)
    x, drift = rng.normal(size=2000), np.sin(day / 90) + np.sin(day / 37)
    when = day.astype("datetime64[D]") if as_date else 1.6e9 + 86_400.0 * day
    table = {"when": when, "x": x, "y": x + drift + rng.normal(0, 0.5, 2000)}
    kept = select(table, "y")
    assert kept.columns == ("x",)
    assert "later stretches" in str(kept)
    assert set(select(table, "y", given="when").columns) == {"when", "x"}
    assert "when" in select(pl.DataFrame(table)[rng.permutation(2000)], "y").columns


def test_far_more_columns_than_rows_keep_fewer_than_the_rows():
    rng, y = np.random.default_rng(1), np.arange(60) % 2
    X = rng.normal(size=(60, 1200)) + 1.5 * np.outer(y, np.arange(1200) < 400)
    assert 0 < len(select(table_of(X, y), "y", max_size=1).columns) <= 30


def test_given_columns_stay_and_the_others_must_add_to_them():
    dose, age, rest, blur, idle = np.random.default_rng(1).normal(size=(5, 600))
    table = {"dose": dose, "billed": dose + blur / 1000, "age": age, "idle": idle}
    table |= {"same": np.ones(600), "y": dose + age + rest}
    assert select(table, "y", given=["idle", "billed"]).columns == ("idle", "billed", "age")
    assert select(table, "y", given="idle", n=1).columns == ("idle",)
    with pytest.raises(InputError, match="at least 2"):
        select(table, "y", given=["idle", "billed"], n=1)
    with pytest.raises(InputError, match=r"same.* is constant"):
        select(table, "y", given="same")


def test_near_copies_do_not_use_up_n():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(3000, 3))
    X = np.c_[z[:, :1] + 0.15 * rng.normal(size=(3000, 4)), z[:, 1:]]
    kept = select(table_of(X, z @ [4, 0.2, 0.15] + rng.normal(0, 0.3, 3000)), "y", n=3)
    assert set(kept.columns[1:]) == {"x4", "x5"}


def test_sets_of_very_many_columns_are_scanned_among_the_best():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (400, 1500))
    kept = select(table_of(X, X[:, 7] + (X[:, 20] ^ X[:, 900]) + rng.normal(0, 0.3, 400)), "y")
    assert set(kept.columns[:3]) == {"x7", "x20", "x900"}
    assert (kept.proven_size, kept.doubts) == (2, ())
    assert "only those of the best" in str(kept)


def test_the_curve_at_small_sizes_is_what_so_many_columns_achieve():
    rng, slopes = np.random.default_rng(0), np.array([1, 0.9, 0.8, 0.7, 0, 0])
    X = rng.normal(size=(3000, 6))
    losses = select(table_of(X, X @ slopes + rng.normal(0, 0.5, 3000)), "y").curve["loss"]
    left = [0.25 + np.sum(slopes[size:] ** 2) for size in range(5)]
    assert losses[:5].to_list() == pytest.approx(left, rel=0.08)


@pytest.mark.parametrize("kind", ["datetime64[D]", "int64"])
def test_a_day_that_rows_share_is_kept_although_they_are_sorted_by_it(kind):
    rng, day = np.random.default_rng(0), np.arange(3000) // 10
    x, level = rng.normal(size=3000), 0.3 * rng.normal(size=300).cumsum()
    table = {"day": day.astype(kind), "x": x, "y": x + level[day] + rng.normal(0, 0.5, 3000)}
    assert set(select(table, "y").columns) == {"day", "x"}


def test_among_very_many_columns_those_that_only_fit_the_noise_stay_out():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    # A tenth of the labels are wrong, and some of the noise fits them.
    X = rng.normal(size=(80, 3000)) + 1.5 * np.outer(y ^ (np.arange(80) < 8), np.arange(3000) < 100)
    kept = select(table_of(X, y), "y", max_size=1, n=20).columns
    assert sum(int(name[1:]) >= 100 for name in kept) <= 2


def test_a_close_fit_of_few_rows_is_found():
    found = 0
    for rng in map(np.random.default_rng, range(10)):
        X = rng.lognormal(0, 0.5, (20, 7))
        found += "x0" in select(table_of(X, X[:, 0] + rng.normal(0, 0.15, 20)), "y").columns
    assert found >= 9
