"""The crate's entry point gives what the package gives."""

import shutil
import subprocess
from pathlib import Path

import pytest

import infosift

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(shutil.which("cargo") is None, reason="cargo is not installed")
def test_the_rust_example_prints_the_sets_and_scores_of_the_package():
    command = "cargo run --locked --quiet --package infosift --all-features --example penguins"
    printed = subprocess.run(command.split(), cwd=ROOT, capture_output=True, text=True, check=True)
    expected = str(infosift.discover(ROOT / "examples/penguins.csv", "species"))
    rust, python = (
        [line.split() for line in text.splitlines() if line.lstrip()[:1].isdigit()]
        for text in (printed.stdout, expected)
    )
    assert len(rust) == 10
    assert rust == python


@pytest.mark.skipif(shutil.which("cargo") is None, reason="cargo is not installed")
@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
def test_the_rust_example_prints_the_blanket_of_the_package():
    command = (
        "cargo run --locked --quiet --package infosift --all-features --example penguin_blanket"
    )
    printed = subprocess.run(command.split(), cwd=ROOT, capture_output=True, text=True, check=True)
    rust = {name: float(pvalue) for name, pvalue in map(str.split, printed.stdout.splitlines())}
    measured = ["bill_length_mm", "bill_depth_mm", "body_mass_g"]
    penguins = ROOT / "examples/penguins.csv"
    found = infosift.markov_blanket(penguins, "sex", columns=measured, method="analytic")
    assert rust and rust == pytest.approx(
        {n: t.pvalue for n, t in found.tests.items()}, abs=0, rel=1e-6
    )


@pytest.mark.skipif(shutil.which("cargo") is None, reason="cargo is not installed")
@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
def test_the_rust_example_prints_the_graph_of_the_package():
    command = "cargo run --locked --quiet -p infosift --all-features --example penguins -- graph"
    printed = subprocess.run(command.split(), cwd=ROOT, capture_output=True, text=True, check=True)
    edges = infosift.learn_graph(ROOT / "examples/penguins.csv").edges
    assert edges
    assert printed.stdout.splitlines() == [
        f"{edge.source} {'->' if edge.directed else '--'} {edge.target}" for edge in edges
    ]


@pytest.mark.skipif(shutil.which("cargo") is None, reason="cargo is not installed")
def test_the_rust_example_explains_a_set_as_the_package_does():
    command = "cargo run --locked --quiet -p infosift --all-features --example penguins -- explain"
    printed = subprocess.run(command.split(), cwd=ROOT, capture_output=True, text=True, check=True)
    columns = ["island", "flipper_length_mm"]
    found = infosift.explain(ROOT / "examples/penguins.csv", columns, "species")
    expected = [found.explained, found.violations, found.cells.height]
    assert list(map(float, printed.stdout.split())) == pytest.approx(expected, rel=1e-9)
