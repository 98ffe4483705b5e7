"""Wide tables of few values, large enough that bit planes are chosen by their real costs."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import infosift

EXAMPLE = Path(__file__).parents[2] / "examples" / "variants.py"


def variants(rows, columns, classes=2):
    rng = np.random.default_rng(rows)
    table = rng.binomial(2, rng.uniform(0.1, 0.5, columns + 1), (rows, columns + 1))
    table[:, 0] = (table[:, -3:].sum(axis=1) + (rng.random(rows) < 0.4)) % classes
    return table.astype(np.int8)


def test_the_example_finds_its_pair(monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), "700"])
    found = runpy.run_path(str(EXAMPLE))["found"]
    assert found.exact
    assert found[0].columns == ("x100", "x500")


@pytest.mark.parametrize("score", ["smi", "plugin", "rfi", "chi2", "mdl"])
@pytest.mark.parametrize(("rows", "columns", "size"), [(4500, 300, 2), (17_000, 30, 3)])
def test_planes_list_what_weighted_counting_lists(score, rows, columns, size):
    """Weights rule planes out, and rows that weigh 2 score as if each stood twice."""
    half = variants(rows // 2, columns, classes=size)
    weighted = np.column_stack([half, np.full(len(half), 2, np.int8)])
    options = {"score": score, "max_size": size, "k": 30} | ({"alpha": 4} if score == "smi" else {})
    found = infosift.discover(np.vstack([half, half]), "x0", **options)
    expected = infosift.discover(weighted, "x0", counts=f"x{columns + 1}", **options)
    assert [(d.columns, d.score) for d in found] == [(d.columns, d.score) for d in expected]


def test_the_time_limit_stops_a_scan_of_triples():
    with pytest.warns(infosift.InfosiftWarning, match="time limit"):
        found = infosift.discover(variants(1000, 2000), "x0", alpha=1, max_size=3, time_limit=0.3)
    assert not found.exact
    assert found.proven_size < 3
