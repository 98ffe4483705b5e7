"""Pickles of results and fitted selectors: plain data with a version, behind one stable name.

A pickle calls `infosift._unpickle(name, version)` for an empty object, and then gives it its
fields. docs/development.md says how to change a class that is stored.
"""

import copyreg
import importlib
from functools import partial
from typing import Any

from infosift._doubts import Doubt
from infosift._encode.recoder import Recoder
from infosift._exceptions import InputError
from infosift._results.associations import Associations
from infosift._results.blanket import Blanket
from infosift._results.ci_test import CITestResult
from infosift._results.dependency import Dependency, Origin
from infosift._results.discovery import Discovery, Stats
from infosift._results.errors import Errors
from infosift._results.explanation import Explanation
from infosift._results.failure import Failure
from infosift._results.graph import Edge, Graph
from infosift._results.graph_check import GraphCheck
from infosift._results.interval import CMIInterval
from infosift._results.model import Model
from infosift._results.profile import Key, Profile, Rule
from infosift._results.repairs import Repairs
from infosift._results.selection import Selection, Suspect, Term
from infosift._rules.checks import Checks
from infosift._rules.rule import KnownRule
from infosift._rules.rule_set import RuleSet
from infosift._stored import arrays
from infosift._stored.migrations import UNVERSIONED, VERSION, Fields, migrated, restore_old_names
from infosift._write.fingerprint import Fingerprint

# Pickles hold these names, so a class that is renamed keeps its key.
CLASSES: dict[str, type] = {
    "Associations": Associations,
    "Blanket": Blanket,
    "CITestResult": CITestResult,
    "CMIInterval": CMIInterval,
    "Checks": Checks,
    "Dependency": Dependency,
    "Discovery": Discovery,
    "Doubt": Doubt,
    "Edge": Edge,
    "Errors": Errors,
    "Explanation": Explanation,
    "Failure": Failure,
    "Fingerprint": Fingerprint,
    "Graph": Graph,
    "GraphCheck": GraphCheck,
    "Key": Key,
    "KnownRule": KnownRule,
    "Model": Model,
    "Origin": Origin,
    "Profile": Profile,
    "Recoder": Recoder,
    "Repairs": Repairs,
    "Rule": Rule,
    "RuleSet": RuleSet,
    "Selection": Selection,
    "Stats": Stats,
    "Suspect": Suspect,
    "Term": Term,
}


def _unpickle(name: str, version: int, *content: Any) -> Any:
    if version > VERSION:
        raise InputError(
            f"the pickle is in version {version} of the format, and this infosift reads up to "
            f"version {VERSION}; upgrade infosift"
        )
    if name in arrays.BUILDERS:
        return arrays.BUILDERS[name](*content)
    if name not in CLASSES:
        # The selectors need scikit-learn, so they are registered only when they are imported.
        importlib.import_module("infosift.sklearn")
    return object.__new__(CLASSES[name])


_unpickle.__module__ = "infosift"


def register(name: str, cls: type[Any]) -> None:
    CLASSES[name] = cls
    copyreg.pickle(cls, partial(_reduced, name))

    def set_state(self: object, state: tuple[int, Fields] | Fields) -> None:
        version, fields = state if isinstance(state, tuple) else (UNVERSIONED, state)
        vars(self).update(migrated(name, version, fields))

    cls.__setstate__ = set_state


def _reduced(name: str, stored: object) -> tuple[Any, ...]:
    return _unpickle, (name, VERSION), (VERSION, _plain(vars(stored)))


def _plain(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_plain, value))
    if type(value) is dict:
        return {key: _plain(item) for key, item in value.items()}
    form = arrays.plain_form(value)
    return value if form is None else _Built(form)


class _Built:
    """Pickles as the call that builds an array, a series or a frame."""

    def __init__(self, form: tuple[Any, ...]) -> None:
        self.form = form

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.form[0], VERSION, *self.form[1:])


for _name, _class in CLASSES.items():
    register(_name, _class)
restore_old_names(CLASSES)
