"""Has mkdocstrings show the value of each default, where the source only names the core's."""

import inspect
import pkgutil
from typing import Any

import griffe


class RealDefaults(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        try:
            real = inspect.signature(pkgutil.resolve_name(func.path)).parameters
        except (AttributeError, ImportError, ValueError):
            # It exists only for type checkers, or inside another function.
            return
        for parameter in func.parameters:
            known = real.get(parameter.name)
            if known and known.default is not known.empty:
                parameter.default = repr(known.default)
