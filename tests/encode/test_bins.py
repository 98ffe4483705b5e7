"""Equal-frequency bins against a plain sort."""

import datetime
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import infosift
from infosift._core.requests import RawColumn
from infosift._prepare.codes import encode

DRAWS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "heavy tail": lambda rng, n: np.exp(rng.normal(size=n) * 30),
    "mostly zero": lambda rng, n: rng.random(n) * (rng.random(n) < 0.1),
    "mostly largest": lambda rng, n: np.minimum(rng.random(n), 0.01),
    "rounded": lambda rng, n: rng.normal(size=n).round(1).astype(np.float32),
    "extremes": lambda rng, n: rng.choice([-np.inf, -1.7e308, -0.0, 0, 5e-324, 1.7e308, np.inf], n),
    "large integers": lambda rng, n: 2**62 + rng.integers(0, 500, n),
    "unsigned": lambda rng, n: rng.integers(0, 2**64, n, dtype=np.uint64),
    "one odd value": lambda rng, n: (np.arange(n) == n // 2) * 1.0,
}


def edges_by_sorting(values, counts):
    distinct, rows = np.unique(values, return_counts=True)
    gaps, cuts = np.cumsum(rows)[:-1], []
    for coarser, count in pairwise([1, *counts]):
        if len(distinct) <= count:
            cuts = list(range(len(gaps)))
        else:
            parts, bounds = count // coarser, [0, *gaps[cuts], len(values)]
            wanted = [a + (b - a) * i / parts for a, b in pairwise(bounds) for i in range(parts)]
            cuts = sorted({int(np.argmin(np.abs(gaps - rank))) for rank in wanted[1:]})
        yield distinct[cuts]


@settings(max_examples=300)
@given(
    st.sampled_from(sorted(DRAWS)),
    st.sampled_from([2, 3, 17, 200, 5000]),
    st.sampled_from([2, 5, 254, 255, 256, 300, "auto"]),
    st.booleans(),
    st.integers(0, 1000),
)
def test_bins_are_those_of_a_sort(draw, rows, bins, weighted, seed):
    rng = np.random.default_rng(seed)
    values = DRAWS[draw](rng, rows)
    weights = rng.integers(1, 9, rows, dtype=np.uint64) if weighted else None
    repeated = np.repeat(values, weights.astype(int)) if weighted else values
    coarse = max(round(len(repeated) ** (1 / 6)), 2)
    *_, edges = edges_by_sorting(repeated, [coarse, coarse**2] if bins == "auto" else [bins])
    codes = encode(RawColumn("x", values, kind="numeric", bins=bins), weights)
    assert codes.edges == tuple(edges.tolist())
    assert codes.array.tolist() == np.searchsorted(edges, values).tolist()
    assert (codes.levels > 1) == (len(set(values)) > 1)


@pytest.mark.parametrize(
    "values",
    [
        [row / 7 for row in range(400)],
        [datetime.date(2020, 1, 1) + datetime.timedelta(row) for row in range(400)],
        [datetime.time(row // 60, row % 60) for row in range(400)],
    ],
)
def test_edges_are_the_users_values_and_repeat_the_score(values):
    data = {"x": values, "y": [row >= 100 for row in range(400)]}
    best = infosift.discover(data, "y", alpha=1, bins=4)[0]
    assert best.edges == {"x": (values[99], values[199], values[299])}
    assert infosift.evaluate(data, "x", "y", bins=best.edges).score == best.score


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128, pl.Decimal(38, 0)])
@pytest.mark.parametrize("start", [0, 2**63, 2**100])
@pytest.mark.parametrize("edges", [[99, 199], [-5, 0, 398, 500], [0]])
def test_wide_integers_are_cut_as_narrow_ones_are(dtype, start, edges):
    def cells(start, dtype):
        x = pl.Series([None, *(start + row for row in range(400))], dtype=dtype)
        data, own = {"x": x, "y": np.arange(401) > 100}, [start + edge for edge in edges]
        found = infosift.explain(data, "x", "y", bins={"x": own})
        equal = infosift.evaluate(data, "x", "y", bins=4)
        cuts = [edge - start for edge in (*found.edges["x"], *equal.edges["x"])]
        return found.cells["support"].to_list(), cuts, equal.score

    assert cells(start, dtype) == cells(0, pl.Int64)
