"""Weights, series, ordinal columns and dummies, with no option given."""

import json
import pickle

import numpy as np
import pytest

import infosift
from infosift import InfosiftWarning

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


def named(values):
    return {f"x{at}": column for at, column in enumerate(values.T)}


def slow(rng, memory, rows=600, columns=6):
    values = rng.normal(size=(rows, columns))
    for row in range(1, rows):
        values[row] += memory * values[row - 1]
    return values


def panel(rng):
    return rng.normal(size=(75, 6)).repeat(8, axis=0) + 0.4 * rng.normal(size=(600, 6))


def copies(rng):
    return rng.permutation(rng.normal(size=(100, 6)).repeat(6, axis=0))


@pytest.mark.parametrize("make", [lambda r: slow(r, 0.9), lambda r: slow(r, 1), panel, copies])
def test_unrelated_dependent_rows_are_chance_and_keep_their_scores(make):
    tables = [named(make(np.random.default_rng(seed))) for seed in range(10)]
    assert sum(infosift.discover(table, "x0")[0].evidence >= 3 for table in tables) <= 2
    judged, independent = (
        infosift.discover(tables[0], "x0", alpha=1, series=series) for series in (None, False)
    )
    assert [(d.columns, d.score) for d in judged] == [(d.columns, d.score) for d in independent]
    assert judged[0].evidence < independent[0].evidence


def test_a_link_between_series_is_found_and_its_doubt_stays_with_it():
    table = named(slow(np.random.default_rng(0), 0.9))
    table["x0"] = table["x0"] + table["x1"]
    with pytest.warns(InfosiftWarning) as caught:
        found = infosift.discover(table, "x0")
    assert found[0].columns == ("x1",)
    assert found[0].evidence > 10
    (doubt,) = pickle.loads(pickle.dumps(found)).doubts
    assert (doubt.kind, [str(one.message) for one in caught]) == ("serial_rows", [doubt.message])
    assert json.loads(found.to_json())["doubts"][0]["message"] == doubt.message
    for result in (found, found[0], infosift.explain(table, ["x2"], "x0")):
        assert "serial_rows" in result._repr_html_()


@pytest.mark.parametrize("key", ["x0", "x1", "x2"])
def test_a_sorted_table_keeps_its_findings(key):
    table = named(np.random.default_rng(0).normal(size=(600, 6)))
    table["x0"] = table["x0"] + table["x1"]
    in_order = {name: values[np.argsort(table[key])] for name, values in table.items()}
    assert infosift.discover(in_order, "x0") == infosift.discover(table, "x0")


def test_a_long_series_is_noticed_from_samples():
    table = named(slow(np.random.default_rng(0), 0.9, rows=20_000, columns=3))
    assert [doubt.kind for doubt in infosift.discover(table, "x0").doubts] == ["serial_rows"]


def weighted(seed=0):
    rng = np.random.default_rng(seed)
    table = named(rng.integers(0, 3, (500, 5)))
    return table | {"y": table["x0"] + rng.integers(0, 2, 500), "w": rng.integers(200, 3000, 500)}


@pytest.mark.parametrize("options", [{}, {"alpha": 1}, {"score": "rfi"}, {"score": "mdl"}])
def test_the_scale_of_weights_changes_nothing(options):
    table = weighted()
    found = infosift.discover(table, "y", weights="w", **options)
    assert found[0].columns == ("x0",)
    assert found == infosift.discover(table | {"w": table["w"] / 7e5}, "y", weights="w", **options)
    even = infosift.discover(table | {"w": np.full(500, 0.3)}, "y", weights="w", **options)
    assert even == infosift.discover(table, "y", exclude="w", **options)


def test_the_weighted_score_is_that_of_the_effective_rows():
    table = weighted()
    weights = table["w"] * table["w"].sum() / (table["w"] ** 2).sum()
    joint = np.ones((3, 4))
    np.add.at(joint, (table["x0"], table["y"]), weights)
    joint /= joint.sum()
    expected = (joint * np.log(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0)))).sum()
    assert infosift.evaluate(table, "x0", "y", weights="w").score == pytest.approx(expected, 1e-3)


