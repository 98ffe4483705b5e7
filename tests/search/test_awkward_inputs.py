"""Inputs that have broken other tools, through `discover` and `explain`."""

import json
import math
import multiprocessing
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning
from infosift._cli import main

ROWS = 600


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    a, b, noise = rng.integers(0, 2, (3, ROWS))
    return {"a": a, "b": b, "noise": noise, "y": a ^ b}


def is_finite(found):
    return all(math.isfinite(d.score + d.explained + d.evidence) for d in found)


def test_a_constant_column_scores_zero_and_is_noted(table):
    table["same"] = ["k"] * ROWS
    assert "Constant, so left out: 'same'" in repr(infosift.discover(table, "y"))
    assert infosift.evaluate(table, "same", "y").score == pytest.approx(0, abs=1e-12)
    assert infosift.explain(table, "same", "y").cells["support"].to_list() == [ROWS]
    with pytest.raises(ValueError, match="'same' is constant"):
        infosift.discover(table, "same")
    with pytest.raises(ValueError, match="'same' is constant"):
        infosift.explain(table, "a", "same")


def test_information_never_exceeds_the_entropy_of_one_rare_value(table):
    table["y"] = table["copy"] = np.arange(ROWS) == 7
    entropy = math.log(ROWS) - (ROWS - 1) / ROWS * math.log(ROWS - 1)
    assert infosift.discover(table, "y", score="plugin")[0].score == pytest.approx(entropy)
    assert all(d.score <= entropy and d.explained <= 1 for d in infosift.discover(table, "y"))


def test_an_id_is_flagged_and_does_not_win(table):
    table["id"] = [f"c{row}" for row in range(ROWS)]
    for options in ({}, {"alpha": 1}):
        found = infosift.discover(table, "y", **options)
        assert found[0].columns == ("a", "b")
        assert "ID-like" in repr(found)
    assert repr(infosift.explain(table, "id", "y")).startswith("May be chance")


def test_many_levels_on_both_sides_need_no_full_table():
    ids = np.arange(40_000) // 2
    tracemalloc.start()
    found = infosift.explain({"a": ids, "y": ids}, "a", "y", categorical=["a", "y"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.cells.height, found.violations) == (20_000, 0)
    assert peak < 500 * len(ids)


def test_counts_beyond_32_bits_do_not_overflow():
    table = {"a": [0, 1, 1], "y": [0, 1, 0], "n": [5 * 10**9, 5 * 10**9, 1]}
    best = infosift.discover(table, "y", counts="n", alpha=1)[0]
    assert best.score == pytest.approx(math.log(2), 1e-5)
    found = infosift.explain(table, "a", "y", counts="n")
    assert (found.rows, found.violations) == (10**10 + 1, 1)


def test_kinds_are_reported_and_can_be_overridden(table):
    table |= {"store": np.arange(ROWS) % 50, "word": ["u", "v", "w"] * (ROWS // 3)}
    kinds = infosift.discover(table, "y").kinds
    assert (kinds["a"], kinds["word"], kinds["store"]) == ("ordinal", "categorical", "numeric")
    assert infosift.discover(table, "y", categorical="store").kinds["store"] == "categorical"
    assert infosift.explain(table, "store", "y", categorical="store").cells.height == 50


def test_binning_keeps_a_skewed_column_varying():
    amount = np.r_[np.zeros(970), np.arange(1, 31)]
    table = {"amount": amount, "y": amount > 0}
    best = infosift.discover(table, "y", bins=2)[0]
    assert best.edges == {"amount": (0,)}
    assert infosift.explain(table, best, "y").violations == 0


def test_nulls_follow_one_policy(table):
    table["a"] = [None] * 100 + list(table["a"][100:])
    table["y"] = [*table["y"][:-50], *[math.nan] * 50]
    for call in (infosift.discover, lambda *args, **kw: infosift.explain(args[0], "a", "y", **kw)):
        assert call(table, "y").rows == ROWS - 50
        assert call(table, "y", nulls="drop").rows == ROWS - 150
        with pytest.raises(ValueError, match="missing values"):
            call(table, "y", nulls="raise")


def test_pandas_series_pair_by_position(table):
    shuffled = {name: pd.Series(values) for name, values in table.items()}
    shuffled["y"].index = shuffled["y"].index[::-1]
    with pytest.warns(InfosiftWarning, match="by position"):
        assert infosift.discover(shuffled, "y") == infosift.discover(table, "y")


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"a": pl.Series([[1]] * ROWS)}, {}, "'a' holds List"),
        ({"a": [1]}, {}, "same length"),
        ({"a": np.ones((ROWS, 2))}, {}, "1-D"),
        ({}, {"bins": 1}, "bins"),
        ({}, {"nulls": "skip"}, "nulls"),
        ({}, {"categorical": "nois"}, "Did you mean 'noise'"),
    ],
)
def test_a_wrong_shape_or_option_names_its_cause(table, change, options, cause):
    with pytest.raises(ValueError, match=cause):
        infosift.discover(table | change, "y", **options)
    with pytest.raises(ValueError, match=cause):
        infosift.explain(table | change, "a", "y", **options)


