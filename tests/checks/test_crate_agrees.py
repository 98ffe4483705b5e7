"""The crate's `draft_checks` gives what the package gives."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from checks.orders import orders
from infosift import RuleSet


@pytest.mark.skipif(shutil.which("cargo") is None, reason="cargo is not installed")
def test_the_rust_example_prints_the_checks_of_the_package(tmp_path):
    table = orders(500)["order", "price", "count", "net", "freight", "total", "weight"]
    table.write_csv(path := tmp_path / "good.csv")
    command = "cargo run --locked --quiet -p infosift --all-features --example drafted_checks --"
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([*command.split(), path], cwd=root, text=True)
    _, *checks = json.loads(RuleSet.fit(table).to_json())["checks"]
    assert [line.split()[:3] for line in printed.splitlines()] == [
        [",".join(one["columns"]), f"{one.get('share', 0):.2f}", one["check"].title()]
        for one in checks
    ]
