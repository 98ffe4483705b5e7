"""Writes docs/reference.md from the docstrings and the shell's parser.

It covers the `__all__` of every public module, the `sift` namespaces and every command, so a new
name needs no change here. Docstrings are in Google's style.
"""

import argparse
import ast
import dataclasses
import importlib
import inspect
import itertools
import pkgutil
import re
import textwrap
import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

import infosift
from infosift._cli import build_parser

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
WIDTH = 100
# The sections that list `name: meaning`, and the heading of their first column.
LISTS = {"Args": "Parameter", "Attributes": "Attribute", "Raises": "Raises"}
SECTION = re.compile(r"^(\w+):\n((?:(?: {4}.*)?\n)+)", re.MULTILINE)
INTRODUCTION = """\
# Reference

<!-- Written by scripts/reference.py. Edit the docstrings, then run it again. -->

Every public name and command is on this page. The [overview](overview.md) helps to choose among
them, [Data](data.md) says what `data` may be, and [Limits](limits.md) gives the largest sizes. The
examples run from the root of a clone. For Rust, run `cargo doc -p infosift --open`."""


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


def fields(cls: type) -> dict[str, str]:
    """Each public field of a dataclass, with the string that follows it in the source."""
    if not dataclasses.is_dataclass(cls):
        return {}
    meanings = {}
    for base in filter(is_ours, reversed(cls.__mro__)):
        body = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0].body
        for pair in itertools.pairwise(body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(meaning))):
                    meanings[name] = meaning
    names = (field.name for field in dataclasses.fields(cls))
    return {name: meanings.get(name, "") for name in names if not name.startswith("_")}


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


def table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def link(name: str, thing: Any) -> str:
    """Anchors ignore case, so the word "class" keeps `Profile` apart from `profile`."""
    prefix = "class-" if inspect.isclass(thing) else ""
    return f"[`{name}`](#{prefix}{name.lower().replace('.', '')})"


def summary(thing: Any) -> str:
    return (inspect.getdoc(thing) or "").partition("\n\n")[0]


def entries(section: str) -> Iterator[tuple[str, str]]:
    for entry in re.split(r"\n(?=\S)", section):
        names, _, meaning = entry.partition(":")
        yield ", ".join(f"`{name.strip()}`" for name in names.split(",")), meaning


def examples(section: str) -> Iterator[str]:
    paragraphs = section.split("\n\n")
    for is_code, group in itertools.groupby(paragraphs, lambda text: text.startswith(">>>")):
        text = "\n\n".join(group)
        yield f"```pycon\n{text}\n```".replace("<BLANKLINE>", "") if is_code else text


def docstring(thing: Any, attributes: dict[str, str] | None = None) -> Iterator[str]:
    """Markdown paragraphs. A table of the attributes follows the opening text."""
    text, *rest = SECTION.split(f"{inspect.getdoc(thing) or ''}\n")
    yield text.strip()
    if attributes:
        yield table(("Field", "Meaning"), ((f"`{k}`", v) for k, v in attributes.items()))
    for title, indented, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        section = textwrap.dedent(indented).strip()
        if title in LISTS:
            yield table((LISTS[title], "Meaning"), entries(section))
        elif title.startswith("Example"):
            yield from examples(section)
        else:
            yield f"**{title}:** {section}"
        yield after.strip()


def signature(name: str, function: Callable[..., Any]) -> str:
    """Without the parameters' types, which print differently in each version of Python."""
    full = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in full.parameters.values() if p.name != "self"]
    call = f"{name}{inspect.Signature(bare)}".replace("'", '"')
    if dataclasses.is_dataclass(full.return_annotation) or full.return_annotation in (float, str):
        call += f" -> {full.return_annotation.__name__}"
    # Lines break only between parameters.
    lines = textwrap.wrap(call.replace(" -> ", "\0"), WIDTH - 4, subsequent_indent="    ")
    return "```py\n" + "\n".join(lines).replace("\0", " -> ") + "\n```"


def function_entry(name: str, function: Callable[..., Any], level: int = 3) -> Iterator[str]:
    yield f"{'#' * level} `{name}`"
    yield signature(name, function)
    yield from docstring(function)