def test_pure_noise_says_so_first(table):
    found = infosift.discover(table, "noise")
    assert repr(found).startswith("Nothing stands out from chance")
    assert found._repr_html_().index("Nothing stands out") < found._repr_html_().index("<table")
    assert repr(infosift.discover(table, "y")).startswith("What determines y")


def test_duplicate_columns_and_tiny_tables_warn_and_stay_finite(table):
    with pytest.warns(InfosiftWarning, match="'a' and 'twin'"):
        assert is_finite(infosift.discover(table | {"twin": 3 - table["a"]}, "y"))
    with pytest.warns(InfosiftWarning, match="only 2 rows"):
        assert is_finite(infosift.discover({"a": [0.5, 1.5], "y": ["u", "v"]}, "y"))


def test_empty_strata_and_empty_columns_give_no_nan(table):
    table |= {"b": table["a"] * table["b"], "void": [None] * ROWS}
    assert is_finite(infosift.discover(table, "y", given="a"))
    found = infosift.explain(table, ["a", "b", "void"], "y")
    assert found.cells.height == 3
    assert math.isfinite(found.explained)


def test_several_mixed_targets_in_any_unit_and_order(penguins_csv):
    penguins = infosift.read_table(penguins_csv)
    rescaled = penguins.with_columns(pl.col("body_mass_g", "bill_length_mm") * 1e-3 + 5)
    one = infosift.discover(penguins, ["sex", "body_mass_g"])
    other = infosift.discover(rescaled, ["body_mass_g", "sex"])
    assert [d.columns for d in one] == [d.columns for d in other]
    assert [d.score for d in one] == pytest.approx([d.score for d in other])


def test_scores_state_their_unit(table):
    nats, bits = (infosift.discover(table, "y", score="plugin", base=base) for base in (None, 2))
    assert bits[0].score == pytest.approx(nats[0].score / math.log(2))
    assert "in nats" in repr(nats)
    assert "in bits" in repr(bits)


def test_every_entry_point_gives_the_same_result(penguins_csv, capsys):
    frame = pl.read_csv(penguins_csv, null_values="NA")
    expected = infosift.discover(frame, "sex", threads=1).to_json()
    for data in (penguins_csv, frame.lazy(), frame.to_arrow(), pd.read_csv(penguins_csv)):
        assert json.loads(infosift.discover(data, "sex").to_json()) == json.loads(expected)
    assert main(["discover", str(penguins_csv), "--target", "sex", "--format", "json"]) == 0
    assert capsys.readouterr().out.strip() == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_shows_the_same_results(penguins_csv):
    frame = pl.concat([infosift.read_table(penguins_csv)] * 300)

    def shown():
        found = infosift.discover(frame, "species", max_size=2)
        explanation = infosift.explain(frame, found[0], "species")
        return [(repr(r), r.to_json(), r.to_polars().rows()) for r in (found, explanation)]

    expected = shown()
    context = multiprocessing.get_context("fork")
    child = context.Process(target=lambda: sys.exit(shown() != expected), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_long_job_marks_its_partial_result():
    wide = np.random.default_rng(0).integers(0, 2, (2000, 300))
    wide[:, 0] = wide[:, 1] & wide[:, 2]
    with pytest.warns(InfosiftWarning, match="time limit"):
        found = infosift.discover(wide, "x0", k=5000, alpha=0.01, time_limit=0.3)
    assert not found.exact
    assert "Not exact" in repr(found)


def test_amounts_held_as_text_are_pointed_out():
    amounts = [" ", *(f"{row * 1.37:.2f}" for row in range(99))]
    table = {"total": amounts, "zip": [str(10_000 + row % 40) for row in range(100)]}
    notes = infosift.discover(table | {"y": [0, 1] * 50}, "y").notes
    assert any(note.startswith("Numbers held as text, so not binned: 'total'.") for note in notes)
