"""The default `cmi` where the truth is known, and `cmi_interval`."""

import json
import math

import numpy as np
import polars as pl
import pytest
from scipy.special import digamma, ndtr, ndtri

from infosift import InfosiftWarning, InputError, cmi, cmi_interval
from infosift._cli import main

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
N = 500


def gaussian(rho):
    return -math.log(1 - rho**2) / 2


def pair(rng, rho, n=N):
    a, b = rng.normal(size=(2, n))
    return np.array([a, rho * a + math.sqrt(1 - rho**2) * b])


def question(x, y, *z):
    given = {f"z{number}": column for number, column in enumerate(z)}
    return {"x": x, "y": y} | given, "x", "y", list(given)


def shifted(rng, rho, columns, effect, noise=1):
    z = rng.normal(size=(columns, N))
    return *(effect(z) + noise * pair(rng, rho)), *z


def by_store(rng, rho):
    store = rng.integers(50, size=N)
    return *(rng.normal(size=50)[store] + pair(rng, rho)), store


def with_spread(rng, rho):
    z = rng.normal(size=N)
    return *(np.exp(z) * pair(rng, rho)), z


def skewed_noise(rng, rho):
    z = rng.uniform(-2, 2, (2, N))
    return *(z.sum(axis=0) - np.log(ndtr(pair(rng, rho)))), *z


def noisy_copy(rng):
    x = rng.integers(20, size=N)
    return x.astype(str), np.where(rng.random(N) < 0.5, x, rng.integers(20, size=N)).astype(str)


def near_copy(rng, width):
    x = rng.integers(20, size=N)
    return x, (x + rng.integers(width, size=N)) % 20


def gated(rng, rho):
    return pair(rng, rho) * (rng.random(N) < 0.5)


def each(make, tables):
    return [question(*make(np.random.default_rng(seed))) for seed in range(tables)]


NUMBERS = {
    "alone": pair,
    "three causes": lambda rng, rho: shifted(rng, rho, 3, sum),
    "little noise": lambda rng, rho: shifted(rng, rho, 1, sum, 0.1),
    "a curve": lambda rng, rho: shifted(rng, rho, 2, lambda z: z[0] ** 2 + z[1]),
    "a chessboard": lambda rng, rho: shifted(rng, rho, 2, lambda z: np.sign(z[0] * z[1])),
    "skewed noise": skewed_noise,
    "a store's number": by_store,
    "a shared spread": with_spread,
}


@pytest.mark.parametrize("rho", [0, 0.8])
@pytest.mark.parametrize("case", NUMBERS)
def test_numbers_have_little_bias(case, rho):
    found = [cmi(*q) for q in each(lambda rng: NUMBERS[case](rng, rho), 40)]
    assert np.mean(found) == pytest.approx(gaussian(rho), abs=0.03 if rho else 0.015)


@pytest.mark.parametrize(
    ("make", "truth"),
    [
        (lambda rng: near_copy(rng, 20), 0),
        (lambda rng: near_copy(rng, 8), math.log(20 / 8)),
        (lambda rng: gated(rng, 0.8), math.log(2) + gaussian(0.8) / 2),
    ],
)
def test_sparse_cells_and_point_masses_have_little_bias(make, truth):
    found = [cmi(*q) for q in each(make, 60)]
    assert np.mean(found) == pytest.approx(truth, abs=0.03 if truth else 0.015)


def test_two_bits_with_common_numeric_causes_share_nothing():
    def bits(rng):
        x, y, *z = shifted(rng, 0, 3, sum)
        return x > 0, y > 0, *z

    assert np.mean([cmi(*q) for q in each(bits, 30)]) == pytest.approx(0, abs=0.01)


def test_a_link_that_z_reverses_is_seen():
    rng = np.random.default_rng(0)
    (x, y), z = pair(rng, 0.8, 3000), rng.normal(size=3000)
    for known in (z, z > 0, np.digitize(z, np.linspace(-2, 2, 21)).astype(str)):
        assert cmi(*question(x, y * np.sign(z), known)) == pytest.approx(gaussian(0.8), abs=0.06)


def test_a_number_and_a_label_give_the_neighbour_counts_of_the_definition():
    rng = np.random.default_rng(0)
    label = rng.integers(3, size=401)
    values = label + rng.normal(size=401)
    scores = ndtri((values.argsort().argsort() + 1) / 402)
    distances, same = abs(scores[:, None] - scores), label[:, None] == label
    radii = np.sort(np.where(same, distances, np.inf))[:, 4]
    within = (distances < radii[:, None]).sum(axis=1)
    expected = np.mean(digamma(4) + digamma(401) - digamma(same.sum(axis=1)) - digamma(within))
    # The middle row is equally far from two others, which chance puts in order.
    assert cmi(*question(values, label)) == pytest.approx(expected, abs=1e-3)


def test_an_option_of_the_published_estimators_means_cmih():
    asked = question(*shifted(np.random.default_rng(0), 0.5, 1, sum))
    for options in ({"neighbors": 5}, {"transform": "rank"}):
        assert cmi(*asked, **options) == cmi(*asked, estimator="cmih", **options)
    assert cmi(*asked) != cmi(*asked, estimator="cmih")


