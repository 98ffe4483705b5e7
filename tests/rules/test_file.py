import json
import os
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

import infosift
from infosift import RuleSet
from infosift._rules import file

FIXTURE = Path(__file__).with_name("version_1.json")
# What the fixture was fitted on: a rule from each column to the last.
TABLE = pl.DataFrame(
    {
        "text": ["1", 'é"\n'],
        "integer": [1, -(2**62) - 1],
        "wide": pl.Series([1, 2**64 - 1], dtype=pl.UInt64),
        "float": [1.0, float("-inf")],
        "boolean": [True, False],
        "decimal": [Decimal("1.10"), Decimal("-0.01")],
        "binary": [b"1", b"\xff"],
        "date": [date(2024, 2, 29), date(1, 1, 1)],
        "time": [time(0), time(23, 59, 59, 1)],
        "datetime": [datetime(2024, 1, 1), datetime(1900, 1, 1, 0, 0, 10, 500)],
        "nanoseconds": pl.Series([1, -(10**18)], dtype=pl.Datetime("ns")),
        "zoned": pl.Series(
            [datetime(2024, month, 1, tzinfo=UTC) for month in (1, 7)]
        ).dt.convert_time_zone("Europe/Oslo"),
        "duration": [timedelta(days=1), timedelta(microseconds=-1)],
        "y": ["first", "second"],
    }
)


def test_version_1_loads_and_its_keys_keep_their_types():
    rules = RuleSet.load(FIXTURE)
    assert rules == RuleSet.fit(TABLE, [(name, "y") for name in TABLE.columns[:-1]])
    assert rules.to_json() == FIXTURE.read_text(encoding="utf-8")
    errors = rules.check(TABLE)
    assert (len(errors), errors.unseen.height) == (0, 0)
    swapped = TABLE.with_columns(pl.col("y").reverse())
    assert rules.check(swapped).apply(swapped).equals(TABLE)


def test_a_failed_save_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path, rules = tmp_path / "rules.json", RuleSet.load(FIXTURE)
    path.write_text(old := document())
    path.chmod(0o640)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        with pytest.raises(infosift.InputError, match="No space left"):
            rules.save(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], old)
    rules.save(path)
    assert (RuleSet.load(path), path.stat().st_mode & 0o777) == (rules, 0o640)
    with pytest.raises(infosift.InputError, match="not a plain file"):
        rules.save(tmp_path)


def document(version=1, **changes):
    rule = {"columns": ["a"], "target": "b", "types": ["integer", "text"], "values": [[1, "x"]]}
    return json.dumps({"format": "infosift-rules", "version": version, "rules": [rule | changes]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (document(version=3), "version 3 of the format.*upgrade infosift"),
        (document(version=True), '"version" must be'),
        (document()[:-5], "damaged, or is not JSON"),
        pytest.param("[" * 100_000, "damaged, or is not JSON", id="nested"),
        ("{}", "not a file of rules"),
        (document(columns="a"), 'rule 1 is damaged: "columns"'),
        (document(target="a"), "named twice"),
        (document(types=["int", "text"]), "one of text, integer"),
        (document(values=[[1]]), "each of 2 values"),
        (document(values=[["1", "x"]]), "column 'a', '1' is not of type integer"),
        (document(values=[[True, "x"]]), "True is not of type integer"),
        (document(values=[[1, None]]), "None is not of type text"),
        (document(values=[[1, "\ud800"]]), "is not of type text"),
        (document(types=["float", "text"], values=[[float("nan"), "x"]]), "not of type float"),
        (document(types=["date", "text"], values=[["2023-02-29", "x"]]), "not of type date"),
        (document(types=["datetime[ns]", "text"], values=[["9999-01-01T00:00", "x"]]), "not of"),
        (document(types=["decimal", "text"], values=[["1" * 39, "x"]]), "at most 38 digits"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_error(tmp_path, content, message):
    (tmp_path / "rules.json").write_text(content)
    with pytest.raises(infosift.InputError, match=rf"rules\.json: .*{message}"):
        RuleSet.load(tmp_path / "rules.json")


def test_a_rule_with_no_values_sees_every_key_as_new(tmp_path):
    (tmp_path / "rules.json").write_text(document(values=[]))
    assert RuleSet.load(tmp_path / "rules.json").check({"a": [1], "b": ["x"]}).unseen.height == 1


def test_an_oversized_or_absent_file_is_refused(tmp_path, monkeypatch):
    path, rules = tmp_path / "rules.json", RuleSet.load(FIXTURE)
    with pytest.raises(infosift.InputError, match="No such file"):
        RuleSet.load(path)
    with path.open("wb") as sparse:
        sparse.truncate(file.MAX_BYTES + 1)
    with pytest.raises(infosift.InputError, match="at most 128 MB"):
        RuleSet.load(path)
    monkeypatch.setattr(file, "MAX_BYTES", 100)
    with pytest.raises(infosift.InputError, match="fit fewer"):
        rules.save(path)
