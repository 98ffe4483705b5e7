"""A pickle names the module of each class, so a module that moves keeps its old name here."""

import importlib
import sys

_MOVED = {
    "_extras": "_base.extras",
    "_mixed.result": "_results.ci_test",
    "_mixed.sample": "_prepare.sample",
    "_mixed.settings": "_core.settings",
    "_profile.result": "_results.profile",
    "_search.explanation": "_results.explanation",
    "_search.results": "_results.discovery",
}

for _old, _new in _MOVED.items():
    sys.modules[f"infosift.{_old}"] = importlib.import_module(f"infosift.{_new}")
