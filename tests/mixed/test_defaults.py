"""Gaps, ordinal columns, dependent rows and time limits, with no option given."""

import json
import pickle
import warnings

import numpy as np
import pytest

from infosift import InfosiftWarning, InputError, ci_test, cmi, entropy, markov_blanket
from infosift.causal import pgmpy_test, tigramite_test

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
METHODS = [{"method": "analytic"}, {"permutations": 19}]


def rate(make, z=(), draws=40, **options):
    options = {"threads": 1} | (options or METHODS[0])
    tables = (make(np.random.default_rng(seed)) for seed in range(draws))
    return np.mean([ci_test(table, "x", "y", z, **options).pvalue <= 0.05 for table in tables])


def fork_with_gaps(rng):
    z, a, b = rng.normal(size=(3, 300))
    return {"x": z + a, "y": z + b, "z": np.where(rng.random(300) < 0.3, np.nan, z)}


def test_gaps_in_a_condition_are_left_out():
    assert rate(fork_with_gaps, "z") <= 0.15
    assert rate(fork_with_gaps, "z", method="analytic", nulls="category") > 0.8


@pytest.mark.parametrize("method", METHODS)
def test_each_test_drops_only_the_rows_that_it_lacks(method):
    data = fork_with_gaps(np.random.default_rng(0))
    complete = {name: values[~np.isnan(data["z"])] for name, values in data.items()}
    test = pgmpy_test(data, **method)
    for table, z in [(data, []), (complete, ["z"])]:
        expected = ci_test(table, "x", "y", z, nulls="raise", **method)
        assert test.run_test("x", "y", z) == (expected.statistic, expected.pvalue)
    assert ci_test(data, "x", "y", "z", **method) == expected
    assert cmi(data, "x", "y", "z") == cmi(complete, "x", "y", "z")


def test_columns_that_never_meet_are_an_error_alone_and_a_doubt_in_a_search():
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    x[:40] = y[40:] = np.nan
    with pytest.raises(InputError, match="'y' lacks the most"):
        ci_test({"x": x, "y": y}, "x", "y")
    test = pgmpy_test({"x": x, "y": y})
    assert test.run_test("x", "y") == (0, 1) and test.effect_size_ == 0
    assert [doubt.kind for doubt in test.doubts] == ["many_gaps"]


def rating(values):
    return np.clip(np.round(5 + 2 * values), 1, 9).astype(int)


@pytest.mark.parametrize("method", METHODS)
def test_few_numbers_act_as_a_scale_and_as_labels(method):
    def ratings(rng):
        x, noise = rng.normal(size=(2, 300))
        return {"x": rating(x), "y": rating(0.2 * x + noise)}

    def codes(rng):
        x = rng.integers(9, size=300)
        return {"x": x, "y": rng.normal(0.7 * (x % 2))}

    assert rate(ratings, **method) >= 0.75
    assert rate(ratings, categorical=["x", "y"], **method) <= 0.55
    assert rate(codes, **method) >= 0.9


def test_codes_in_a_condition_hold_it_fixed_and_ratings_leave_rows_to_test():
    def codes(rng):
        a, b = rng.integers(9, size=(2, 300))
        x, y = rng.normal(rng.normal(size=(9, 9))[a, b], size=(2, 300))
        return {"x": x, "y": y, "a": a, "b": b}

    def ratings(rng):
        x, noise, *z = rng.normal(size=(6, 300))
        known = dict(zip("abcd", map(rating, z), strict=True))
        return known | {"x": x + known["a"], "y": noise + 0.3 * x + known["a"]}

    assert rate(codes, ["a", "b"]) <= 0.15
    assert rate(ratings, [*"abcd"]) >= 0.9


def test_an_estimate_takes_sparse_ratings_as_numbers_unless_it_is_the_papers():
    data = dict(zip("xy", rating(np.random.default_rng(0).normal(size=(2, 300))), strict=True))
    assert cmi(data, "x", "y") == cmi(data, "x", "y", numeric=["x", "y"])
    papers = cmi(data, "x", "y", neighbors=0.1, transform=None)
    assert papers == cmi(data, "x", "y", estimator="cmih", categorical=["x", "y"])


def walks(rng, link=0.0):
    x, y, z = rng.normal(size=(3, 300)).cumsum(axis=1)
    return {"x": x + z, "y": y + z + link * x, "z": z}


def walks_under_noise(rng):
    x, y = rng.normal(size=(2, 300)).cumsum(axis=1)
    z = rng.normal(0, 100, 300)
    return {"x": x + z, "y": y + z, "z": z}


def copies(rng):
    x, y, z = rng.normal(size=(3, 60))[:, rng.permutation(300) % 60]
    return {"x": x, "y": y, "z": z}


def copied_labels(rng):
    data = copies(rng)
    return data | {"x": data["x"] > 0, "z": data["z"] > 0}


def test_a_table_in_a_few_long_runs_keeps_its_links(penguins_csv):
    for other in ("species", "flipper_length_mm", "bill_length_mm"):
        found = ci_test(penguins_csv, "island", other, method="analytic")
        assert found.pvalue < 1e-6 and not found.doubts


