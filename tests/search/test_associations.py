import json
import math
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy.special import gammaln

import infosift
from infosift._cli import main

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


def pairs(found):
    return {(column, target): rest for column, target, *rest in found.to_polars().iter_rows()}


def sure(found):
    return {frozenset(pair) for pair, (_, evidence) in pairs(found).items() if evidence >= 3}


def by_definition(x, y):
    """The share explained and the log Bayes factor, each at its best concentration."""
    x, y = zip(*[(str(a), b) for a, b in zip(x, y, strict=True) if b is not None], strict=True)
    (_, x), (_, y) = np.unique(x, return_inverse=True), np.unique(y, return_inverse=True)
    counts = np.zeros((x.max() + 1, y.max() + 1))
    np.add.at(counts, (x, y), 1)
    sizes, shares = counts.sum(axis=1), counts.sum(axis=0) / len(y)
    entropy, explained, odds = -np.log(shares[y]).sum(), [0], []
    for prior in 2.0 ** np.arange(-3, 13):
        predicted = (counts[x, y] - 1 + prior * shares[y]) / (sizes[x] - 1 + prior)
        explained.append(1 + np.log(predicted).sum() / entropy)
        groups = gammaln(counts + prior * shares) - gammaln(prior * shares)
        odds.append(entropy + groups.sum() + (gammaln(prior) - gammaln(sizes + prior)).sum())
    return max(explained), max(odds)


def labels(rng, rows=300):
    codes = {"a": rng.integers(6, size=rows), "noise": rng.integers(3, size=rows)}
    codes["b"] = np.where(rng.random(rows) < 0.8, codes["a"] // 2, codes["noise"])
    table = {name: [f"v{code}" for code in own] for name, own in codes.items()}
    return table | {"b": [None if rng.random() < 0.2 else value for value in table["b"]]}


@pytest.mark.parametrize("seed", range(3))
def test_each_pair_has_the_measures_of_its_definition(seed):
    table = labels(np.random.default_rng(seed))
    found = pairs(infosift.associations(table))
    assert len(found) == 6
    for (column, target), measures in found.items():
        explained, odds = by_definition(table[column], table[target])
        assert measures == pytest.approx([explained, odds - math.log(6)], abs=1e-6)


def test_counts_stand_for_rows_and_weights_have_no_scale():
    table = pl.DataFrame(labels(np.random.default_rng(0)))
    counted = table.group_by(table.columns, maintain_order=True).len("n")
    expected = pairs(infosift.associations(table))
    for pair, measures in pairs(infosift.associations(counted, counts="n")).items():
        assert measures == pytest.approx(expected[pair])
    for pair, measures in pairs(
        infosift.associations(table.with_columns(w=1000.0), weights="w")
    ).items():
        assert measures == pytest.approx(expected[pair], abs=1e-6)


def test_a_curve_shows_in_one_direction_and_a_copy_in_both():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 3000)
    table = {"x": x, "noise": rng.random(3000), "square": x**2, "copy": np.exp(x)}
    found = infosift.associations(table)
    explained = {pair: share for pair, (share, _) in pairs(found).items()}
    assert explained["x", "copy"] > 0.99 and explained["copy", "x"] > 0.99
    assert explained["x", "square"] > explained["square", "x"] + 0.1
    assert not any("noise" in pair for pair in sure(found))
    assert found.columns[-1] == "noise"
    assert pairs(infosift.associations(table, threads=1)) == pairs(found)


def test_related_columns_stand_side_by_side():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(3, 1000))
    table = {f"{at % 3}{at}": factors[at % 3] + rng.normal(size=1000) for at in range(12)}
    order = [name[0] for name in infosift.associations(table).columns]
    assert sum(a != b for a, b in pairwise(order)) == 2


@pytest.mark.parametrize("rows", ["independent", "walks", "copies", "units"])
def test_unrelated_columns_seldom_stand_out(rows):
    def has_finding(seed):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(400, 8))
        if rows == "walks":
            return sure(infosift.associations(values.cumsum(axis=0)))
        if rows == "independent":
            return sure(infosift.associations(values))
        units = rng.integers(50, size=400)
        if rows == "copies":
            return sure(infosift.associations(values[units]))
        table = pl.DataFrame(values[units] + 0.1 * values).with_columns(unit=units)
        return sure(infosift.associations(table, groups="unit"))

    assert sum(bool(has_finding(seed)) for seed in range(40)) <= 2


def test_constants_and_identifiers_are_left_out_and_named():
    table = labels(np.random.default_rng(0)) | {"id": range(300), "same": [1] * 300}
    found = infosift.associations(table)
    assert found.left_out == {"id": "identifier", "same": "constant"}
    assert "'id'" in str(found) and "'same'" in str(found)
    assert "id" in infosift.associations(table, columns=["id", "a"]).columns
    with pytest.raises(infosift.InputError, match="two columns that vary"):
        infosift.associations(table, columns=["a", "same"])
    with pytest.raises(infosift.InputError, match="at most 2000 columns"):
        infosift.associations(np.eye(3, 2001))


def test_a_time_limit_keeps_the_targets_so_far():
    found = infosift.associations(labels(np.random.default_rng(0)), time_limit=1e-9)
    assert [doubt.kind for doubt in found.doubts] == ["time_limit"]
    assert found.to_polars()["target"].to_list() == ["a", "a"]


def test_the_shell_prints_the_pairs_and_draws_them(tmp_path, capsys):
    table = pl.DataFrame(labels(np.random.default_rng(0))).rename({"a": "</svg><b>a"})
    table.write_csv(file := tmp_path / "table.csv")
    report = tmp_path / "map.html"
    assert main(["associations", str(file), "--report", str(report), "--format", "json"]) == 0
    found = infosift.associations(table)
    assert json.loads(capsys.readouterr().out)["pairs"] == found.to_polars().to_dicts()
    drawn = found.to_polars().filter(pl.col("evidence") >= 3).height
    assert report.read_text().count("<g>") == drawn > 0 and "<b>" not in report.read_text()
    assert len(found.plot().to_dict()["datasets"].popitem()[1]) == drawn
