"""The parts of the site that are made from the code. Each gives paragraphs of Markdown.

A page asks for one with a line such as `<!-- generated: commands -->`.
"""

import argparse
import dataclasses
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from infosift._cli import build_parser
from public_names import exports, held_classes, members, namespaces

DOUBTS = Path(__file__).parents[2] / "rust/infosift/src/base/doubt.rs"


def table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    headings = list(headings)
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def entry(name: str, thing: Any, **overrides: Any) -> str:
    """What has mkdocstrings describe a function or a class under this name."""
    path = name if name.startswith("infosift.") else f"{thing.__module__}.{thing.__name__}"
    label = name.rpartition(".")[2] if name.startswith("infosift.") else name
    options: dict[str, Any] = {"heading": name, "toc_label": label}
    if inspect.isclass(thing):
        is_result = dataclasses.is_dataclass(thing) and not hasattr(thing, "get_params")
        listed = members(thing).items()
        options["members"] = [k for k, v in listed if not (is_result and isinstance(v, property))]
        # Users do not build results, so their constructors are not shown.
        options["merge_init_into_class"] = not is_result
    return f"::: {path}\n    options: {json.dumps(options | overrides)}"


def exported(is_wanted: Callable[[Any], bool], *, top_level: bool = True) -> dict[str, Any]:
    return {
        name: thing
        for name, thing in exports().items()
        if is_wanted(thing) and (name.count(".") == 1) == top_level
    }


def functions() -> Iterator[str]:
    yield from (entry(*item) for item in exported(inspect.isfunction).items())


def classes() -> Iterator[str]:
    public = exported(inspect.isclass)
    yield from (entry(*item) for item in (public | held_classes(public.values())).items())


def adapters() -> Iterator[str]:
    yield from (entry(*item) for item in exported(callable, top_level=False).items())
    frame, expression = namespaces().items()
    yield entry(*expression, merge_init_into_class=False)
    yield entry(*frame, merge_init_into_class=False, members=False)
    names = (f"`{name}`" for name in dir(pl.DataFrame().sift) if not name.startswith("_"))
    yield f"Its methods are {', '.join(names)}."


def options() -> Iterator[str]:
    """A table of the options that several functions take, and one of each function's own."""
    taken = {
        name: [
            parameter.name
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind is parameter.KEYWORD_ONLY
        ]
        for name, function in exported(inspect.isfunction).items()
    }
    links = {name: f"[`{name.removeprefix('infosift.')}`][{name}]" for name in taken}
    counts = {o: sum(o in own for own in taken.values()) for own in taken.values() for o in own}
    shared = sorted((o for o in counts if counts[o] > 1), key=lambda o: (-counts[o], o))
    sharing = {name: own for name, own in taken.items() if set(own) & set(shared)}
    yield '<div class="matrix" markdown>'
    yield table(
        ["Option", *map(links.get, sharing)],
        ([f"`{o}`", *("✓" * (o in own) for own in sharing.values())] for o in shared),
    )
    yield "</div>"
    yield "## Options of one function"
    only = {name: [f"`{o}`" for o in own if o not in shared] for name, own in taken.items()}
    yield table(["Function", "Options"], ([links[n], ", ".join(o)] for n, o in only.items() if o))


def doubts() -> Iterator[str]:
    """The variants of the crate's `Doubt` with their documentation, under its section comments."""
    source = DOUBTS.read_text(encoding="utf-8").partition("pub enum Doubt {")[2].partition("\n}")[0]
    _, *parts = re.split(r"^    // (.*)\.$", source, flags=re.MULTILINE)
    for heading, section in zip(parts[::2], parts[1::2], strict=True):
        variants = re.findall(r"((?:^    ///.*\n)+)(?:    #.*\n)*    (\w+)", section, re.MULTILINE)
        rows = [(f"`{_snake_case(name)}`", _prose(comment)) for comment, name in variants]
        if rows:
            yield f"## {heading}"
            yield table(("Kind", "Meaning"), rows)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


def _prose(comment: str) -> str:
    """The first paragraph. Any other is about fields that Python does not show."""
    text = comment.partition("///\n")[0].replace("///", "")
    return re.sub(r"\[(`[^`]*`)\](\([^)]*\))?", r"\1", text)


def flag(action: argparse.Action) -> tuple[str, str]:
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    forms = {0: "", "?": f"[{value}]", "+": f"{value} …", "*": f"[{value} …]"}
    usage = f"{', '.join(action.option_strings)} {forms.get(action.nargs, value)}"
    return f"`{usage.strip()}`", (action.help or "") % vars(action)


def commands() -> Iterator[str]:
    actions = build_parser()._actions
    (group,) = (action for action in actions if isinstance(action, argparse._SubParsersAction))
    parsers = dict(sorted(group.choices.items()))
    flags = {name: list(map(flag, command._actions)) for name, command in parsers.items()}
    shared = [row for row in next(iter(flags.values())) if all(row in f for f in flags.values())]
    yield "## Flags of every command"
    yield table(("Flag", "Meaning"), shared)
    for name, command in parsers.items():
        yield f"## `infosift {name}`"
        yield command.description or ""
        yield table(("Flag", "Meaning"), (row for row in flags[name] if row not in shared))


PARTS = {part.__name__: part for part in (functions, classes, adapters, options, doubts, commands)}
