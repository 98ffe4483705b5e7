"""`learn_graph` on series."""

import numpy as np
import polars as pl
import pytest

from infosift import InputError, learn_graph

TRUTH = {("a", "a", 1), ("a", "b", 2), ("b", "b", 1), ("b", "c", 0), ("c", "c", 1)}


def series(seed, rows=800):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=(3, rows))
    for t in range(2, rows):
        a[t] += 0.6 * a[t - 1]
        b[t] += 0.5 * b[t - 1] + 2 * np.cos(a[t - 2])
        c[t] = b[t] + 2 * c[t - 1] + c[t] > 2.5
    return pl.DataFrame({"a": a, "b": b, "c": np.where(c == 1, "on", "off")})


def arrows(graph):
    assert all(edge.directed for edge in graph.edges)
    return {(edge.source, edge.target, edge.lag) for edge in graph.edges}


@pytest.mark.parametrize("method", ["score", "pc"])
def test_links_across_time_and_within_a_row_are_found(method):
    graph = learn_graph(series(0), lags=3, method=method, resamples=6)
    assert arrows(graph) == TRUTH
    assert (graph.nodes, graph.rows, graph.lags, graph.doubts) == (("a", "b", "c"), 797, 3, ())
    assert "a[t-2]  ->  b" in str(graph)


@pytest.mark.parametrize("units", [2, 40])
def test_each_unit_is_a_series_of_its_own_wherever_its_rows_are(units):
    rows = 1200 // units
    parts = [series(unit, rows).with_columns(unit=unit, t=np.arange(rows)) for unit in range(units)]
    together = pl.concat(parts)
    graph = learn_graph(together, lags=2, groups="unit", exclude="t")
    assert (arrows(graph), graph.rows) == (TRUTH, units * (rows - 2))
    assert graph == learn_graph(together.sort("t", "unit"), lags=2, groups="unit", exclude="t")


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("kind", ["walks", "levels of units"])
def test_unrelated_series_are_seldom_joined(kind):
    def joined(seed):
        rng = np.random.default_rng(seed)
        values, unit = rng.normal(size=(600, 4)), np.arange(600) // 100
        values = (
            values.cumsum(axis=0) if kind == "walks" else values + rng.normal(size=(6, 4))[unit]
        )
        table = pl.DataFrame(values).with_columns(unit=unit)
        graph = learn_graph(table, lags=2, groups="unit", resamples=0)
        return sum(edge.source != edge.target for edge in graph.edges)

    # Of 300 pairs. Regressions among random walks are a little too sure of themselves.
    assert sum(map(joined, range(10))) <= (9 if kind == "walks" else 3)


def test_what_is_known_holds_at_every_lag():
    table = series(0)
    for known in ({"tiers": ["b", "a"]}, {"forbidden": [("a", "b")]}):
        edges = learn_graph(table, lags=2, **known).edges
        assert not [
            edge for edge in edges if (edge.source, edge.target) == ("a", "b") and edge.directed
        ]
    assert ("a", "c", 0) in arrows(learn_graph(table, lags=2, required=[("a", "c")]))


def test_a_clock_has_no_past_and_an_exact_delay_is_a_link():
    x = np.random.default_rng(0).normal(size=301)
    table = {"day": np.arange(300).astype("datetime64[D]"), "x": x[1:], "echo": x[:-1]}
    assert arrows(learn_graph(table, lags=1)) == {("x", "echo", 1)}


@pytest.mark.parametrize("method", ["score", "pc"])
def test_nothing_causes_the_date_or_the_weekday(method):
    day, noise = np.arange(700), np.random.default_rng(0).normal(size=(2, 700))
    table = {
        "sales": np.array([0, 1, 2, 1, 3, 5, 4])[day % 7] + noise[0],
        "heat": day / 100 + noise[1],
        "weekday": (day % 7).astype(str),
        "date": day.astype("datetime64[D]"),
    }
    graph = learn_graph(table, lags=2, method=method, resamples=4)
    assert arrows(graph) == {("weekday", "sales", 0), ("date", "heat", 0)}
    known = learn_graph(table, lags=2, method=method, resamples=0, tiers=["sales", "weekday"])
    assert ("sales", "weekday", 0) in arrows(known)


def test_an_event_that_ends_each_series_has_causes():
    wear = np.random.default_rng(0).normal(size=2000)
    fails = wear > 1.5
    table = {"wear": wear, "fails": fails, "machine": np.cumsum(fails) - fails}
    graph = learn_graph(table, lags=1, groups="machine", resamples=0)
    assert [(e.source, e.target, e.directed) for e in graph.edges] == [("wear", "fails", False)]


def test_an_infinity_in_the_first_row_is_refused():
    with pytest.raises(InputError, match="'a' holds an infinity"):
        learn_graph({"a": [np.inf, *series(0)["a"]]}, lags=1)


def test_one_series_is_enough():
    graph = learn_graph(series(0), columns="a", lags=2)
    assert (arrows(graph), "among 1 column," in str(graph)) == ({("a", "a", 1)}, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lags": -1}, "lags must be"),
        ({"lags": 1.5}, "lags must be"),
        ({"lags": 45}, "only 5 rows"),
        ({"lags": 400}, "lower lags"),
        ({"lags": 1, "counts": "n"}, "lags or counts"),
        ({"resamples": -1}, "resamples must be"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        learn_graph(series(0, 50).with_columns(n=1), **options)


@pytest.mark.parametrize("names", [False, True])
def test_a_calendar_that_moves_in_steps_has_no_causes_and_acts_at_once(names):
    dates = pl.Series(np.arange(1500).astype("datetime64[D]"))
    year, month, day = dates.dt.year(), dates.dt.month(), dates.dt.day()
    noise = np.random.default_rng(0).normal(size=(2, 1500))
    table = {
        "year": year,
        "month": dates.dt.strftime("%b") if names else month,
        "day": day,
        "sales": year + noise[0],
        "heat": 3 * np.cos(month.to_numpy() / 2) + noise[1],
    }
    found = {(edge.source, edge.target, edge.lag) for edge in learn_graph(table, lags=1).edges}
    calendar = {"year", "month", "day"}
    effects = {arrow for arrow in found if arrow[0] in calendar and arrow[1] not in calendar}
    assert effects == {("year", "sales", 0), ("month", "heat", 0)}
    assert all(cause in calendar and lag == 0 for cause, end, lag in found if end in calendar)


def test_a_scheduled_event_keeps_its_delayed_effect_and_an_irregular_step_its_cause():
    rng = np.random.default_rng(0)
    offer, push = np.arange(1201) % 30 == 0, rng.normal(size=1200)
    table = {
        "offer": offer[1:],
        "sales": 4 * offer[:-1] + rng.normal(size=1200),
        "push": push,
        "state": np.convolve(push > 1.5, np.ones(3))[:1200] > 0,
    }
    found = arrows(learn_graph(table, lags=1))
    assert ("offer", "sales", 1) in found
    assert not [arrow for arrow in found if arrow[1] == "offer"]
    assert ("push", "state", 1) in found
