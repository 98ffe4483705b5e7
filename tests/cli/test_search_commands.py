import csv
import gzip
import inspect
import json
import os
import signal
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import infosift
from infosift._cli import build_parser, main

COMMAND = [sys.executable, "-m", "infosift"]


@pytest.fixture
def run(capsys, penguins_csv):
    def run(line, *more, file=penguins_csv):
        command, *flags = line.split()
        try:
            status = main([command, str(file), *flags, *map(str, more)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("name", ["discover", "explain"])
def test_every_keyword_has_a_flag(name):
    (commands,) = build_parser()._subparsers._group_actions
    flags = {action.dest for action in commands.choices[name]._actions}
    keywords = {*inspect.signature(getattr(infosift, name)).parameters}
    keywords |= {*inspect.signature(infosift.read_table).parameters}
    assert keywords - flags <= {"data", "path", "client"}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("-k 3 --alpha 1 --base 2 --bins 3", {"k": 3, "alpha": 1, "base": 2, "bins": 3}),
        ("--given sex --exclude year island", {"given": "sex", "exclude": ["year", "island"]}),
        ("--minimal --bins none --time-limit none", {"minimal": True, "bins": None}),
        ("--tolerance 0.3 --alpha 1 -k 2", {"tolerance": 0.3, "alpha": 1, "k": 2}),
        ("--bins year=2 body_mass_g=4e3,", {"bins": {"year": 2, "body_mass_g": [4000.0]}}),
    ],
)
def test_flags_mean_what_keywords_do(run, penguins_csv, flags, options):
    found = infosift.discover(penguins_csv, "species", **options)
    assert run(f"discover --target species {flags}") == (0, f"{found!r}\n", "")


def test_csv_and_json_hold_the_same_results(run):
    rows = list(csv.DictReader(run("discover --target sex --format csv")[1].splitlines()))
    listed = json.loads(run("discover --target sex --format json")[1])["dependencies"]
    assert [(r["columns"], float(r["score"])) for r in rows] == [
        (", ".join(d["columns"]), d["score"]) for d in listed
    ]


def test_explain_gives_cells_or_exceptions(run):
    line = "explain --columns island --target species --format csv"
    assert "Torgersen,Adelie,52,1.0" in run(line)[1].splitlines()
    exceptions = run(f"{line} --exceptions")[1].splitlines()
    assert exceptions[:2] == ["row,island,species,expected", "20,Biscoe,Adelie,Gentoo"]
    assert len(exceptions) == 1 + 44 + 56


@pytest.mark.parametrize("line", ["discover --columns island", "explain --columns island"])
def test_the_report_needs_no_other_file(run, tmp_path, line):
    assert run(f"{line} --target species --report", tmp_path / "out.html")[0] == 0
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "Torgersen" in page
    assert not any(word in page for word in ("<script", "src=", "href=", "url(", "@import"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("discover --target specie", "Did you mean 'species'"),
        ("discover", "--target"),
        ("discover --target sex -k 0", "k must be"),
        ("discover --target sex --alpha much", "a number or auto"),
        ("discover --target sex --bins few", "--bins takes"),
        ("discover --target sex --report absent/out.html", "no folder"),
        ("explain --target sex --columns sex", "is the target"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, line, cause):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_file_swallowed_by_a_list_of_names_is_explained(penguins_csv, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["discover", "--target", "sex", str(penguins_csv)])
    assert "FILE, before any flag" in capsys.readouterr().err


def test_standard_input_with_guesses_on_standard_error(run, penguins_csv):
    european = penguins_csv.read_text().replace(",", ";").replace(".", ",")
    done = subprocess.run(
        [*COMMAND, "discover", "-", "--target", "species"],
        input=gzip.compress(european.encode()),
        capture_output=True,
        check=True,
    )
    assert done.stdout.decode() == run("discover --target species")[1]
    assert done.stderr.startswith(b"infosift: warning: standard input: guessed separator=';'")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet(penguins_csv):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "discover", penguins_csv, "--target", "species"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_is_quiet(tmp_path):
    path = tmp_path / "wide.parquet"
    pl.DataFrame(np.random.default_rng(0).integers(0, 2, (2000, 200))).write_parquet(path)
    with subprocess.Popen(
        [*COMMAND, "discover", path, "--target", "column_0", "--alpha", "0.1", "--progress"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.read(1) == b"\r"  # The progress line has begun.
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (130, b"")
    assert b"Traceback" not in err


def test_the_report_explains_the_best_set_as_it_was_found(run, tmp_path):
    rng = np.random.default_rng(0)
    walks = pl.DataFrame({name: rng.normal(size=600).cumsum() for name in "xy"})
    walks.write_csv(file := tmp_path / "walks.csv")
    line = "discover --target y --no-series --format json --report"
    best = json.loads(run(line, tmp_path / "out.html", file=file)[1])["dependencies"][0]
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert f"leaving each row out: {best['explained']:.1%}" in page