def test_noise_is_chance_under_very_uneven_weights():
    def is_found(rng):
        table = named(rng.integers(0, 4, (1000, 6))) | {"w": rng.lognormal(0, 1.5, 1000)}
        return infosift.discover(table, "x0", weights="w")[0].evidence >= 3

    assert sum(is_found(np.random.default_rng(seed)) for seed in range(20)) <= 2


def test_a_rule_follows_the_weights_and_counts_the_rows():
    table = {"a": [0, 0, 0, 1] * 10, "y": [0, 0, 1, 0] * 10, "w": [1, 1, 6, 1] * 10}
    rule = infosift.explain(table, "a", "y", weights="w")
    assert sorted(rule.cells.rows()) == [(0, 1, 30, pytest.approx(0.75, 1e-2)), (1, 0, 10, 1)]
    assert rule.violations == 20


def test_weights_with_counts_are_refused_though_both_have_zeros():
    table = {"a": [0, 1] * 20, "y": [0, 1] * 20, "w": [0] + [1] * 39, "n": [1, 0] + [1] * 38}
    with pytest.raises(infosift.InputError, match="weights or counts, not both"):
        infosift.discover(table, "y", weights="w", counts="n")


def ratings(seed=0):
    rng = np.random.default_rng(seed)
    table = named(rng.integers(1, 12, (500, 5)))
    return table | {"y": table["x0"] + table["x1"] + table["x2"] + rng.normal(size=500) > 18}


def test_ratings_are_binned_only_if_alpha_is_chosen():
    table = ratings()
    best = infosift.discover(table, "y")[0]
    assert best.columns == tuple(best.edges) == ("x0", "x1", "x2")
    assert infosift.evaluate(table, best, "y").score == pytest.approx(best.score)
    assert not infosift.discover(table, "y", alpha=1).resolutions


def test_codes_keep_their_labels_and_a_noisy_score_is_binned():
    rng = np.random.default_rng(0)
    code, x = rng.integers(0, 11, 400), rng.normal(size=400)
    assert infosift.discover({"code": code, "x": x, "y": code % 2}, "y")[0].edges == {}
    assert infosift.discover({"code": code, "x": x, "y": code % 2}, "code").target_edges == {}
    score = {"x": x, "y": np.clip(np.round(9 + 3 * x + 3 * rng.normal(size=400)), 0, 18)}
    found = infosift.discover(score, "y")
    assert "y" in found.target_edges
    assert infosift.evaluate(score, found[0], "y").score == pytest.approx(found[0].score)


def test_ordered_categories_are_cut_at_their_own_labels():
    pd = pytest.importorskip("pandas")
    frame, labels = pd.DataFrame(ratings()), list("kjihgfedcba")
    frame["x0"] = pd.Categorical.from_codes(frame["x0"] - 1, labels, ordered=True)
    best = infosift.discover(frame, "y")[0]
    cuts = infosift.discover(ratings(), "y")[0].edges["x0"]
    assert best.edges["x0"] == tuple(labels[cut - 1] for cut in cuts)
    assert infosift.explain(frame, best, "y").edges == best.edges


def test_a_target_among_dummies_is_doubted():
    kind = np.random.default_rng(0).integers(0, 4, 500)
    (doubt,) = infosift.discover({f"is{at}": kind == at for at in range(4)}, "is1").doubts
    assert (doubt.kind, doubt.columns) == ("target_among_dummies", ("is0", "is2", "is3"))


@pytest.mark.parametrize("options", [{}, {"alpha": 1}, {"bins": 4}, {"score": "mdl"}])
def test_identifiers_are_left_out_whatever_the_score(options):
    table = ratings() | {"row": np.arange(500), "name": list(map(str, range(500)))}
    assert "left out: 'row' and 'name'" in infosift.discover(table, "y", **options).notes[0]
