"""What `discover` finds with no options."""

import itertools

import numpy as np
import polars as pl
import pytest

import infosift


def noise(rng, rows, count, levels=2):
    return {f"x{i}": rng.integers(levels, size=rows) for i in range(count)}


@pytest.mark.parametrize("flipped", [0, 0.2])
def test_a_three_way_xor_among_forty_noise_columns_comes_first(flipped):
    rng = np.random.default_rng(0)
    table = noise(rng, 2000, 43)
    table["y"] = table["x5"] ^ table["x17"] ^ table["x40"] ^ (rng.random(2000) < flipped)
    found = infosift.discover(table, "y")
    assert found[0].columns == ("x5", "x17", "x40")
    assert found.exact


def test_an_interaction_that_no_probe_reaches_beats_a_weak_decoy():
    rng = np.random.default_rng(0)
    table = noise(rng, 4000, 30)
    table["y"] = np.bitwise_xor.reduce([table[f"x{i}"] for i in range(5)])
    table["decoy"] = table["y"] ^ (rng.random(4000) < 0.4)
    assert infosift.discover(table, "y", k=1)[0].columns == ("x0", "x1", "x2", "x3", "x4")


@pytest.mark.parametrize("ids", [np.arange(344), [f"bird {i}" for i in range(344)]])
def test_an_id_is_in_no_result(penguins_csv, ids):
    penguins = pl.read_csv(penguins_csv, null_values="NA").with_columns(id=pl.Series(ids))
    found = infosift.discover(penguins, "species")
    assert len(found) == 10
    assert not any("id" in dependency.columns for dependency in found)
    assert found[0].explained > 0.8


@pytest.mark.parametrize("rows", [2000, 20000])
def test_a_rare_class_among_skewed_columns(rows):
    rng = np.random.default_rng(0)
    table = {f"x{i}": rng.choice(3, rows, p=[0.85, 0.1, 0.05]) for i in range(8)}
    table["y"] = rng.random(rows) < np.where((table["x0"] > 0) & (table["x1"] == 0), 0.4, 0.03)
    found = infosift.discover(table, "y")
    assert found[0].columns == ("x0", "x1")
    assert list(infosift.discover(table, "y", alpha=found.alpha, prior=found.prior)) == list(found)


def test_the_ladder_reaches_a_faint_signal_in_ten_million_rows():
    rng = np.random.default_rng(0)
    cells = np.array(list(itertools.product(range(3), repeat=8)))
    sizes = rng.multinomial(10**7, np.full(len(cells), 1 / len(cells)))
    ones = rng.binomial(sizes, np.where((cells[:, 0] > 0) & (cells[:, 1] == 0), 0.505, 0.5))
    table = {f"x{i}": np.tile(column, 2) for i, column in enumerate(cells.T)}
    table |= {"y": np.repeat([1, 0], len(cells)), "n": np.concatenate([ones, sizes - ones])}
    found = infosift.discover(table, "y", counts="n")
    assert found[0].columns == ("x0", "x1")
    assert found.alpha > 512


def test_the_ladder_reaches_a_target_of_many_classes():
    rng = np.random.default_rng(0)
    table = noise(rng, 3000, 6, levels=15)
    table["y"] = (15 * table["x1"] + table["x4"]).astype(str)
    found = infosift.discover(table, "y")
    assert found[0].columns == ("x1", "x4")
    assert found.alpha < 1


def test_noise_seldom_has_evidence():
    rng = np.random.default_rng(0)
    tables = (noise(rng, 300, 6, levels=3) | {"y": rng.random(300) < 0.2} for _ in range(60))
    assert sum(infosift.discover(table, "y", k=1)[0].evidence > 3 for table in tables) <= 3


def test_a_mostly_zero_column_has_bins_for_its_other_values():
    rng = np.random.default_rng(0)
    amount = rng.lognormal(size=5000) * (rng.random(5000) < 0.04)
    late = amount > np.quantile(amount[amount > 0], 0.75)
    found = infosift.discover({"amount": amount, "y": late}, "y")
    assert found.resolutions["amount"] == (2, 5)
    assert found[0].explained > 0.9
