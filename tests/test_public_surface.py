"""Pins the names, signatures, fields and flags that users rely on.

After a deliberate change, rewrite the listing: `python tests/test_public_surface.py`.
"""

import argparse
import dataclasses
import importlib
import inspect
import pkgutil
import subprocess
import sys
import typing
from abc import ABC
from pathlib import Path

import polars as pl

import infosift
from infosift._cli import build_parser

LISTING = Path(__file__).with_name("public_surface.txt")
PROTOCOLS = {"__len__", "__iter__", "__getitem__", "__contains__", "__call__", "_repr_html_"}
EXTRAS = {"altair", "causallearn", "dask", "distributed", "pandas", "pgmpy", "pyarrow"}
EXTRAS |= {"pandera", "sklearn", "sqlglot", "tigramite"}


def public_modules():
    found = (module.name for module in pkgutil.iter_modules(infosift.__path__))
    names = [f"infosift.{name}" for name in sorted(found) if not name.startswith("_")]
    return [infosift, *map(importlib.import_module, names)]


def exports():
    """Each public function and class, by its full name."""
    return {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in public_modules()
        for name in sorted(module.__all__)
        if not inspect.ismodule(getattr(module, name))
    }


def is_ours(thing):
    return getattr(thing, "__module__", "").partition(".")[0] == "infosift"


def function_lines(name, function):
    """Positional parameters on one line, then a keyword-only one a line. Annotations are left out:
    how they print depends on the versions of Python and the libraries."""
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    yield f"{name}({', '.join(str(p) for p in bare if p.kind != p.KEYWORD_ONLY)})"
    yield from (f"    {p}" for p in bare if p.kind == p.KEYWORD_ONLY)


def public_bases(cls):
    for base in cls.__bases__:
        if is_ours(base) and base not in exports().values():
            yield from public_bases(base)
        elif base not in (object, ABC):
            yield base.__name__


def class_lines(name, cls):
    bases = list(public_bases(cls))
    yield f"class {name}" + (f": {', '.join(bases)}" if bases else "")
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    # An estimator's fields are listed as the parameters of its constructor.
    shown = () if hasattr(cls, "get_params") else fields
    yield from (f"    .{field.name}" for field in shown if not field.name.startswith("_"))
    members = {name for base in filter(is_ours, cls.__mro__) for name in vars(base)}
    for member in sorted(members - {field.name for field in fields}):
        is_constructor = member == "__init__" and not shown
        if member.startswith("_") and member not in PROTOCOLS and not is_constructor:
            continue
        value = getattr(cls, member)
        if not callable(value):
            yield f"    .{member}"
        elif is_ours(value):
            yield from (f"    {line}" for line in function_lines(f".{member}", value))


def classes_in(annotation):
    if dataclasses.is_dataclass(annotation) and is_ours(annotation):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from classes_in(argument)


def python_lines():
    public = exports()
    for name, thing in public.items():
        yield from (class_lines if inspect.isclass(thing) else function_lines)(name, thing)

    held = {
        cls.__name__: cls
        for result in filter(dataclasses.is_dataclass, public.values())
        for field in dataclasses.fields(result)
        for cls in classes_in(field.type)
        if not field.name.startswith("_") and cls not in public.values()
    }
    for name in sorted(held):
        yield from class_lines(f"{name}, held by a result", held[name])

    for frame in (pl.DataFrame(), pl.LazyFrame()):
        methods = [name for name in dir(frame.sift) if not name.startswith("_")]
        yield f"polars.{type(frame).__name__}.sift: {', '.join(methods)}"
    space = pl.col("any").sift
    for name in dir(space):
        if not name.startswith("_"):
            yield from function_lines(f"polars.Expr.sift.{name}", getattr(space, name))


def commands():
    (group,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return dict(sorted(group.choices.items()))


def flag_line(action):
    values = {None: "ONE", 0: "", 2: "TWO", "?": "[ONE]", "+": "MANY", "*": "[MANY]"}[action.nargs]
    if action.choices:
        values = "|".join(action.choices)
    has_default = action.default not in (None, argparse.SUPPRESS)
    parts = [
        ", ".join(action.option_strings) or action.dest,
        values,
        "(required)" * action.required,
        f"(default {action.default})" * has_default,
    ]
    return " ".join(filter(None, parts))


def shell_lines():
    yield "$ infosift"
    yield from (f"    {flag_line(a)}" for a in build_parser()._actions if a.option_strings)
    for name, command in commands().items():
        yield f"$ infosift {name}"
        yield from sorted(f"    {flag_line(action)}" for action in command._actions)


def listing():
    lines = [*python_lines(), *shell_lines()]
    return "\n".join(line if line.startswith(" ") else f"\n{line}" for line in lines)[1:] + "\n"


def test_the_public_surface_is_as_listed():
    assert listing() == LISTING.read_text(encoding="utf-8")


def test_importing_loads_no_extra_and_binds_only_the_exports():
    script = "import sys, infosift._cli; print(*sys.modules); print(*vars(infosift))"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    modules, names = (set(line.split()) for line in printed.splitlines())
    assert "infosift._native" in modules
    assert not modules & EXTRAS
    assert {name for name in names if not name.startswith("_")} == set(infosift.__all__)


if __name__ == "__main__":
    LISTING.write_text(listing(), encoding="utf-8")
