"""`discover` and `evaluate` against the definitions and the published lists."""

import json
import math

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import by_definition
import infosift

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([3, 8, 30, 120]))
    data = {}
    for at, levels in enumerate(draw(st.lists(st.integers(0, 4), min_size=1, max_size=5))):
        twin = levels == 0 and data
        data[f"x{at}"] = data["x0"] if twin else rng.integers(0, max(levels, 1), rows)
    noise = rng.random(rows) < draw(st.sampled_from([0, 0.2, 1]))
    signal = data["x0"] + data[f"x{len(data) // 2}"]
    data["y"] = np.where(noise, rng.integers(0, 3, rows), signal % 3)
    assume(len(set(data["y"])) > 1 and len(set(data["x0"])) > 1)
    return {name: [f"v{value}" for value in values] for name, values in data.items()}


alphas = st.sampled_from([0, 0.5, 1, 100]) | st.floats(0.01, 100)
priors = st.sampled_from(["uniform", "marginal"])
scorings = st.fixed_dictionaries({"alpha": alphas, "prior": priors}) | st.one_of(
    st.fixed_dictionaries({"score": st.sampled_from(["rfi", "mdl", "plugin"])}),
    st.fixed_dictionaries({"score": st.just("chi2"), "level": st.floats(0.05, 0.999)}),
)
limits = st.fixed_dictionaries(
    {}, optional={"given": st.just(["x0"]), "max_size": st.integers(1, 3), "minimal": st.booleans()}
)


@settings(max_examples=120)
@given(tables(), scorings, limits, st.sampled_from([1, 3, 10, 100]))
def test_the_search_equals_enumeration(data, scoring, limit, k):
    found = infosift.discover(data, "y", k=k, **scoring, **limit)
    expected = by_definition.ranking(data, "y", **scoring, **limit)[:k]
    assert found.exact
    assert [d.columns for d in found] == [columns for columns, _ in expected]
    assert [d.score for d in found] == pytest.approx([score for _, score in expected], abs=1e-9)
    alone = infosift.evaluate(data, found[-1].columns, "y", **scoring)
    assert alone.score == pytest.approx(found[-1].score, abs=1e-12)


@settings(max_examples=60)
@given(tables(), scorings, limits, st.sampled_from([1, 3, 10]), st.floats(0, 0.3))
def test_no_unlisted_set_beats_the_last_by_more_than_the_tolerance(data, scoring, limit, k, bits):
    found = infosift.discover(data, "y", k=k, tolerance=bits, base=2, **scoring, **limit)
    ranking = by_definition.ranking(data, "y", **scoring, **limit)
    unlisted = {columns: score / math.log(2) for columns, score in ranking}
    assert len(found) == min(k, len(ranking))
    for dependency in found:
        assert dependency.score == pytest.approx(unlisted.pop(dependency.columns), abs=1e-9)
    assert max(unlisted.values(), default=-math.inf) <= found.upper_bound + 1e-9
    assert found.upper_bound <= found[-1].score + (0 if found.exact else bits)


def test_a_tolerance_saves_work_and_is_reported_without_a_warning(recwarn):
    rng = np.random.default_rng(0)
    data = {name: rng.integers(0, 2, 300) for name in "abcdefghijklmnoy"}
    exact, quick = (infosift.discover(data, "y", alpha=1, tolerance=t, base=2) for t in (0, 0.3))
    assert exact.exact
    assert not quick.exact
    assert quick.stats.scored < exact.stats.scored / 2
    assert "no other set beats the last one by more than 0.3." in repr(quick)
    assert not recwarn


def test_a_beam_says_that_it_keeps_no_tolerance():
    with pytest.warns(infosift.InfosiftWarning, match="tolerance has no effect"):
        infosift.discover({"x": [0, 1] * 20, "y": [0, 1] * 20}, "y", method="beam", tolerance=0.1)


