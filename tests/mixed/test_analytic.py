import json
import pickle
import warnings
from functools import partial

import numpy as np
import pytest
from scipy import stats

from infosift import InfosiftWarning, InputError, ci_test
from infosift._cli import main


def analytic(x, y, *z, **options):
    known = {f"z{number}": column for number, column in enumerate(z)}
    return ci_test({"x": x, "y": y} | known, "x", "y", known, **{"method": "analytic"} | options)


def rejections(case, draws, level=0.05, **options):
    options = {"threads": 1, "method": "analytic"} | options
    with warnings.catch_warnings(action="ignore", category=InfosiftWarning):
        tables = (case(np.random.default_rng(seed)) for seed in range(draws))
        return sum(analytic(*table, **options).pvalue <= level for table in tables)


def shared(signal, columns=1, noise=0.5):
    def case(rng):
        z = rng.normal(size=(columns, 300))
        return *rng.normal(signal(z), noise, (2, 300)), *z

    return case


def thin_strata(rng):
    z = rng.integers(80, size=300)
    return *rng.binomial(3, rng.random(80)[z], (2, 300)), z.astype(str)


def rare_events(rng):
    z = rng.normal(size=300)
    return *(rng.logistic(z, size=(2, 300)) > 3), z


def unequal_spread(rng):
    z = rng.normal(size=300)
    return *(np.exp(z) * rng.standard_t(3, (2, 300))), z


def stores(rng):
    store, price = rng.integers(150, size=300), rng.normal(size=300)
    return *rng.normal(rng.normal(size=150)[store] + price, 1, (2, 300)), store, price


def weekends(rng):
    day = np.sort(rng.integers(400, size=300))
    return *rng.normal(2 * (day % 7 > 4), 1, (2, 300)), day


def ratio(rng):
    revenue, share = rng.lognormal(size=300), rng.uniform(0.5, 0.9, 300)
    return *rng.normal(share, 0.1, (2, 300)), revenue, revenue * share