def class_entry(name: str, cls: type) -> Iterator[str]:
    yield f"### class `{name}`"
    if not dataclasses.is_dataclass(cls) and is_ours(cls.__init__):
        yield signature(name, cls)
    if issubclass(cls, BaseException):
        yield f"A kind of {' and '.join(f'`{base.__name__}`' for base in cls.__bases__)}."
    for base in vars(cls).get("__orig_bases__", ()):
        if issubclass(cls, Sequence) and typing.get_args(base):
            yield f"A sequence of `{typing.get_args(base)[0].__name__}`."
    properties = {k: v for k, v in members(cls).items() if isinstance(v, property)}
    yield from docstring(cls, fields(cls) | {k: summary(v) for k, v in properties.items()})
    methods = {k: v for k, v in members(cls).items() if k not in properties}
    brief = {k: v for k, v in methods.items() if is_brief(v)}
    if brief:
        yield table(("Method", "Gives"), ((f"`{k}()`", summary(v)) for k, v in brief.items()))
    for method in sorted(methods.keys() - brief.keys()):
        yield from function_entry(f"{cls.__name__}.{method}", methods[method], level=4)


def is_brief(method: Callable[..., Any]) -> bool:
    takes_nothing = set(inspect.signature(method).parameters) <= {"self"}
    return takes_nothing and summary(method) == (inspect.getdoc(method) or "")


def expression_methods() -> dict[str, Any]:
    methods = members(type(pl.col("any").sift))
    return {f"Expr.sift.{name}": method for name, method in methods.items()}


def polars_entries() -> Iterator[str]:
    frame = pl.DataFrame().sift
    yield "### `DataFrame.sift` and `LazyFrame.sift`"
    yield from docstring(type(frame))
    names = (f"`{name}`" for name in dir(frame) if not name.startswith("_"))
    yield textwrap.fill(f"Its methods are {', '.join(names)}.", WIDTH)
    yield "### `Expr.sift`"
    yield from docstring(type(pl.col("any").sift))
    for name, method in expression_methods().items():
        yield from function_entry(name, method, level=4)


def flag(action: argparse.Action) -> tuple[str, str]:
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    forms = {0: "", "?": f"[{value}]", "+": f"{value} …", "*": f"[{value} …]"}
    usage = f"{', '.join(action.option_strings)} {forms.get(action.nargs, value)}"
    return f"`{usage.strip()}`", (action.help or "") % vars(action)


def command_entries() -> Iterator[str]:
    actions = build_parser()._actions
    (group,) = (action for action in actions if isinstance(action, argparse._SubParsersAction))
    commands = dict(sorted(group.choices.items()))
    flags = {name: list(map(flag, command._actions)) for name, command in commands.items()}
    shared = [row for row in next(iter(flags.values())) if all(row in f for f in flags.values())]
    yield (
        "Flags mirror the keywords of the functions, and `python -m infosift` is the same program."
        "\n[Reading results](results.md#in-the-shell) gives the formats and exit statuses."
    )
    yield "### Flags of every command"
    yield table(("Flag", "Meaning"), shared)
    for name, command in commands.items():
        yield f"### `infosift {name}`"
        yield command.description or ""
        yield table(("Flag", "Meaning"), (row for row in flags[name] if row not in shared))


def paragraphs() -> Iterator[str]:
    public = exports()
    yield INTRODUCTION
    yield table(("Name", "Summary"), ((link(k, v), summary(v)) for k, v in public.items()))
    yield "After these come the [Polars namespaces](#polars) and the [commands](#commands)."
    for module, names in itertools.groupby(public, lambda name: name.rpartition(".")[0]):
        yield f"## `{module}`"
        for name in names:
            entry = class_entry if inspect.isclass(public[name]) else function_entry
            yield from entry(name, public[name])
    yield "## Parts of results"
    for name, cls in held_classes(public.values()).items():
        yield from class_entry(name, cls)
    yield "## Polars"
    yield from polars_entries()
    yield "## Commands"
    yield from command_entries()


def page() -> str:
    return "\n\n".join(filter(None, paragraphs())) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