@settings(max_examples=50)
@given(tables(), scorings | st.just({}), st.randoms(use_true_random=False))
def test_threads_row_order_and_labels_change_nothing(data, scoring, random):
    order = random.sample(range(len(data["y"])), len(data["y"]))
    labels = dict(zip([f"v{value}" for value in range(4)], random.sample("abcd", 4), strict=True))
    other = {name: [labels[values[row]] for row in order] for name, values in data.items()}
    assert infosift.discover(data, "y", threads=1, **scoring) == infosift.discover(
        other, "y", threads=3, **scoring
    )


@settings(max_examples=30)
@given(tables(), scorings, st.integers(0, 100))
def test_counts_stand_for_repeated_rows(data, scoring, seed):
    weights = np.random.default_rng(seed).integers(1, 5, len(data["y"]))
    repeated = {name: np.repeat(values, weights) for name, values in data.items()}
    weighted = infosift.discover({**data, "n": weights}, "y", counts="n", **scoring)
    assert weighted == infosift.discover(repeated, "y", series=False, **scoring)


def test_every_published_list(reference_data):
    folder = reference_data / "tables"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) >= 23
    for case in cases:
        table = pl.read_csv(folder / f"{case['table']}.csv")
        scoring = {"score": case["score"], "alpha": case.get("alpha", 1), "base": 2}
        found = infosift.discover(table, "y", k=100, time_limit=None, **scoring)
        expected = {tuple(entry["columns"]): entry["bits"] for entry in case["top"]}
        assert found.exact
        assert [d.score for d in found] == pytest.approx(list(expected.values()), abs=1e-5)
        for dependency in found:
            # A set that ties with the last may stand in for it.
            listed = expected.get(dependency.columns, case["top"][-1]["bits"])
            assert dependency.score == pytest.approx(listed, abs=1e-5), case["table"]


def test_a_target_of_several_columns_is_their_combination():
    rng = np.random.default_rng(0)
    a, b, noise = rng.integers(0, 3, (3, 400))
    data = {"a": a, "noise": noise, "b": b, "s": a % 2, "t": b // 2}
    joint = {"a": a, "noise": noise, "b": b, "y": a % 2 * 2 + b // 2}
    found = infosift.discover(data, ["s", "t"])
    assert found[0].columns == ("a", "b")
    assert list(found) == list(infosift.discover(joint, "y"))


def test_merged_rows_of_a_tall_table_score_as_defined():
    rng = np.random.default_rng(0)
    data = {f"x{at}": rng.integers(0, 3, 60_000) for at in range(4)}
    data["y"] = (data["x1"] + data["x3"] + (rng.random(60_000) < 0.2)) % 2
    found = infosift.discover(data, "y", alpha=1, k=15)
    expected = by_definition.ranking(data, "y")
    assert [d.columns for d in found] == [columns for columns, _ in expected]
    assert [d.score for d in found] == pytest.approx([score for _, score in expected], abs=1e-12)


def test_more_possible_cells_than_a_float_holds():
    rng = np.random.default_rng(0)
    data = {f"x{at}": rng.integers(0, 10, 200) for at in range(400)}
    columns, data["y"] = list(data), np.arange(200) % 2
    assert infosift.evaluate(data, columns, "y").score == pytest.approx(0, abs=1e-12)
    assert infosift.evaluate(data, columns, "y", score="plugin").score == pytest.approx(math.log(2))
    for score in ("chi2", "mdl"):
        assert -math.inf < infosift.evaluate(data, columns, "y", score=score).score < -1e100


def test_an_id_column_against_a_target_with_very_many_classes():
    rows = np.arange(200_000)
    data = {"id": rows, "pair": rows // 2 * 7, "bit": rows % 2, "y": rows // 2}
    found = infosift.discover(data, "y", score="rfi", bins=None)
    assert found[0].columns == ("pair",)
    assert found[0].score == pytest.approx(math.log(2), abs=1e-4)
    assert infosift.discover(data, "y", bins=None).exact


def test_bits_are_nats_over_log_two():
    data = {"x": [0, 1] * 20, "y": [0, 1] * 20}
    assert infosift.discover(data, "y", alpha=0, base=2)[0].score == pytest.approx(1)
