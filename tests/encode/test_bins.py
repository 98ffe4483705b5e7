"""Equal-frequency bins against a plain sort."""

import datetime
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import infosift
from infosift._encode.bins import equal_frequency
from infosift._encode.column import as_column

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
    st.sampled_from([[2], [5], [300], [3, 9], [2, 4, 16], [15, 225]]),
    st.booleans(),
    st.integers(0, 1000),
)
def test_bins_are_those_of_a_sort(draw, rows, counts, weighted, seed):
    rng = np.random.default_rng(seed)
    values = DRAWS[draw](rng, rows)
    weights = rng.integers(1, 9, rows, dtype=np.uint64) if weighted else None
    repeated = np.repeat(values, weights.astype(int)) if weighted else values
    expected = {len(edges): edges for edges in edges_by_sorting(repeated, counts)}
    codings = equal_frequency(as_column(pl.Series("x", values)), counts, weights)
    for coding, edges in zip(codings, expected.values(), strict=True):
        assert coding.edges.tolist() == edges.tolist()
        assert coding.codes.array.tolist() == np.searchsorted(edges, values).tolist()
        assert (coding.codes.levels > 1) == (len(set(values)) > 1)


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
