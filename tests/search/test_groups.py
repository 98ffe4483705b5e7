"""Rows that come in units, and rows that repeat."""

import math
from collections import Counter

import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter
from scipy.special import gammaln

import infosift
from infosift import InfosiftWarning, InputError
from infosift._cli import main

pytestmark = pytest.mark.filterwarnings("error")


def noise(seed, rows=200, columns=8):
    values = np.random.default_rng(seed).integers(0, 3, (rows, columns + 1))
    return pl.DataFrame(values, [*(f"x{at}" for at in range(columns)), "y"])


def repeated(frame, times):
    return pl.concat([frame.with_row_index("unit")] * times)


def by_definition(rows):
    """The log Bayes factor and the explained share of (unit, cell, label) rows."""
    sizes = Counter(unit for unit, *_ in rows)

    def weight(keep):
        return sum(1 / sizes[row[0]] for row in rows if keep(*row))

    shares = {y: weight(lambda *row, y=y: row[2] == y) / len(sizes) for *_, y in rows}
    entropy = -len(sizes) * sum(share * math.log(share) for share in shares.values())
    odds, gains = [], []
    for prior in 2.0 ** np.arange(-3, 13):
        odds.append(entropy)
        for x in {row[1] for row in rows}:
            counts = {y: weight(lambda *row, key=(x, y): row[1:] == key) for y in shares}
            odds[-1] += math.lgamma(prior) - math.lgamma(prior + sum(counts.values()))
            for y, share in shares.items():
                odds[-1] += math.lgamma(counts[y] + prior * share) - math.lgamma(prior * share)
        gains.append(entropy)
        for unit, x, y in rows:
            others = [row for row in rows if row[0] != unit and row[1] == x]
            agreeing = sum(1 / sizes[row[0]] for row in others if row[2] == y)
            size = sum(1 / sizes[row[0]] for row in others)
            gains[-1] += math.log((agreeing + prior * shares[y]) / (size + prior)) / sizes[unit]
    return max(odds), max(gains) / entropy


def by_design_effect(rows):
    """The log Bayes factor of the rows themselves, each worth less by twice the design effect."""
    units, cells, labels = (
        np.unique([str(row[at]) for row in rows], return_inverse=True)[1] for at in range(3)
    )
    x, y = (np.eye(codes.max() + 1)[codes] for codes in (cells, labels))
    scores = [(one - one.mean(0)) / np.sqrt(one.mean(0)) for one in (x, y)]
    products = np.einsum("rc,rk->rck", *scores)
    of_units = sum((products[units == unit].sum(0) ** 2).sum() for unit in set(units))
    inflation = 2 * max(of_units / (products**2).sum(), 1)
    runs = np.eye(len(rows))[(np.arange(len(rows)) / inflation).astype(int)]
    of_runs = x.T @ runs / inflation
    counts = x.T @ y / inflation * np.minimum(of_runs.sum(1) / (of_runs**2).sum(1), 1)[:, None]

    def odds(prior):
        of_counts = gammaln(counts + prior * y.mean(0)) - gammaln(prior * y.mean(0))
        of_sizes = gammaln(counts.sum(1) + prior) - gammaln(prior)
        return of_counts.sum() - of_sizes.sum() - (counts @ np.log(y.mean(0))).sum()

    return max(map(odds, 2.0 ** np.arange(-3, 13)))


@pytest.mark.parametrize("seed", range(3))
def test_evidence_by_unit_is_as_defined(seed):
    rng = np.random.default_rng(seed)
    unit, a, b = rng.integers(0, [[25], [3], [2]], (3, 70))
    y = (a + b + (rng.random(70) < 0.1)) % 3
    found = infosift.evaluate({"u": unit, "a": a, "b": b, "y": y}, ["a", "b"], "y", groups="u")
    rows = list(zip(unit, zip(a, b, strict=True), y, strict=True))
    by_units, explained = by_definition(rows)
    expected = max(by_units, by_design_effect(rows)), explained
    assert (found.evidence, found.explained) == pytest.approx(expected)


@pytest.mark.parametrize(("units", "memory"), [(20, 0.9), (10, 1)])
def test_series_within_units_are_no_evidence(units, memory):
    def evidence(seed):
        steps = np.random.default_rng(seed).normal(size=(6, units, 100))
        series = lfilter([1], [1, -memory], steps).reshape(6, -1)
        table = dict(zip("abcdey", series, strict=True)) | {"u": np.arange(100 * units) // 100}
        return infosift.discover(table, "y", groups="u", max_size=2)[0].evidence

    assert sum(evidence(seed) > 3 for seed in range(20)) <= 1


def test_copies_of_a_row_count_once():
    frame = noise(0).with_columns(y=pl.col("y") // 2 + pl.col("x1") // 2)
    once = infosift.evaluate(frame, ["x1", "x2"], "y")
    weighted = frame.with_row_index("unit").with_columns(n=pl.col("unit") % 4 + 1)
    for data, options in [(repeated(frame, 5), {}), (weighted, {"counts": "n"})]:
        found = infosift.evaluate(data, ["x1", "x2"], "y", groups="unit", **options)
        assert (found.evidence, found.explained) == pytest.approx((once.evidence, once.explained))


@pytest.mark.parametrize("seed", range(5))
def test_repeated_noise_is_chance(seed):
    copies = repeated(noise(seed), 5)
    assert infosift.discover(copies, "y", exclude="unit", series=False)[0].evidence > 50
    with pytest.warns(InfosiftWarning, match="8.% of the rows repeat.*series=False"):
        assert infosift.discover(copies, "y", exclude="unit")[0].evidence < 3
    found = infosift.discover(copies, "y", groups="unit")
    assert max(dependency.evidence for dependency in found) < 3
    assert "unit" not in found.kinds


def test_rows_repeat_by_their_values_and_not_by_their_bins():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(400, 3)), ["a", "b", "y"])
    infosift.discover(frame, "y")
    with pytest.warns(InfosiftWarning, match="50% of the rows repeat"):
        infosift.discover(pl.concat([frame, frame]), "y")


@pytest.mark.parametrize(("rows", "columns"), [(5000, 2), (500, 5), (3000, 6), (300, 9)])
def test_repeats_that_chance_explains_are_silent(rows, columns):
    assert infosift.discover(noise(1, rows, columns), "y").rows == rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": "y"}, "both the target and the groups"),
        ({"groups": "x0", "given": "x0"}, "'x0' is the groups"),
        ({"groups": [1, 2]}, "groups must be the name of a column"),
        ({"groups": "one"}, "'one' names one unit"),
    ],
)
def test_unusable_groups_are_refused(options, message):
    frame = noise(0).with_columns(one=1)
    with pytest.raises(InputError, match=message):
        infosift.discover(frame, "y", **options)


def test_the_shell_takes_groups(tmp_path, capsys):
    repeated(noise(0), 5).write_csv(tmp_path / "copies.csv")
    assert (
        main(["discover", str(tmp_path / "copies.csv"), "--target", "y", "--groups", "unit"]) == 0
    )
    assert capsys.readouterr().out.startswith("Nothing stands out from chance")
