"""The crate's `profile_table` and `find_errors` give what the package gives."""

import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

import infosift

CITIES = ["Amsterdam", "Birmingham", "Copenhagen", "Dortmund", "Edinburgh", "Florence"]


@pytest.mark.skipif(shutil.which("cargo") is None, reason="cargo is not installed")
def test_the_rust_example_prints_the_rules_and_cells_of_the_package(tmp_path):
    zips = [f"z{row % 30}" for row in range(900)]
    cities = [CITIES[row % 30 // 5] for row in range(900)]
    cities[0], cities[35], cities[70], cities[105] = None, "Brimingham", "Florence", "N/A"
    table = pl.DataFrame({"zip": zips, "city": cities})
    table.write_csv(tmp_path / "orders.csv")
    command = "cargo run --locked --quiet --package infosift --all-features --example wrong_cells"
    printed = subprocess.run(
        [*command.split(), "--", tmp_path / "orders.csv"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )

    rules = [f"{', '.join(r.columns)} → {r.target}: {r.score:.6f}" for r in infosift.profile(table)]
    found = infosift.find_errors(table).to_polars()
    cells = [
        f"row {row}, {name}: {kind}, {probability:.6f}, '{'?' if new is None else new}'"
        for row, name, _, new, probability, _, kind, _ in found.iter_rows()
    ]
    assert rules
    assert set(found["kind"]) == {"gap", "typo", "exception", "placeholder"}
    assert printed.stdout.splitlines() == rules + cells