def patients(rng):
    unit = np.arange(N) // 5
    return *(pair(rng, 0.6)[:, unit] + 0.2 * pair(rng, 0.6)), unit


def slow(rng):
    values = pair(rng, 0)
    for row in range(1, N):
        values[:, row] += 0.9 * values[:, row - 1]
    return values


@pytest.mark.parametrize(
    ("make", "truth"),
    [
        (lambda rng: pair(rng, 0, 200), 0),
        (lambda rng: pair(rng, 0.8, 200), gaussian(0.8)),
        (lambda rng: rng.integers(2, size=(2, N)), 0),
        (lambda rng: ((x := rng.random(N) < 0.5), x ^ (rng.random(N) < 0.2)), 0.19274),
        (noisy_copy, 0.525 * math.log(10.5) + 0.475 * math.log(0.5)),
    ],
)
def test_an_interval_covers_about_as_often_as_it_says(make, truth):
    found = [cmi_interval(*q, confidence=0.8) for q in each(make, 100)]
    assert 0.68 <= np.mean([f.low <= truth <= f.high for f in found]) <= 0.94


def test_rows_that_hang_together_do_not_pass_for_information():
    series = each(slow, 20)
    found = [cmi_interval(*q) for q in series]
    assert all("serial_rows" in [doubt.kind for doubt in f.doubts] for f in found)
    assert abs(np.mean([f.estimate for f in found])) < 0.03 < np.mean([cmi(*q) for q in series])
    assert sum(f.low <= 0 <= f.high for f in found) >= 17

    tables = [table for table, *_ in each(patients, 20)]
    found = [cmi_interval(table, "x", "y", groups="z0") for table in tables]
    assert np.mean([f.estimate for f in found]) == pytest.approx(gaussian(0.6), abs=0.05)
    assert sum(f.low <= gaussian(0.6) <= f.high for f in found) >= 17


@pytest.mark.parametrize("options", [{}, {"groups": "unit"}])
def test_order_threads_and_sides_change_nothing(options):
    rng = np.random.default_rng(0)
    x, y, unit = patients(rng)
    z = rng.normal(size=N)
    table = pl.DataFrame({"x": (x + z).round(1), "y": y + z, "z": z, "unit": unit})

    def ends(seed, x, y, threads):
        shuffled = table.sample(fraction=1, shuffle=True, seed=seed)
        found = cmi_interval(shuffled, x, y, "z", threads=threads, **options)
        return found.low, found.estimate, found.high

    assert ends(0, "x", "y", 1) == ends(1, "y", "x", 3)
    assert options or ends(2, "x", "y", 2)[1] == cmi(table, "x", "y", "z")


def test_the_options_of_an_interval():
    asked = question(*pair(np.random.default_rng(0), 0.6))
    usual, wide = cmi_interval(*asked), cmi_interval(*asked, confidence=0.99)
    assert wide.low < usual.low < usual.estimate == wide.estimate < usual.high < wide.high
    bits = cmi_interval(*asked, base=2)
    assert bits.high == pytest.approx(usual.high / math.log(2)) and " bits" in str(bits)
    with pytest.warns(InfosiftWarning, match="time limit"):
        hasty = cmi_interval(*asked, time_limit=0)
    assert [doubt.kind for doubt in hasty.doubts] == ["time_limit"]
    assert hasty.low < hasty.estimate == usual.estimate < hasty.high
    with pytest.raises(InputError, match="confidence must"):
        cmi_interval(*asked, confidence=95)
    with pytest.raises(InputError, match="too few rows"):
        cmi_interval(*question(*pair(np.random.default_rng(0), 0, 9)))


@pytest.mark.parametrize("rows", [10, 11, 30, 200])
def test_awkward_columns_give_an_ordered_finite_interval(rows):
    rng = np.random.default_rng(rows)
    number = rng.normal(size=rows)
    columns = {
        "number": number,
        "twin": 2 * number,
        "constant": np.ones(rows),
        "huge": rng.normal(size=rows) * 1e307,
        "spike": (np.arange(rows) == 3) * 0.5,
        "gaps": np.where(rng.random(rows) < 0.5, np.nan, number),
        "id": np.arange(rows).astype(str),
        "label": rng.integers(3, size=rows),
    }
    kinds = {"nulls": "category", "series": False}
    for _ in range(25):
        x, y, *z = map(str, rng.choice(list(columns), rng.integers(2, 6), replace=False))
        found = cmi_interval(columns, x, y, z, **kinds)
        assert -10 < found.low <= found.estimate <= found.high < 20, (x, y, z)


def test_the_shell_gives_the_same_interval(penguins_csv, capsys):
    flags = ["-x", "body_mass_g", "-y", "sex", "-z", "species", "--confidence", "0.9"]
    assert main(["interval", str(penguins_csv), *flags, "--format", "json"]) == 0
    expected = cmi_interval(penguins_csv, "body_mass_g", "sex", "species", confidence=0.9)
    assert json.loads(capsys.readouterr().out) == json.loads(expected.to_json())
