"""Time limits, and the doubts of `find_errors` and `check`."""

import json
import pickle

import numpy as np
import polars as pl
import pytest

import infosift
from infosift._cli import main

CITIES = ["Amsterdam", "Birmingham", "Copenhagen", "Dortmund", "Edinburgh", "Florence"]


@pytest.fixture
def orders():
    cities = [CITIES[row % 30 // 5] for row in range(900)]
    cities[35], cities[70] = "Brimingham", "COPENHAGEN"
    return pl.DataFrame({"zip": np.arange(900) % 30, "city": cities})


def doubted(call, *arguments, **options):
    with pytest.warns(infosift.InfosiftWarning) as raised:
        result = call(*arguments, **options)
    assert [str(one.message) for one in raised] == [doubt.message for doubt in result.doubts]
    return result, [doubt.kind for doubt in result.doubts]


def test_a_search_that_is_cut_short_says_so_in_every_form(orders):
    assert infosift.find_errors(orders, time_limit=None).doubts == ()
    errors, kinds = doubted(infosift.find_errors, orders, time_limit=0)
    assert kinds == ["time_limit"]
    message = errors.doubts[0].message
    for form in (str(errors), errors._repr_html_(), errors.to_html()):
        assert message in form
    assert json.loads(errors.to_json())["doubts"][0]["message"] == message
    assert pickle.loads(pickle.dumps(errors)).doubts == errors.doubts


def test_after_a_stop_confirmed_rules_are_checked_but_repair_only_if_accepted(orders):
    rules = [("zip", "city")]
    repaired = infosift.find_errors(orders, rules=rules).apply(orders)
    assert not repaired.equals(orders)
    errors, kinds = doubted(infosift.find_errors, orders, rules=rules, time_limit=0)
    assert kinds == ["time_limit", "repairs_withheld"]
    assert sorted(errors.to_polars()["row"]) == [35, 70]
    assert errors.apply(orders).equals(orders)
    assert errors.apply(orders, accept="exception").equals(repaired)


def test_the_shell_takes_a_time_limit_and_prints_the_doubt(orders, tmp_path, capsys):
    orders.write_csv(tmp_path / "orders.csv")
    main(["errors", str(tmp_path / "orders.csv"), "--time-limit", "0"])
    assert "time_limit: the call stopped" in capsys.readouterr().out


def test_few_rows_are_a_doubt_unless_a_rule_is_given(orders):
    assert doubted(infosift.find_errors, orders[:5])[1] == ["few_rows"]
    assert infosift.find_errors(orders[:5], rules=[("zip", "city")]).doubts == ()


def test_a_check_of_nothing_is_a_doubt(orders):
    rules = infosift.RuleSet.fit(orders, [("zip", "city")])
    errors, kinds = doubted(rules.check, {"zip": [None], "city": ["Graz"]})
    assert (kinds, errors.doubts[0].columns) == (["empty_key"], ("zip",))
    none = infosift.find_errors(orders, columns="zip").rules
    assert doubted(none.check, orders)[1] == ["no_rules"]
    assert doubted(none.check, orders[:0])[0].rows == 0
