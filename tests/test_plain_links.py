"""Real links in ordered tables, which every job must find although both columns are serial."""

import numpy as np
import pytest

import infosift

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


def panel(rng):
    """Ten units, whose levels are far apart beside what happens within them."""
    x, y, other = rng.normal(size=(3, 10)).repeat(30, axis=1) + 0.1 * rng.normal(size=(3, 300))
    within = rng.normal(0, 0.1, (10, 30)).cumsum(axis=1).ravel()
    return {"x": x + within, "y": x + within + 0.3 * y, "other": other}


def curved_walks(rng):
    x, y, other = rng.normal(size=(3, 400)).cumsum(axis=1)
    return {"x": x, "y": np.abs(x - np.median(x)) + 0.3 * y, "other": other}


def experiment(rng):
    """A factor that cycles in runs, within batches that differ a little."""
    level, batch = np.arange(600) // 15 % 4, np.arange(600) // 60
    y = np.array([0, 2, -1, 1])[level] + 0.3 * rng.normal(size=10)[batch] + rng.normal(size=600)
    return {"x": np.array(list("abcd"))[level], "y": y, "other": rng.normal(size=600).cumsum()}


def by_discover(table):
    best = infosift.discover(table, "y", max_size=1)[0]
    return best.columns == ("x",) and best.evidence >= 3


FINDS = {
    "discover": by_discover,
    "select": lambda table: "x" in infosift.select(table, "y").columns,
    "ci_test": lambda table: infosift.ci_test(table, "x", "y", method="analytic").pvalue < 1e-3,
    "learn_graph": lambda table: any(
        {edge.source, edge.target} == {"x", "y"} for edge in infosift.learn_graph(table).edges
    ),
}


@pytest.mark.parametrize("job", FINDS)
@pytest.mark.parametrize("make", [panel, curved_walks, experiment])
def test_a_plain_link_is_found(make, job):
    assert sum(FINDS[job](make(np.random.default_rng(seed))) for seed in range(10)) >= 8


def test_three_columns_that_each_follow_from_the_others_are_no_copies():
    rng = np.random.default_rng(0)
    due, late = rng.integers(0, 900, 600), rng.random(600) < 0.5
    found = infosift.discover({"due": due, "paid": due + 3 * late, "late": late}, "late")
    assert "copied_rows" not in [doubt.kind for doubt in found.doubts]


@pytest.mark.parametrize("run", [1, 5, 25])
def test_the_factors_of_a_designed_experiment_keep_their_links(run):
    a, b, c = (np.arange(800) // (run * length) % 2 for length in (1, 2, 4))
    table = {"a": a, "b": b, "c": c, "y": a ^ b ^ (np.random.default_rng(0).random(800) < 0.1)}
    assert infosift.markov_blanket(table, "y").columns == ("a", "b")
    found, told = (infosift.discover(table, "y", series=series)[0] for series in (None, False))
    assert found.evidence == told.evidence


def test_an_interaction_in_a_full_grid_is_seen():
    table = dict(zip("cdabe", np.indices((4, 5, 4, 3, 3)).reshape(5, -1), strict=True))
    table["y"] = (table["a"] - 1.5) * (table["b"] - 1) + np.random.default_rng(0).normal(size=720)
    assert infosift.ci_test(table, "a", "y", "b").pvalue < 1e-9


def hourly(seed, weekend=0):
    """Four weeks of a series in which each value keeps 0.9 of the last."""
    rng, hours = np.random.default_rng(seed), np.arange(4 * 168)
    y = np.convolve(rng.normal(size=len(hours)), 0.9**hours)[: len(hours)]
    weekday = hours // 24 % 7
    return {"hour": hours % 24, "x": weekday, "y": y + weekend * (weekday > 4)}


@pytest.mark.parametrize("job", FINDS)
def test_a_calendar_is_no_experiment_beside_a_series(job):
    assert sum(FINDS[job](hourly(seed)) for seed in range(20)) <= 3
    assert sum(FINDS[job](hourly(seed, weekend=10)) for seed in range(20)) >= 17


def test_a_cycle_is_not_linked_to_a_walk():
    hour = np.arange(1500) // 6 % 24
    walks = np.random.default_rng(0).normal(size=(40, len(hour))).cumsum(axis=1)
    assert sum(infosift.ci_test({"x": hour, "y": y}, "x", "y").pvalue <= 0.05 for y in walks) <= 5
