"""Tables on either side of 32,767 rows, where counters change from 16 to 32 bits."""

import itertools

import numpy as np
import pytest

import infosift

AROUND_16_BITS = [32_766, 32_767, 32_768, 32_769]


def entropy(*columns):
    keys = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
    shares = np.unique(keys, return_counts=True)[1] / len(keys)
    return -(shares * np.log(shares)).sum()


@pytest.mark.filterwarnings("ignore:.*split the rows alike")
@pytest.mark.parametrize("rows", AROUND_16_BITS)
@pytest.mark.parametrize("rare", [1, 40, 9000])
def test_a_search_counts_a_cell_that_holds_nearly_every_row(rows, rare):
    rng = np.random.default_rng(rare)
    columns = np.zeros((6, rows), np.int64)
    for column, levels in zip(columns, [2, 2, 3, 5, 17, 2], strict=True):
        column[rng.choice(min(2 * rare, rows), rare, replace=False)] = rng.integers(1, levels, rare)
    *x, y = columns
    found = infosift.discover(columns.T, "x5", k=31, score="plugin")
    expected = {
        tuple(f"x{at}" for at in some): entropy(y) + entropy(*own) - entropy(y, *own)
        for size in range(1, 6)
        for some in itertools.combinations(range(5), size)
        if (own := [x[at] for at in some])
    }
    assert {d.columns: d.score for d in found} == pytest.approx(expected, abs=1e-9)


def test_ranks_give_one_estimate_in_either_width():
    x, noise = np.random.default_rng(0).normal(size=(2, 32_768))
    tables = ({"x": x[:rows], "y": (x + noise)[:rows]} for rows in (32_767, 32_768))
    narrow, wide = (infosift.cmi(t, "x", "y", transform="rank", neighbors=10) for t in tables)
    assert narrow == pytest.approx(wide, abs=1e-3)
    assert narrow > 0.3
