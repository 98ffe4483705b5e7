"""Two columns that follow the weekend are independent given the date, however that is written."""

import numpy as np
import polars as pl
import pytest

import infosift

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")


def weekends(seed, rows=400):
    rng = np.random.default_rng(seed)
    days = pl.Series(18262 + rng.integers(1460, size=rows)).cast(pl.Date)
    x, y = 2.0 * (days.dt.weekday().to_numpy() > 5) + rng.normal(size=(2, rows))
    parts = {"year": days.dt.year(), "month": days.dt.month(), "day": days.dt.day()}
    return {"x": x, "y": y, "linked": x + y, "date": days} | parts


def test_the_estimate_given_a_date():
    assert (
        abs(np.mean([infosift.cmi(weekends(seed), "x", "y", "date") for seed in range(20)])) < 0.02
    )


def test_the_test_given_a_year_a_month_and_a_day():
    def rejected(y):
        tests = (infosift.ci_test(weekends(n), "x", y, ["year", "month", "day"]) for n in range(40))
        return sum(test.pvalue < 0.05 for test in tests)

    assert rejected("y") <= 5
    assert rejected("linked") == 40
