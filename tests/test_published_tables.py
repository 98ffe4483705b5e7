"""Plain answers on published tables, each of which stands for a kind of table."""

import numpy as np
import pytest

import infosift
from harness import real_table

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


@pytest.fixture(scope="module")
def births():
    return real_table("mosaicData/Births2015").select("births", "wday", "day_of_week", "month")


def test_a_column_that_is_sorted_but_for_its_first_rows_is_no_series():
    schools = real_table("Ecdat/Caschool")
    assert infosift.select(schools, "readscr", columns=["testscr"]).columns == ("testscr",)


def test_a_table_that_is_stacked_from_blocks_of_one_class_keeps_its_columns():
    mail = real_table("openintro/email_test").drop("time")
    assert {"sent_email", "to_multiple", "number"} <= set(infosift.select(mail, "spam").columns)


@pytest.mark.parametrize("day", ["wday", "day_of_week"])
def test_the_weekday_has_its_effect_under_any_condition(births, day):
    assert infosift.ci_test(births, day, "births", "month").pvalue < 1e-20


@pytest.mark.parametrize("lags", [1, 7, 8])
def test_a_columns_own_past_does_not_stand_in_for_the_weekday(births, lags):
    edges = infosift.learn_graph(births.drop("day_of_week"), lags=lags).edges
    assert ("wday", "births", 0) in {(edge.source, edge.target, edge.lag) for edge in edges}


def test_labels_that_repeat_another_column_are_not_kept_beside_it(births):
    assert len({"wday", "day_of_week"} & set(infosift.select(births, "births").columns)) == 1


def test_a_tiny_table_of_many_labels_has_no_joint_links_to_a_shuffled_column():
    meat = real_table("nlme/Meat")
    graphs = (infosift.learn_graph(meat.with_columns(s=meat["Pair"].shuffle(n))) for n in range(40))
    assert sum(any("s" in (e.source, e.target) for e in graph.edges) for graph in graphs) <= 3


def test_an_edge_that_cannot_be_tested_needs_the_resamples():
    edges = infosift.learn_graph(real_table("MASS/beav1"), lags=2).edges
    assert all(edge.pvalue is not None or edge.stability >= 0.5 for edge in edges)


def test_one_code_for_a_missing_target_is_named_and_does_not_decide_the_model():
    plots = real_table("DAAG/antigua").drop("id")
    kept, is_known = infosift.select(plots, "ears"), plots["ears"].to_numpy() > 0
    assert [doubt.kind for doubt in kept.doubts if doubt.columns == ("ears",)] == [
        "detached_targets"
    ]
    ears = plots["ears"].to_numpy()[is_known]
    assert np.mean((kept.predict(plots)[is_known] - ears) ** 2) < 0.4 * ears.var()


@pytest.mark.parametrize("name", ["Ecdat/Star", "mlmRev/ScotsSec"])
def test_a_link_within_schools_keeps_its_evidence(name):
    target, unit = {"Ecdat/Star": ("tmathssk", "schidkn")}.get(name, ("attain", "second"))
    table = real_table(name)
    assert infosift.discover(table, target, groups=unit, max_size=2)[0].evidence > 50
    assert infosift.associations(table, groups=unit).to_polars()["evidence"].max() > 50


def test_a_slow_column_takes_no_evidence_from_the_rest_of_its_set_and_firms_differ():
    firms = real_table("AER/Grunfeld")
    found = infosift.discover(firms, "invest", k=3)
    assert all(one.evidence > 50 for one in found)
    assert "In the first set, capital may be chance" in str(found)
    assert infosift.ci_test(firms, "firm", "invest").pvalue < 1e-6


def test_a_trait_of_twenty_units_is_not_linked_to_an_outcome_that_steps_with_it():
    def panel(rng):
        trait, level = np.repeat(rng.normal(size=(2, 20)), 20, axis=1)
        return {"trait": trait, "y": level + 0.4 * rng.normal(size=400)}

    found = (infosift.discover(panel(np.random.default_rng(seed)), "y") for seed in range(20))
    assert sum(sets[0].evidence > 3 for sets in found) <= 3


def test_a_walk_has_no_link_to_a_sorted_label():
    species, found = real_table("datasets/iris").select("Species"), np.zeros(4)
    for seed in range(40):
        table = species.with_columns(walk=np.random.default_rng(seed).normal(size=150).cumsum())
        found += [
            infosift.discover(table, "walk")[0].evidence > 3,
            infosift.ci_test(table, "Species", "walk").pvalue < 0.05,
            bool(infosift.select(table, "walk").columns),
            bool(infosift.learn_graph(table).edges),
        ]
    assert found.max() <= 0.15 * 40


def test_a_blanket_has_the_doubt_of_a_test_that_left_a_column_out():
    blanket = infosift.markov_blanket(real_table("modeldata/concrete"), "compressive_strength")
    assert "cement" in blanket.columns or "misfit" in {doubt.kind for doubt in blanket.doubts}
