"""All that is known of how results and selectors were stored in earlier releases."""

import importlib
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from infosift._doubts import Doubt, doubts_of
from infosift._rules.checks import Checks
from infosift._stored.kindless_errors import with_kinds
from infosift._write.fingerprint import Fingerprint

Fields = dict[str, Any]
Step = Callable[[Fields], Fields]

# f177782 and b81b99b pickled their objects as they were, with nothing to tell the two apart.
UNVERSIONED = 0
VERSION = 1


def added(**defaults: object) -> Step:
    return lambda fields: defaults | fields


def removed(*names: str) -> Step:
    return lambda fields: {name: value for name, value in fields.items() if name not in names}


def _with_context_by_row(fields: Fields) -> Fields:
    """It was that of the first rows that the cells name."""
    rows = list(dict.fromkeys(fields["_cells"]["row"].to_list()))
    context = {name: dict(zip(rows, own, strict=False)) for name, own in fields["_context"].items()}
    return fields | {"_context": context, "_evidence": {}}


def with_doubts_of_graph(fields: Fields) -> Fields:
    left_out = fields["set_aside"]
    found = [
        {"kind": "set_aside", "columns": list(left_out), "reasons": list(left_out.values())},
        {"kind": "pooled", "columns": fields["pooled"]},
    ]
    doubts = doubts_of(doubt for doubt in found if doubt["columns"])
    if not fields["complete"]:
        doubts += (Doubt("time_limit", (), "the search stopped at its time limit"),)
    return fields | {"dummies": (), "doubts": doubts}


def _with_order(fields: Fields) -> Fields:
    """A maximum cardinality search, which adds no collider to an equivalence class."""
    causes: dict[str, set[str]] = {name: set() for name in fields["kinds"]}
    joined: dict[str, set[str]] = {name: set() for name in causes}
    for edge in fields["edges"]:
        joined[edge.source].add(edge.target)
        joined[edge.target].add(edge.source)
        causes[edge.target] |= {edge.source} if edge.directed else set()
    placed: dict[str, None] = {}
    while ready := [n for n in causes if n not in placed and causes[n] <= placed.keys()]:
        placed[max(ready, key=lambda name: len(joined[name] & placed.keys()))] = None
    return {"order": tuple(placed | dict.fromkeys(causes))} | fields


def _with_loss(fields: Fields) -> Fields:
    is_numeric = fields["kinds"][fields["target"]] == "numeric"
    return {"loss": "squared error" if is_numeric else "log loss"} | fields


def _with_auto_time_limit(fields: Fields) -> Fields:
    """A minute was the default, and nothing tells whether it was asked for."""
    return fields | {"time_limit": "auto"} if fields["time_limit"] == 60 else fields


# Each step brings the fields of one class up to a version, after those of the objects in them.
STEPS: list[tuple[int, str, Step]] = [
    (1, "AdditiveSelector", removed("_sklearn_version")),
    (1, "AdditiveSelector", added(series=None, given=())),
    (1, "Blanket", added(identifiers=(), doubts=())),
    (1, "CITestResult", added(method="permutation", groups=None, series=False, doubts=())),
    (1, "Dependency", lambda fields: {"origin": fields.get("_origin"), "doubts": ()} | fields),
    (1, "Dependency", removed("_origin")),
    (1, "DependencySelector", removed("_sklearn_version")),
    (1, "DependencySelector", added(series=None)),
    (1, "DependencySelector", _with_auto_time_limit),
    (1, "Discovery", added(next_size_seconds=None, doubts=())),
    (1, "Edge", added(lag=0, strength=None, sign=None)),
    (1, "Edge", added(stability=None, arrow_stability=None, reverse_stability=None)),
    (1, "Errors", added(_fingerprint=Fingerprint(digests={}, known_text={}))),
    (1, "Errors", with_kinds),
    (1, "Errors", _with_context_by_row),
    (1, "Errors", added(doubts=(), failures=(), tolerance=0.0, _is_verdict=False)),
    (1, "Explanation", added(doubts=())),
    (1, "Graph", with_doubts_of_graph),
    (1, "Graph", added(lags=0, resamples=0)),
    (1, "Graph", _with_order),
    (1, "Key", added(by_chance=False, repeated_rows=())),
    (1, "Profile", added(entities=(), empty=(), nearly_constant=(), doubts=())),
    (1, "Profile", lambda fields: {"cover": fields["dependencies"]} | fields),
    (1, "Repairs", removed("probabilities")),
    (1, "Rule", added(coverage=1.0)),
    (1, "RuleSet", added(_checks=Checks({}, ()), _doubts=())),
    (1, "Selection", added(doubts=())),
    (1, "Selection", _with_loss),
    (1, "Selection", added(_curve=(), _model=None)),
    (1, "Term", added(_model=None)),
]

# Unversioned pickles name each class by its module. These have since moved.
OLD_NAMES = {
    "_mixed.blanket": ["Blanket"],
    "_mixed.result": ["CITestResult"],
    "_profile.result": ["Key", "Profile", "Rule"],
    "_search.explanation": ["Explanation"],
    "_search.results": ["Dependency", "Discovery", "Stats"],
}


def migrated(name: str, version: int, fields: Fields) -> Fields:
    for since, owner, step in STEPS:
        if owner == name and version < since:
            fields = step(fields)
    return fields


def restore_old_names(classes: Mapping[str, type]) -> None:
    for path, names in OLD_NAMES.items():
        module_name = f"infosift.{path}"
        try:
            module = importlib.import_module(module_name)
        except ModuleNotFoundError:
            module = sys.modules[module_name] = ModuleType(module_name)
        for name in names:
            setattr(module, name, classes[name])
