"""What every result promises."""

import dataclasses
import json
import pickle

import polars as pl
import pytest

import infosift
from infosift._results.result import Result

MARKUP = "<b>a</b>"
ROWS = range(120)
TABLE = {
    MARKUP: [row % 4 for row in ROWS],
    "noise": [row * row % 7 for row in ROWS],
    "y": [row % 2 ^ (row == 7) for row in ROWS],
}
CALLS = {
    "Associations": lambda: infosift.associations(TABLE),
    "Blanket": lambda: infosift.markov_blanket(TABLE, "y", level=0.05),
    "CITestResult": lambda: infosift.ci_test(TABLE, MARKUP, "y", permutations=39),
    "CMIInterval": lambda: infosift.cmi_interval(TABLE, MARKUP, "y"),
    "Dependency": lambda: infosift.evaluate(TABLE, MARKUP, "y"),
    "Discovery": lambda: infosift.discover(TABLE, "y"),
    "Errors": lambda: infosift.find_errors(TABLE),
    "Explanation": lambda: infosift.explain(TABLE, MARKUP, "y"),
    "Graph": lambda: infosift.learn_graph(TABLE),
    "GraphCheck": lambda: infosift.check_graph(TABLE, []),
    "Profile": lambda: infosift.profile(TABLE),
    "Selection": lambda: infosift.select(TABLE, "y", resamples=2),
    "RuleSet": lambda: infosift.RuleSet.fit(TABLE, [(MARKUP, "y")]),
}


def test_every_result_is_checked_here():
    exports = {name: getattr(infosift, name) for name in infosift.__all__}
    classes = {name: cls for name, cls in exports.items() if isinstance(cls, type)}
    assert {name for name, cls in classes.items() if issubclass(cls, Result)} == set(CALLS)


@pytest.mark.parametrize("name", CALLS)
def test_a_result_prints_renders_converts_and_pickles(name):
    result = CALLS[name]()
    assert type(result) is getattr(infosift, name)
    assert MARKUP in str(result)
    assert "&lt;b&gt;a" in result._repr_html_()
    assert MARKUP not in result._repr_html_()

    frame = result.to_polars()
    assert frame.height > 0
    assert pl.Object not in frame.dtypes
    public = {field.name for field in dataclasses.fields(result) if field.name[0] != "_"}
    assert set(json.loads(result.to_json())) >= public - {"stats"}

    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.to_json()) == (str(result), result.to_json())
    assert copy.to_polars().equals(frame)
