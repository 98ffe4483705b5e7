"""The docstrings' examples run, and docs/reference.md says what the docstrings say."""

import doctest
import inspect
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

ROOT = Path(__file__).parent.parent
reference = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "reference.py")))
NEED_EXAMPLES = reference.exports() | reference.expression_methods()
NAMESPACES = {"DataFrame.sift": type(pl.DataFrame().sift), "Expr.sift": type(pl.col("any").sift)}
DOCUMENTED = NEED_EXAMPLES | NAMESPACES | reference.held_classes(NEED_EXAMPLES.values())
DOCUMENTED |= {
    f"{name}.{member}": value
    for name, cls in NEED_EXAMPLES.items()
    if inspect.isclass(cls)
    for member, value in reference.members(cls).items()
}


def examples_of(name):
    text = inspect.getdoc(DOCUMENTED[name]) or ""
    return doctest.DocTestParser().get_doctest(text, {}, name, filename=None, lineno=0)


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), (
        "run python scripts/reference.py"
    )


def test_every_public_function_and_class_has_an_example():
    assert [name for name in NEED_EXAMPLES if not examples_of(name).examples] == []


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("name", [name for name in DOCUMENTED if examples_of(name).examples])
def test_an_example_prints_what_it_shows(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    assert not runner.run(examples_of(name), out=report.append).failed, "".join(report)