def timestamps(rng):
    second = rng.integers(300 * 86_400, size=300)
    return *rng.normal(2 * (second // 86_400 % 7 > 4), 1, (2, 300)), second


def rotas(rng):
    """Rows that are next to each other in one column of z disagree."""
    ticket, price = rng.permutation(300), rng.normal(size=300)
    return *rng.normal(2 * (ticket % 3 == 0), 0.7, (2, 300)), ticket, price


def accounts(rng):
    """Most rows have no account, and few of the accounts come twice."""
    account = np.r_[np.zeros(170), np.arange(1, 101), rng.integers(1, 101, 30)].astype(int)
    return *rng.normal(rng.normal(0, 1.6, 101)[account], 0.7, (2, 300)), account


def greatest_price(rng):
    prices = rng.normal(size=300) + rng.normal(0, 0.03, (3, 300))
    return *rng.normal(prices.argmax(axis=0), 0.5, (2, 300)), *prices


ROUGH = [timestamps, rotas]
UNLEARNED = [
    accounts,
    greatest_price,
    shared(lambda z: np.digitize(z, [-0.4, 0.4]).sum(axis=0) // 2, 4),
    shared(lambda z: 3 * (3 * z[0] % 1), 2, noise=0.3),
]
PLAIN = [
    shared(lambda z: np.sin(10 * z[0])),
    shared(lambda z: np.sin(1.5 * z.sum(axis=0)), 4),
    shared(lambda z: z.prod(axis=0), 3),
    shared(lambda z: np.sign(z[0] - 0.3), noise=0.1),
    shared(lambda z: z[0], noise=0.001),
    thin_strata,
    rare_events,
    unequal_spread,
]
MISSED = [
    shared(lambda z: np.sign(z[0] * z[1]), 2),
    shared(lambda z: np.sin(6 * z[0] ** 2)),
    shared(lambda z: 2 * ((z[0] > 0) & (z[1] > 0.3) | (z[2] < -1)), 3),
    stores,
    weekends,
    ratio,
]


@pytest.mark.parametrize("cases", [PLAIN, MISSED, ROUGH, UNLEARNED])
def test_the_level_holds(cases):
    """A true level of 0.10 passes under once in 1,000. Each case alone shows only a gross fault."""
    draws = 960 // len(cases)
    counts = [rejections(case, draws) for case in cases]
    most = stats.binom.ppf(0.001, 960, 0.1) - 1
    assert sum(counts) <= most and max(counts) <= 0.115 * draws, counts


@pytest.mark.parametrize("unit", [1, 1000, 10**9])
def test_sparse_timestamps_are_followed_through_the_week_and_the_day(unit):
    def case(link, rng):
        second = 1_700_000_000 + rng.integers(900 * 86_400, size=500)
        local = second + 5 * 3600
        a, b = rng.normal(size=(2, 500))
        busy = 2.0 * (local // 86_400 % 7 < 5) + (local % 86_400 // 21_600 == 2)
        return busy + a, busy + b + link * a, second * unit

    assert rejections(partial(case, 0), 40) <= 4
    assert rejections(partial(case, 0.35), 10) >= 9


def test_permutations_have_the_same_protection():
    options = {"method": "permutation", "permutations": 19}
    assert sum(rejections(case, 20, **options) for case in MISSED) <= 12


@pytest.mark.parametrize("case", MISSED)
@pytest.mark.parametrize("link", [lambda noise: noise, np.abs])
def test_strong_links_outlast_what_the_regression_misses(case, link):
    def strongly_linked(rng):
        x, y, *z = case(rng)
        noise = rng.normal(0, 2 * x.std(), 300)
        return x + noise, y + 2 * link(noise), *z

    assert rejections(strongly_linked, 5, level=0.001) == 5


def test_the_default_is_analytic_unless_rows_are_few_or_permutations_are_named():
    x, y, z = np.random.default_rng(0).normal(size=(3, 200))
    data = {"x": x, "y": y, "z": z}
    assert ci_test(data, "x", "y") == analytic(x, y)
    for named in ({"permutations": 999}, {"scheme": "locat"}, {"refine": True}):
        assert ci_test(data, "x", "y", **named).method == "permutation"
    few = {name: values[:40] for name, values in data.items()}
    assert ci_test(few, "x", "y") == ci_test(few, "x", "y", method="permutation")
    assert ci_test(few, "x", "y", "z").method == "analytic"
    assert ci_test(few | {"y": x[:40] + y[:40] / 4}, "x", "y").pvalue < 1 / 1000
    with pytest.warns(InfosiftWarning, match="neighbors has no effect"):
        ci_test(data, "x", "y", refine=True, neighbors=5, permutations=39)


def linked(link):
    def case(rng):
        z, x, noise = rng.normal(size=(3, 500))
        return z + x, z + link(x, z, noise), z

    return case


@pytest.mark.parametrize(
    "link",
    [
        lambda x, z, noise: noise + 0.35 * x,
        lambda x, z, noise: noise + 0.45 * x**2,
        lambda x, z, noise: noise + 0.7 * np.cos(2 * (x + z)),
        lambda x, z, noise: noise + 0.5 * x * z,
        lambda x, z, noise: noise * x,
    ],
)
def test_each_form_of_link_is_found(link):
    assert rejections(linked(link), 10, level=0.001) >= 9


def test_small_pvalues_are_near_those_of_the_classical_tests():
    x, noise = np.random.default_rng(0).normal(size=(2, 4000))
    y = noise + 0.13 * x
    signs = stats.contingency.crosstab(x > 0, y > 0).count
    for found, classical in [
        (analytic(x, y), stats.pearsonr(x, y)),
        (analytic(x > 0, y > 0), stats.chi2_contingency(signs, correction=False)),
    ]:
        assert classical.pvalue < 1e-5
        assert np.log(found.pvalue) == pytest.approx(np.log(classical.pvalue), rel=0.1)
        assert 2 * stats.norm.sf(found.statistic) == pytest.approx(found.pvalue)
    assert analytic(x > 0, x > 0.01).statistic > analytic(x > 0, x > 0.2).statistic > 40


def test_a_link_that_needs_several_columns_is_found():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 400))
    data = {"a": a, "b": b, "sign": c > 0, "y": np.sign(a * b) * np.sign(c) + noise}
    assert ci_test(data, ["a", "b", "sign"], "y", method="analytic").pvalue < 1e-10
    assert ci_test(data, ["a", "b"], "y", method="analytic").pvalue > 0.01


def test_order_scale_and_threads_change_nothing():
    x, y, a, b = shared(lambda z: z[0] * z[1], 2)(np.random.default_rng(0))
    x[::7], level = np.nan, np.arange(300) % 3
    found = analytic(x, y, a, b, level)
    assert analytic(y, x, level, b, a, threads=1).pvalue == found.pvalue
    assert analytic(x * 1e200, y + 50, a / 1e9, b, level).pvalue == pytest.approx(
        found.pvalue, 1e-3
    )
    backwards = (column[::-1] for column in (x, y, a, b, level))
    assert analytic(*backwards).pvalue == pytest.approx(found.pvalue, 1e-3)


def test_doubts_are_warnings():
    x, y, z = np.random.default_rng(0).normal(size=(3, 2000))
    for nothing in (np.zeros(2000), 3 * z + 1):
        with pytest.warns(InfosiftWarning) as caught:
            assert analytic(nothing, y, z).pvalue == 1
        assert "nothing to test" in str(caught[-1].message)
    with pytest.warns(InfosiftWarning, match="permutations has no effect"):
        analytic(x, y, permutations=99)
    chirp = np.sin(20 * z**2)
    with pytest.warns(InfosiftWarning, match="z still predicts both"):
        assert analytic(chirp + x / 2, chirp + y / 2, z).pvalue > 0.05
    with warnings.catch_warnings(action="error"):
        assert analytic(z + x, z + x + y, z).pvalue < 1e-50
    with pytest.raises(InputError, match="method must be"):
        ci_test({"x": x, "y": y}, "x", "y", method="fisher")


def test_the_result_and_the_command_name_the_method(penguins_csv, capsys):
    found = ci_test(penguins_csv, "sex", "body_mass_g", "species", method="analytic", series=True)
    assert "analytic, 333 rows in time order" in str(found)
    assert pickle.loads(pickle.dumps(found)) == found
    flags = ["-x", "sex", "-y", "body_mass_g", "-z", "species", "--method", "analytic", "--series"]
    assert main(["test", str(penguins_csv), *flags, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(found.to_json())
    bars, line = (layer["data"]["values"] for layer in found.plot().to_dict()["layer"])
    assert sum(bar["permutations"] for bar in bars) == 1000
    assert line == [{"statistic": found.statistic}]
