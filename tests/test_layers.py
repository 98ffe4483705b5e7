"""Holds the crate's layers and the package's one way in and out, and shows that the checks bite."""

import ast
import graphlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CRATE = ROOT / "rust" / "infosift" / "src"
# From the bottom up. Modules on one line may import each other one way only.
LAYERS = [
    {"base", "simd"},
    {"math"},
    {"table", "score", "coding"},
    {"count"},
    {"search", "mixed", "profile"},
    {"select", "rules", "checks", "graph"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def sources():
    """The code of each module, without its tests and comments."""
    paths = (path.relative_to(CRATE).with_suffix("") for path in CRATE.rglob("*.rs"))
    return {
        tuple(part for part in path.parts if part != "mod"): re.sub(
            r"//.*|pub\(in .*?\)|(?s:#\[cfg\(test\)\]\nmod \w+ \{.*)",
            "",
            (CRATE / path.with_suffix(".rs")).read_text(encoding="utf-8"),
        )
        for path in paths
        if not {"tests", "lib"} & set(path.parts)
    }


def imported(module, code, modules):
    """The module that each path in the code leads to; the crate's root is the empty one."""
    for indent, start, rest in re.findall(
        r"(^ +use )?(?<![\w$])(crate|super)((?:::\w+)+|::\{)", code, re.M
    ):
        # An indented `use super` is that of a module within the file.
        path = [] if start == "crate" else list(module if indent else module[:-1])
        for step in re.findall(r"\w+", rest):
            path = path[:-1] if step == "super" else [*path, step]
        while path and tuple(path) not in modules:
            path.pop()
        yield tuple(path)


def faults(code_of):
    graph = {module: set() for module in code_of}
    for module, code in code_of.items():
        if len(module) > 1:
            graph[module[:-1]].add(module)
        for other in set(imported(module, code, code_of)) - {module}:
            if not other or HEIGHT[other[0]] > HEIGHT[module[0]]:
                yield f"{'::'.join(module)} imports {'::'.join(other) or 'the root'}, above it"
                continue
            graph[module].add(other)
            # Folders must not be in a circle either, even where their files are not.
            depth = next((at for at, step in enumerate(module) if other[at : at + 1] != (step,)), 0)
            if module[: depth + 1] != other[: depth + 1]:
                graph[module[: depth + 1]].add(other[: depth + 1])
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as circle:
        yield "a circle: " + " <- ".join("::".join(module) for module in circle.args[1])


def test_the_crate_keeps_to_its_layers():
    assert list(faults(sources())) == []


@pytest.mark.parametrize(
    ("module", "line", "fault"),
    [
        ("table::target", "use crate::count::Counter;", "above it"),
        ("score::smi", "fn f() { crate::search::search }", "above it"),
        ("math::newton", "use crate::{Control, Error};", "the root"),
        ("table::column", "use crate::coding::Value;", "a circle"),
        ("search::state::clock", "use crate::search::dfs::Worker;", "a circle"),
        ("count::keys", "use super::grid::Grid;", "a circle"),
    ],
)
def test_a_wrong_import_in_the_crate_is_found(module, line, fault):
    code_of = sources()
    code_of[tuple(module.split("::"))] += line
    assert fault in " ".join(faults(code_of))


@pytest.mark.parametrize(
    ("file", "line", "fault"),
    [
        ("_encode/column.py", "import infosift._search", "_encode is not allowed to import"),
        ("_present/text.py", "import infosift._present.html", "No imports in a circle BROKEN"),
    ],
)
def test_a_wrong_import_in_the_package_is_found(tmp_path, file, line, fault):
    linter = shutil.which("lint-imports", path=Path(sys.executable).parent)
    if linter is None:
        pytest.skip("import-linter is not installed")
    only_source = shutil.ignore_patterns("*.so", "__pycache__")
    package = shutil.copytree(
        ROOT / "python" / "infosift", tmp_path / "infosift", ignore=only_source
    )
    with (package / file).open("a", encoding="utf-8") as source:
        print(line, file=source)
    command = [linter, "--no-cache", "--config", ROOT / "pyproject.toml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert fault in done.stdout


# Each name, with the folders of the package that may use it.
RESERVED = {
    "open_table": {"_read", "_prepare"},
    "from_memory": {"_read"},
    "table.load": {"_read", "_prepare"},
    "RawTable()": {"_prepare"},
    "RawColumn()": {"_prepare", "_encode"},
    "warn": {"_doubts"},
}
LOAD_NO_TABLE = {"RuleSet", "pickle"}


def names_used(code):
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Attribute(attr="load", value=owner):
                if ast.unparse(owner) not in LOAD_NO_TABLE:
                    yield "table.load"
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                yield f"{name}()"
            case ast.alias(name=name) | ast.Attribute(attr=name, value=ast.Name()):
                yield name


def trespasses(file, code):
    folder = Path(file).parts[0]
    return {name for name in names_used(code) if folder not in RESERVED.get(name, {folder})}


def test_only_prepare_loads_tables_and_hands_them_over_and_only_doubts_warns():
    package = ROOT / "python" / "infosift"
    found = {
        file: trespasses(file.relative_to(package), file.read_text(encoding="utf-8"))
        for file in package.rglob("*.py")
    }
    assert {file: names for file, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("from infosift._read import open_table as opened", "open_table"),
        ("_read.open_table(data)", "open_table"),
        ("opened(data).load(names)", "table.load"),
        ("native.profile(runner, RawTable(columns), {})", "RawTable()"),
        ("warnings.warn('a doubt')", "warn"),
        ("from warnings import warn", "warn"),
    ],
)
def test_a_way_round_them_is_found(line, name):
    assert trespasses("_rules/run.py", line) == {name}
