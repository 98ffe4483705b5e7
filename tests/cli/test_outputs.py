"""The guard on the files that are written."""

import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from infosift import InputError, RuleSet
from infosift._base.destination import Destination
from infosift._cli import main
from infosift._present.page import PAGE
from infosift._rules import file as rules_file

TABLE = pl.DataFrame({"k": [1, 2, 3, 4] * 30, "v": ["a", "a", "b", "c"] * 30})
WRITERS = [
    "discover --target v --report",
    "explain --target v --columns k --report",
    "graph --report",
    "graph --dot",
    "errors --report",
    "errors --rule k v --save-rules",
    "check --rules rules.json --report",
]
each_writer = pytest.mark.parametrize("line", WRITERS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("t.csv")
    Path("parts/year=1").mkdir(parents=True)
    TABLE.write_parquet("parts/year=1/0.parquet")
    RuleSet.fit(TABLE, [("k", "v")]).save("rules.json")
    Path("link").symlink_to("t.csv")
    Path("twin").hardlink_to("t.csv")
    Path("shortcut").symlink_to("parts/year=1")
    Path("notes.html").write_text("graph,digraph\n1,2\n")
    Path("other.json").write_text('{"format": "other", "note": "infosift-rules"}')


def run(line, source="t.csv"):
    command, *flags = line.split()
    return main([command, source, *flags])


def shell(line, **streams):
    return subprocess.run([sys.executable, "-m", "infosift", *line.split()], **streams)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@each_writer
@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        ("t.csv", "./t.csv", "is an input"),
        ("t.csv", "link", "is an input"),
        ("link", "twin", "is an input"),
        ("parts", "parts/year=1/0.parquet", "is an input"),
        ("parts/*/*.parquet", "shortcut/0.parquet", "is an input"),
        ("parts", "parts/new", "a part of the input"),
        ("parts", "shortcut/new", "a part of the input"),
        ("parts/**", "parts/year=1/new", "a part of the input"),
        ("parts/*/*.parquet", "parts/year=1/1.parquet", "a part of the input"),
        ("t.csv", "notes.html", "the file is not"),
        ("t.csv", "other.json", "the file is not"),
        ("t.csv", "parts", "not a plain file"),
        ("unread.csv", "absent/new", "no folder"),
    ],
)
def test_a_harmful_output_is_refused_before_the_work(line, source, output, cause, capsys):
    before = files()
    assert run(f"{line} {output}", source) == 2
    assert cause in capsys.readouterr().err
    assert files() == before


@each_writer
def test_a_file_replaces_an_empty_one_and_its_own_kind_through_a_link(line):
    Path("out").touch(0o640)
    Path("latest").symlink_to("out")
    for _ in range(2):
        assert run(f"{line} latest") == 0
    assert Path("latest").is_symlink()
    assert Path("out").stat().st_size > 0
    assert Path("out").stat().st_mode & 0o777 == 0o640
    assert run(f"{line} {os.devnull}") == 0


@pytest.mark.parametrize(
    ("source", "output"), [("parts", "parts/_r.html"), ("parts/**/*.parquet", "parts/r.html")]
)
def test_a_file_may_go_where_it_is_no_part(source, output):
    assert [run(f"errors --report {output}", source) for _ in range(2)] == [0, 0]


def test_the_rules_and_other_outputs_are_guarded(capsys):
    before = files()
    assert run("errors --rules rules.json --save-rules rules.json") == 2
    assert run("graph --report new --dot ./new") == 2
    assert "two outputs" in capsys.readouterr().err
    assert files() == before
    assert run(f"graph --report {os.devnull} --dot {os.devnull}") == 0


def test_redirected_streams_are_guarded_and_can_be_written_to():
    with Path("t.csv").open() as table:
        refused = shell("errors - --report twin", stdin=table, capture_output=True)
    assert b"is an input" in refused.stderr
    with Path("log").open("w") as log:
        assert shell("graph t.csv --dot log", stdout=log).returncode == 2
        print("earlier", file=log, flush=True)
        assert shell("graph t.csv --dot /dev/stdout", stdout=log).returncode == 0
    assert Path("log").read_text().startswith("earlier\ndigraph {")
    assert "1 edge" in Path("log").read_text()


def test_no_rules_never_replace_rules(capsys):
    Path("few.csv").write_text("k,v\n1,a\n2,b\n")
    before = files()
    assert run("errors --save-rules rules.json", "few.csv") == 0
    assert "stays as it was" in capsys.readouterr().err
    with pytest.raises(InputError, match="the set is empty"):
        RuleSet(()).save("rules.json")
    assert files() == before
    for _ in range(2):
        RuleSet(()).save("none.json")
    assert len(RuleSet.load("none.json")) == 0


def test_rules_that_would_not_load_are_not_saved(monkeypatch):
    rules, before = RuleSet.load("rules.json"), files()
    monkeypatch.setattr(rules_file, "to_json_values", lambda column: ("date", column.to_list()))
    with pytest.raises(InputError, match="would not load again"):
        rules.save("rules.json")
    assert files() == before


def test_rules_replace_damaged_or_reordered_rules_but_no_table():
    rules = RuleSet.load("rules.json")
    for content in rules.to_json()[:-9], '{"rules": [], "version": 1, "format": "infosift-rules"}':
        Path("old.json").write_text(content)
        rules.save("old.json")
        assert RuleSet.load("old.json") == rules
    with pytest.raises(InputError, match="not a file of rules"):
        rules.save("t.csv")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept():
    page = Path("page")
    page.touch()
    os.chown(page, 1234, 5678)
    Destination(page, PAGE).write("new")
    assert (page.stat().st_uid, page.stat().st_gid, page.read_text()) == (1234, 5678, "new")


def test_a_panic_is_no_violation(monkeypatch, capsys):
    def panic(*_, **__):
        raise pl.exceptions.PanicException("out of range")

    monkeypatch.setattr(RuleSet, "check", panic)
    assert run("check --rules rules.json") == 70
    assert "out of range" in capsys.readouterr().err
