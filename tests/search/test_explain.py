import datetime as dt
import json
import math
from collections import Counter, defaultdict
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import infosift

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")

ROW = st.tuples(
    st.sampled_from(["p", "q", None]),
    st.integers(0, 2),
    st.sampled_from(["no", "yes", "maybe", None]),
    st.integers(0, 3),
)


@given(st.lists(ROW, min_size=2, max_size=30))
def test_cells_and_exceptions_match_counting_by_hand(rows):
    used = [(at, row) for at, row in enumerate(rows) if row[2] is not None and row[3] > 0]
    assume(len({row[2] for _, row in used}) > 1)
    counts = defaultdict(Counter)
    for _, (a, b, y, weight) in used:
        counts[a, b][y] += weight
    table = pl.DataFrame(rows, schema=["a", "b", "y", "w"], orient="row")
    found = infosift.explain(table, ["a", "b"], "y", counts="w", categorical="b")

    rule = {(a, b): y for a, b, y, _, _ in found.cells.rows()}
    assert found.cells.height == len(counts)
    for a, b, y, support, purity in found.cells.rows():
        assert counts[a, b][y] == max(counts[a, b].values())
        assert (support, purity) == (counts[a, b].total(), counts[a, b][y] / support)
    broken = [(at, a, b, y, rule[a, b]) for at, (a, b, y, _) in used if y != rule[a, b]]
    assert sorted(found.exceptions.rows()) == broken
    assert found.violations == sum(rows[at][3] for at, *_ in broken)


@pytest.mark.parametrize("options", [{}, {"bins": 5}, {"bins": None}])
@pytest.mark.parametrize("target", ["sex", "body_mass_g"])
def test_the_cells_are_those_that_discover_scored(penguins_csv, target, options):
    for dependency in infosift.discover(penguins_csv, target, k=3, **options):
        found = infosift.explain(penguins_csv, dependency, target, **options)
        assert (found.columns, found.edges) == (dependency.columns, dependency.edges)
        assert found.explained == pytest.approx(dependency.explained, abs=1e-12)


def test_bins_are_labelled_by_their_edges_and_hold_the_upper_one():
    days = [dt.date(2024, 1, day) for day in (1, 2, 3, 4)]
    table = {"x": [1.0, 2.5, 7.0, math.nan], "day": days, "y": list("aabb")}
    found = infosift.explain(table, ["x", "day"], "y", bins={"x": [1, 2.5], "day": days[1:2]})
    assert set(found.cells["x", "day"].rows()) == {
        ("<= 1", "<= 2024-01-02"),
        ("(1, 2.5]", "<= 2024-01-02"),
        ("> 2.5", "> 2024-01-02"),
        (None, "> 2024-01-02"),
    }
    assert json.loads(found.to_json())["edges"] == {"x": [1, 2.5], "day": ["2024-01-02"]}
    assert "(missing)" in repr(found)


@pytest.mark.parametrize("kind", [float, Decimal])
def test_edges_may_be_decimals_of_any_size_but_not_nan(kind):
    table = {"x": [kind(n) for n in range(60)], "y": [False] * 30 + [True] * 30}
    edges = [Decimal("-Infinity"), Decimal(88) / 3, Decimal("1e60")]
    found = infosift.explain(table, "x", "y", bins={"x": edges})
    assert found.cells["support", "purity"].rows() == [(30, 1.0)] * 2
    with pytest.raises(infosift.InfosiftError, match="rising edges"):
        infosift.explain(table, "x", "y", bins={"x": [Decimal("NaN")]})


def test_the_telling_cell_comes_first_though_it_is_small():
    table = {"plan": ["big"] * 950 + ["small"] * 50, "left": [0] * 940 + [1] * 30 + [0] * 30}
    assert infosift.explain(table, "plan", "left").cells.row(0) == ("small", 0, 50, 0.6)


def test_the_users_names_win_over_ours():
    names = ["support", "row", "^a$", "purity", "expected"]
    table = {name: ["u", "v", "u"] for name in names} | {"expected": ["u", "v", "w"]}
    found = infosift.explain(table, names[:3], names[3:])
    assert found.cells.columns == [*names, "support_", "purity_"]
    assert found.exceptions.columns == ["row_", *names, "expected purity", "expected expected"]
    assert found.exceptions.row(0) == (2, "u", "u", "u", "u", "w", "u", "u")
    assert "^a$" in repr(found)


def test_positions_in_a_lazy_frame_are_its_own(penguins_csv):
    table = infosift.read_table(penguins_csv)
    exceptions = infosift.explain(table.lazy(), "island", "sex").exceptions
    assert exceptions.equals(infosift.explain(table, "island", "sex").exceptions)
    assert table.height == 344
    assert table[exceptions["row"]]["island", "sex"].equals(exceptions["island", "sex"])


@pytest.mark.parametrize(
    "values",
    [
        pl.Series(range(60)).cast(pl.Datetime("ns", "Europe/Paris")),
        pl.Series(range(60)).cast(pl.Duration("ns")),
        pl.Series([2**100 + 3 * step for step in range(60)], dtype=pl.Int128),
    ],
)
def test_edges_that_python_or_numpy_cannot_hold_still_give_the_same_cells(values):
    table = {"x": values, "y": [False] * 30 + [True] * 30}
    best = infosift.discover(table, "y", bins=2)[0]
    assert infosift.explain(table, best, "y").cells["support", "purity"].rows() == [(30, 1.0)] * 2


def test_a_rule_of_a_profile_compares_numbers_as_they_are():
    zips = [row % 90 for row in range(900)]
    table = {"zip": zips, "district": [code * 7 % 30 for code in zips]}
    table["district"][17] = 1000
    (rule,) = infosift.profile(table)
    found = infosift.explain(table, rule, rule.target)
    assert (found.cells.height, found.violations) == (90, rule.violations)
    assert found.exceptions.rows() == [(17, 17, 1000, 29)]
