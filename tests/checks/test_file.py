"""Version 2 of the file of rules, as people edit it."""

import json
from pathlib import Path

import polars as pl
import pytest

import infosift
from checks.orders import BROKEN, GOOD
from infosift import InputError, RuleSet

TYPES = {"a": "number", "b": "number", "c": "number", "s": "text", "d": "date"}


def loaded(tmp_path, *checks, **changes):
    document = {"format": "infosift-rules", "version": 2, "columns": TYPES, "checks": checks}
    (tmp_path / "rules.json").write_text(json.dumps(document | changes))
    return RuleSet.load(tmp_path / "rules.json")


def test_version_2_opens_whole():
    rules = RuleSet.load(path := Path(__file__).with_name("version_2.json"))
    assert rules.to_json() == path.read_text(encoding="utf-8")
    assert rules.check(GOOD).passed
    assert not any(rules.check(batch).passed for batch, *_ in BROKEN.values())


def test_checks_may_be_written_by_hand(tmp_path):
    rules = loaded(
        tmp_path,
        {"check": "sum", "columns": ["c", "a", "b"]},
        {"check": "unique", "columns": ["a", "s"]},
        {"check": "range", "columns": ["d"], "max": "2024-02-29"},
    )
    days = ["2024-02-29", "2024-02-29", "2024-03-01", None, None]
    numbers = {"a": [0.1, 0.1, 1, 2, 2], "b": [0.2, 0.2, 1, 2, 2], "c": [0.3, 0.31, 2, 4, 4]}
    cells = rules.check(numbers | {"s": list("xyxxx"), "d": days}).to_polars()
    assert cells["row", "kind"].rows() == [(1, "sum"), (2, "range"), (3, "unique"), (4, "unique")]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"check": "rnage", "columns": ["a"]}, '"check" must be "rows", .* not \'rnage\''),
        ("gaps", '"check" must be'),
        ({"check": "gaps"}, 'it needs "columns"'),
        ({"check": "gaps", "columns": "a"}, "a list of 1 name"),
        ({"check": "gaps", "columns": ["x"]}, "'x' is not among"),
        ({"check": "gaps", "columns": ["a"], "share": 5}, '"share" must be from 0 to 1'),
        ({"check": "range", "columns": ["a"], "mx": 3}, "no field 'mx'"),
        ({"check": "range", "columns": ["a"]}, 'needs "min" or "max"'),
        ({"check": "range", "columns": ["a"], "min": 3, "max": 2}, "may not be above"),
        ({"check": "range", "columns": ["a"], "min": "3"}, "must be a number"),
        ({"check": "range", "columns": ["a"], "min": float("nan")}, "must be a number"),
        ({"check": "range", "columns": ["d"], "min": "2023-02-29"}, "must be like"),
        ({"check": "range", "columns": ["s"], "min": 1}, "'s' has type text"),
        ({"check": "categories", "columns": ["s"], "values": ["x", 1]}, "a list of texts"),
        ({"check": "product", "columns": ["a", "b"]}, "a list of 3 names"),
        ({"check": "sum", "columns": ["a", "b"], "rounding": [1]}, "a list of 2 numbers"),
        ({"check": "rows", "min": 0.5}, "a whole number"),
    ],
)
def test_a_mistake_in_a_check_is_named(tmp_path, check, message):
    with pytest.raises(
        infosift.InputError, match=rf"rules\.json: check 2.* is damaged: .*{message}"
    ):
        loaded(tmp_path, {"check": "rows", "min": 1}, check)


def test_a_mistake_around_the_checks_is_named(tmp_path):
    rule = {"columns": ["x"], "target": "s", "types": ["text", "text"], "values": []}
    for changes, message in [
        ({"columns": {"a": "float"}}, "column 'a' has type 'float'"),
        ({"columns": ["a"]}, "must be an object"),
        ({"check": []}, "no field 'check'"),
        ({"rules": [rule]}, "rule 1 is damaged: 'x' has no type"),
        ({"rules": [rule | {"share": 0.1}]}, "rule 1 is damaged: there is no field 'share'"),
    ]:
        with pytest.raises(infosift.InputError, match=message):
            loaded(tmp_path, **changes)
    (path := tmp_path / "twice.json").write_text(loaded(tmp_path).to_json().replace('"b"', '"a"'))
    with pytest.raises(infosift.InputError, match="'a' stands twice"):
        RuleSet.load(path)
    with pytest.warns(infosift.InfosiftWarning, match="ignored in version 1"):
        old = loaded(tmp_path, version=1, rules=[])
    assert [doubt.kind for doubt in old.doubts] == ["checks_ignored"]


def test_a_table_with_untidy_text_passes_its_own_rules_as_a_file(tmp_path):
    labels, path = [" a", "a", "b ", "e\u0301", "c\xa0d"] * 60, tmp_path / "t.csv"
    table = pl.DataFrame({"label": labels, "code": [1, 2, 3, 4, 5] * 60})
    table.write_csv(path)
    for named in (None, [("code", "label")]):
        assert RuleSet.fit(table, named).check(path).passed


def test_a_comma_left_by_a_deleted_line_is_named(tmp_path):
    path = tmp_path / "rules.json"
    path.write_text('{"checks": [\n  {"check": "rows", "min": 1},\n]}')
    with pytest.raises(InputError, match="no comma may precede"):
        RuleSet.load(path)
