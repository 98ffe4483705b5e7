"""The docstrings' examples run, and every public function and class has one."""

import doctest
import inspect
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parent.parent
reference = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts/manual/public_names.py")))
NEED_EXAMPLES = reference.exports() | reference.expression_methods()
DOCUMENTED = NEED_EXAMPLES | reference.namespaces() | reference.held_classes(NEED_EXAMPLES.values())
DOCUMENTED |= {
    f"{name}.{member}": value
    for name, cls in NEED_EXAMPLES.items()
    if inspect.isclass(cls)
    for member, value in reference.members(cls).items()
}


def examples_of(name):
    text = inspect.getdoc(DOCUMENTED[name]) or ""
    return doctest.DocTestParser().get_doctest(text, {}, name, filename=None, lineno=0)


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
