import math

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

import infosift

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


def test_aggregations_match_their_definitions(penguins_csv):
    penguins = infosift.read_table(penguins_csv)
    measured = (
        penguins.lazy()
        .group_by("species")
        .agg(
            entropy=pl.col("body_mass_g").sift.entropy(nulls="drop", base=2),
            shared=pl.col("island").sift.mutual_information("year", estimator="cmih"),
        )
        .collect()
    )
    assert measured.height == 3
    for species, entropy, shared in measured.rows():
        group = penguins.filter(species=species)
        counts = group["body_mass_g"].drop_nulls().unique_counts()
        assert entropy == pytest.approx(stats.entropy(counts, base=2))
        assert shared == pytest.approx(mutual_info_score(group["island"], group["year"]), abs=1e-12)


def test_floats_are_numeric():
    x, noise = np.random.default_rng(0).normal(size=(2, 4000))
    slope = np.arange(4000) % 2
    frame = pl.DataFrame({"slope": slope, "x": x, "y": slope * x + noise})
    shared = pl.col("x").sift.mutual_information("y")
    measured = frame.group_by("slope").agg(shared).sort("slope")["x"].to_list()
    assert measured == pytest.approx([0, math.log(2) / 2], abs=0.05)
    assert frame.select(shared).item() == infosift.cmi(frame, "x", "y")
    assert frame.select(shared.over("slope"))["x"].to_list() == measured * 2000


def test_groups_of_no_row_or_one():
    frame = pl.DataFrame({"g": [1, 1, 2, 3], "a": ["u", "v", None, "u"]})
    measured = frame.group_by("g", maintain_order=True).agg(
        dropped=pl.col("a").sift.entropy(nulls="drop", base=2),
        filtered=pl.col("a").filter(pl.col("a") == "v").sift.entropy(),
        with_itself=pl.col("a").sift.mutual_information("a", estimator="cmih", base=2),
    )
    assert measured.rows() == [(1, 1, None, 1), (2, None, None, None), (3, None, None, None)]
    assert pl.DataFrame({"a": [0.5, 2.5]}).select(pl.col("a").sift.entropy()).item() is None
    with pytest.raises(ValueError, match="base"):
        pl.col("a").sift.entropy(base=1)
