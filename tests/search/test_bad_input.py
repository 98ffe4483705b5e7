import math

import polars as pl
import pytest

import infosift

TABLE = {"colour": ["r", "g"] * 15, "size": [1, 2, 3] * 10, "y": [0, 1] * 15}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Color"}, "no column 'Color'. Did you mean 'colour'"),
        ({"target": pl.Series(TABLE["y"])}, "a column's name, not its values"),
        ({"target": pl.Series(TABLE["colour"])}, "a column's name, not its values"),
        ({"exclude": "colour, size"}, "one by one"),
        ({"target": []}, "at least one column"),
        ({"columns": ["sise"]}, "Did you mean 'size'"),
        ({"columns": ["y"]}, "'y' is the target"),
        ({"exclude": ["colour", "size"]}, "no candidate"),
        ({"given": "size", "exclude": "size"}, "both given and excluded"),
        ({"given": ["size", "colour"], "max_size": 1}, "max_size must be at least 2"),
        ({"k": 0}, "k must be"),
        ({"k": 10**30}, "k must be at most"),
        ({"k": 2.5}, "k must be"),
        ({"alpha": -1}, "alpha must be"),
        ({"alpha": math.nan}, "alpha must be"),
        ({"alpha": 1e300}, "alpha must be"),
        ({"alpha": 10**400}, "alpha must be"),
        ({"alpha": "big"}, "alpha must be"),
        ({"prior": "flat"}, "prior must be"),
        ({"score": "mi"}, "score must be"),
        ({"score": "chi2", "level": 1}, "level must be"),
        ({"method": "beam", "width": 0}, "width must be"),
        ({"tolerance": -0.1}, "tolerance must be"),
        ({"tolerance": math.nan}, "tolerance must be"),
        ({"max_size": 0}, "max_size must be"),
        ({"time_limit": -1}, "time_limit must be"),
        ({"threads": 0}, "threads must be"),
        ({"base": 1}, "base must be"),
        ({"bins": 1}, "bins must be"),
        ({"bins": {"size": [2, 1]}}, "'size' must be a count, or rising edges"),
        ({"bins": {"colour": 3}}, "'colour' holds String"),
        ({"counts": "colour"}, "'colour' must hold finite numbers"),
        ({"nulls": "keep"}, "nulls must be"),
        ({"client": "cluster"}, "client must be"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(infosift.InfosiftError, match=message) as caught:
        infosift.discover(TABLE, **{"target": "y", **options})
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pl.DataFrame(TABLE).clear(), "no rows"),
        (pl.DataFrame(TABLE).head(1), "'y' is constant"),
        ({**TABLE, "y": [1] * 30}, "'y' is constant"),
        ({**TABLE, "y": [None] * 30}, "no rows are left.*'y'"),
        ({**TABLE, "tags": [[1, 2]] * 30}, "'tags'"),
        ({**TABLE, "short": [1, 2]}, "'short'"),
        ({"x": [None] * 30, "y": TABLE["y"]}, "every candidate column is constant"),
    ],
)
def test_a_bad_table_is_explained(data, message):
    with pytest.raises(ValueError, match=message) as caught:
        infosift.discover(data, "y")
    assert isinstance(caught.value, infosift.InfosiftError)
