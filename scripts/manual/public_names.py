"""Everything that the reference must cover, so that a new public name needs no change there."""

import dataclasses
import importlib
import inspect
import pkgutil
import typing
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

import infosift


def is_ours(thing: object) -> bool:
    return (getattr(thing, "__module__", None) or "").partition(".")[0] == "infosift"


def exports() -> dict[str, Any]:
    """Each public function and class by its full name: module by module, functions first."""
    found = sorted(module.name for module in pkgutil.iter_modules(infosift.__path__))
    names = ["infosift", *(f"infosift.{name}" for name in found if not name.startswith("_"))]
    public = {}
    for module in map(importlib.import_module, names):
        things = {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
        for name in sorted(things, key=lambda name: (inspect.isclass(things[name]), name)):
            if not inspect.ismodule(things[name]):
                public[name] = things[name]
    return public


def members(cls: type) -> dict[str, Any]:
    """The public methods and properties that infosift gives a class."""
    names = {name for base in filter(is_ours, cls.__mro__) for name in vars(base)}
    found = {name: getattr(cls, name, None) for name in sorted(names) if not name.startswith("_")}
    return {
        name: member
        for name, member in found.items()
        if isinstance(member, property) or (callable(member) and is_ours(member))
    }


def held_classes(public: Iterable[Any]) -> dict[str, type]:
    """The classes that users meet only as the fields of a result."""

    def within(annotation: Any) -> Iterator[type]:
        if dataclasses.is_dataclass(annotation) and is_ours(annotation):
            yield annotation
        for argument in typing.get_args(annotation):
            yield from within(argument)

    results = list(filter(dataclasses.is_dataclass, public))
    held = {
        cls.__name__: cls
        for result in results
        for field in dataclasses.fields(result)
        for cls in within(field.type)
        if not field.name.startswith("_") and cls not in results
    }
    return dict(sorted(held.items()))


def expression_methods() -> dict[str, Any]:
    methods = members(type(pl.col("any").sift))
    return {f"Expr.sift.{name}": method for name, method in methods.items()}


def namespaces() -> dict[str, type]:
    return {"DataFrame.sift": type(pl.DataFrame().sift), "Expr.sift": type(pl.col("any").sift)}
