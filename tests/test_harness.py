"""The benchmarks' harness: its truths are true, and the manual shows the results on file."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import infosift
import publish
from harness import Install, Results, Timing, planting, race, real_table, real_tables, results
from harness.installs import BENCHES

TABLE = pl.DataFrame({"z": ["a", "b", None] * 400, "x": np.arange(1200) % 3 * 1e4 + range(1200)})


def test_the_pages_show_the_published_results():
    pages = [page.read_text(encoding="utf-8") for page in publish.PAGES]
    assert [results.filled(page) for page in pages] == pages, "run python benches/publish.py"
    shown = {space["name"] for page in pages for space in results.SPACE.finditer(page)}
    assert {path.stem for path in results.PUBLISHED.glob("*.json")} <= shown


def test_a_result_becomes_a_table_with_its_origin(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "OUT", tmp_path)
    monkeypatch.setattr(sys, "argv", [str(BENCHES / "some.py"), "--baseline", str(tmp_path)])
    made = Results("some")
    made.add({"Table": "a|b", "Rows": np.int64(1200), "Seconds": np.float32(0.5)})
    made.add({"Table": "c", "Seconds": 1234.5678})
    saved = json.loads(made.path.read_text(encoding="utf-8"))
    assert results.filled("<!-- results: some -->\nold\n<!-- end -->", tmp_path).split("\n")[
        2:-2
    ] == [
        "| Table | Rows | Seconds |",
        "|---|--:|--:|",
        r"| a\|b | 1,200 | 0.500 |",
        "| c | – | 1,235 |",
        "",
        f"From `python benches/some.py --baseline PATH` at {saved['commit']}, "
        f"on {saved['processor']}.",
    ]


def test_the_tables_that_are_held_back_are_refused():
    with pytest.raises(ValueError, match="held back"):
        next(real_tables(2))
    with pytest.raises(ValueError, match="held back"):
        real_table("no/such table 0")


def test_a_shuffle_stays_within_its_strata():
    null = planting.shuffled(TABLE, "x", np.random.default_rng(0), within=["z"])
    assert (null["x"] != TABLE["x"]).mean() > 0.9
    assert null.sort("z", "x").equals(TABLE.sort("z", "x"))


@pytest.mark.parametrize("driver", TABLE.columns)
def test_a_planted_column_has_the_share_that_was_asked_for(driver):
    planted = TABLE.with_columns(planting.planted(TABLE, [driver], 0.5, np.random.default_rng(0)))
    fitted = pl.col("planted").mean().over("z") if driver == "z" else pl.col("x").rank()
    assert planted.select(pl.corr("planted", fitted)).item() ** 2 == pytest.approx(0.5, abs=0.05)


def test_a_race_takes_turns_and_keeps_the_quickest_run():
    seconds = iter([3, 5, 1, 6, 2, 4])
    runs = race(dict.fromkeys("ab", lambda: Timing(None, next(seconds), 0, 0)))
    assert {name: run.cpu for name, run in runs.items()} == {"a": 1, "b": 4}


def test_a_baseline_runs_the_package_in_its_own_folder(tmp_path):
    shutil.copytree(Path(infosift.__file__).parent, tmp_path / "infosift")
    other = Install(tmp_path)
    assert other(eval, "__import__('infosift').__file__").startswith(str(tmp_path))
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        other(divmod, 1, 0)
    assert other(os.getpid) != os.getpid()
    other.close()


def test_the_manuals_benchmark_runs(tmp_path):
    page = (BENCHES.parent / "docs/benchmarks/README.md").read_text(encoding="utf-8")
    shutil.copytree(BENCHES / "harness", tmp_path / "harness")
    (tmp_path / "example.py").write_text(re.search(r"(?s)```py\n(.*?)```", page)[1])
    subprocess.run([sys.executable, tmp_path / "example.py"], check=True, capture_output=True)
    assert len(json.loads((tmp_path / "out/shuffled-targets.json").read_text())["rows"]) == 5