@pytest.mark.parametrize(
    ("make", "z"), [(walks, "z"), (walks_under_noise, "z"), (copies, ()), (copied_labels, "z")]
)
def test_unrelated_dependent_rows_show_no_link(make, z):
    assert rate(make, z) <= 0.15
    assert rate(make, z, draws=10, method="analytic", series=False) >= 0.4


def test_walks_that_move_together_and_bands_of_a_number_keep_their_link():
    assert rate(lambda rng: walks(rng, 0.5), "z", draws=20) >= 0.9
    age = np.random.default_rng(0).integers(80, size=500)
    found = ci_test({"x": age, "y": age >= 18}, "x", "y", method="analytic")
    assert found.rows == 500 and found.pvalue < 1e-20


@pytest.mark.parametrize("key", "xyz")
def test_sorting_independent_rows_changes_nothing(key):
    data = fork_with_gaps(np.random.default_rng(0))
    ordered = {name: values[np.argsort(data[key])] for name, values in data.items()}
    found = ci_test(data, "x", "y", "z", permutations=39)
    assert ci_test(ordered, "x", "y", "z", permutations=39) == found


def test_doubts_come_once_through_blankets_and_adapters():
    data = dict(
        zip("xyz", np.random.default_rng(0).normal(size=(3, 300)).cumsum(axis=1), strict=True)
    )
    pgmpy, tigramite = (
        pgmpy_test(data, method="analytic"),
        tigramite_test(series=None, method="analytic"),
    )
    for call in [
        lambda: markov_blanket(data, "x", method="analytic"),
        lambda: [pgmpy.run_test("x", other) for other in "yz"] and pgmpy,
        lambda: (
            [tigramite.run_test_raw(data["x"][:, None], data[n][:, None]) for n in "yz"]
            and tigramite
        ),
    ]:
        with warnings.catch_warnings(record=True, action="always") as caught:
            (doubt,) = call().doubts
        assert doubt.kind == "serial_rows"
        assert [str(w.message) for w in caught if w.category is InfosiftWarning] == [doubt.message]
    found = markov_blanket(data, "x", method="analytic")
    assert pickle.loads(pickle.dumps(found)) == found and "serial_rows" in str(found)
    assert json.loads(found.to_json())["doubts"][0]["kind"] == "serial_rows"


def test_a_blanket_leaves_out_a_row_number_unless_it_is_named():
    data = {"row": np.arange(200), "x": np.random.default_rng(0).normal(size=200)}
    data["y"] = data["row"] >= 100
    found = markov_blanket(data, "y", method="analytic")
    assert (found.columns, found.identifiers) == ((), ("row",))
    assert markov_blanket(data, "y", method="analytic", columns=["row", "x"]).columns == ("row",)


def test_a_time_limit_keeps_the_first_permutations():
    data = fork_with_gaps(np.random.default_rng(0))
    found = ci_test(data, "x", "y", "z", permutations=10**7, refine=False, time_limit=0.2)
    drawn = len(found.null_distribution)
    assert found.doubts[0].kind == "time_limit" and drawn < 10**7
    if drawn:
        whole = ci_test(data, "x", "y", "z", permutations=drawn, refine=False)
        assert whole.pvalue == found.pvalue
        assert (whole.null_distribution == found.null_distribution).all()
    assert ci_test(data, "x", "y", method="permutation", time_limit=0).pvalue == 1
    blanket = markov_blanket(data, "x", time_limit=0)
    assert blanket.columns == () and [doubt.kind for doubt in blanket.doubts] == ["time_limit"]


@pytest.mark.parametrize("estimate", [cmi, entropy])
def test_an_estimate_is_whole_or_an_error_at_its_time_limit(estimate):
    data = fork_with_gaps(np.random.default_rng(0))
    sets = ("x", "y", "z") if estimate is cmi else (["x", "y"],)
    assert estimate(data, *sets) == estimate(data, *sets, time_limit=600)
    with pytest.raises(InputError, match="time_limit must be"):
        estimate(data, *sets, time_limit=-1)
    with pytest.raises(InputError, match="raise time_limit"):
        estimate(data, *sets, time_limit=0)


@pytest.mark.parametrize("options", [{}, {"neighbors": 0.1}, {"estimator": "ms"}])
def test_a_time_limit_stops_a_search_for_neighbours(options):
    values = np.random.default_rng(0).normal(size=(12, 60_000))
    data = {f"c{at}": column for at, column in enumerate(values)}
    with pytest.raises(InputError, match="raise time_limit"):
        cmi(data, [*data][:6], [*data][6:], time_limit=1, threads=1, **options)


def test_what_a_label_determines_is_not_lost_as_copies():
    rng = np.random.default_rng(0)
    county = rng.integers(85, size=900)
    data = {"name": [f"county {at}" for at in county], "area": rng.normal(size=85)[county]}
    found = ci_test(data, "name", "area")
    assert found.pvalue < 1e-20 and found.rows == 900 and not found.doubts


def test_a_cluster_heeds_the_time_limit(client):
    data = copies(np.random.default_rng(0))
    found = ci_test(data, "x", "y", method="permutation", client=client, time_limit=0)
    assert "time_limit" in [doubt.kind for doubt in found.doubts]
