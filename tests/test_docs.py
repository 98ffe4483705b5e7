"""Holds the README and the manual to the product: their examples, their links and their figures.

A `text` block is exactly what the `python` or `sh` block before it prints. After a deliberate
change, `python tests/test_docs.py [PAGE ...]` writes the new output into those blocks.
"""

import contextlib
import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import pytest

import infosift

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BENCHMARKS = sorted(DOCS.glob("benchmarks/*.md"))
BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^|\.venv/bin/)infosift (.*)$", re.MULTILINE)
MADE_BY_RUNNING = {"benches/out/", "benches/results/", "dist/", "site/"}
PROCESSOR = re.compile(r"\b(?:EPYC|Xeon|Ryzen|Graviton|Core i\d|Apple M\d)\b")


def read(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose_of(page):
    return BLOCK.sub("", read(page))


def is_runnable(block):
    language = block["language"]
    return language == "python" or (language == "sh" and bool(COMMAND.search(block["body"])))


def printed_by_command(words):
    if words[-2:-1] == [">"]:
        Path(words[-1]).write_text(printed_by_command(words[:-2]), encoding="utf-8")
        return ""
    return subprocess.check_output([sys.executable, "-m", "infosift", *words], encoding="utf-8")


def printed_by(block, page, namespace):
    if block["language"] == "sh":
        commands = (shlex.split(found, comments=True) for found in COMMAND.findall(block["body"]))
        return "".join(map(printed_by_command, commands))
    # The padding makes a traceback give lines of the page.
    source = "\n" * block.string.count("\n", 0, block.start("body")) + block["body"]
    with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.simplefilter("ignore", infosift.InfosiftWarning)
        exec(compile(source, str(page), "exec"), namespace)
    return printed.getvalue()


def run(page):
    """What each example of a page prints, with the block that shows it or None."""
    blocks = list(BLOCK.finditer(read(page)))
    namespace = {"__name__": "__main__"}
    outputs = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(ROOT / "examples", "examples")
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            if is_runnable(block):
                lines = printed_by(block, page, namespace).rstrip().splitlines()
                shown = following if following and following["language"] == "text" else None
                outputs.append(("".join(f"{line.rstrip()}\n" for line in lines), shown))
    return outputs


def has_examples(page):
    blocks = BLOCK.finditer(read(page))
    return any(is_runnable(block) or block["language"] == "text" for block in blocks)


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=name_of)
def test_the_examples_print_what_is_shown(page):
    outputs = run(page)
    for printed, shown in outputs:
        if shown:
            assert shown["body"] == printed
        elif page.name == "tutorial.md":
            assert not printed, "the tutorial shows all its output"
    checked = sum(shown is not None for _, shown in outputs)
    assert checked == read(page).count("```text\n"), "a text block follows no example"


def test_the_prose_of_the_worked_search_quotes_its_output():
    page = DOCS / "search-by-hand.md"
    shown = "".join(b["body"] for b in BLOCK.finditer(read(page)) if b["language"] == "text")
    quoted = set(re.findall(r"\d+\.\d+", prose_of(page)))
    assert quoted
    assert quoted <= set(re.findall(r"\d+\.\d+", shown))


def anchors_of(page):
    """The fragments that GitHub makes of a page's headings."""
    anchors = set()
    for heading in re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE):
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        anchor, repeats = slug, 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        anchors.add(anchor)
    return anchors


def links_of(page):
    """Each relative link, as a file and a fragment."""
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        path, _, fragment = link.partition("#")
        yield (page.parent / path).resolve() if path else page, fragment


@pytest.mark.parametrize("page", [*PAGES, ROOT / "rust/infosift/README.md"], ids=name_of)
def test_links_lead_somewhere(page):
    broken = [
        f"{file}#{fragment}"
        for file, fragment in links_of(page)
        if not file.exists() or (fragment and fragment not in anchors_of(file))
    ]
    assert broken == []


def test_the_source_files_that_pages_name_exist():
    folders = ["benches", "docs", "examples", "python", "rust", "scripts", "tests"]
    paths = [path for folder in folders for path in [ROOT / folder, *(ROOT / folder).rglob("*")]]
    listing = "".join(f"/{name_of(path)}{'/' * path.is_dir()}\n" for path in paths)
    prose = "".join(prose_of(page) for page in PAGES)
    named = set(re.findall(r"`([\w/-]+(?:\.rs|\.py|/))`", prose)) - MADE_BY_RUNNING
    assert sorted(name for name in named if f"/{name}\n" not in listing) == []


def test_every_page_and_picture_is_linked():
    def linked(*pages):
        return {file for page in pages for file, _ in links_of(page) if file != page}

    index = DOCS / "benchmarks" / "README.md"
    assert set(BENCHMARKS) - {index} <= linked(index)
    assert {*DOCS.rglob("*.md"), *DOCS.rglob("*.png")} <= linked(*PAGES)


@pytest.mark.parametrize("page", [p for p in BENCHMARKS if p.name != "README.md"], ids=name_of)
def test_a_benchmark_page_names_its_processor_and_commands_that_exist(page):
    # A table that is made from a result file names its own processor.
    by_hand, made = re.subn(r"(?s)<!-- results: .*?<!-- end -->", "", read(page))
    assert len(set(PROCESSOR.findall(by_hand))) in ((0, 1) if made else (1,))
    commands = re.findall(r"python (benches/\S+\.py)([^`#\n]*)", read(page))
    assert commands or re.search(r"of commit [0-9a-f]{7}", read(page))
    for script, arguments in commands:
        source = read(ROOT / script) + read(ROOT / "benches/harness/installs.py")
        flags = re.findall(r"(?<!\S)--[\w-]+", arguments)
        assert [flag for flag in flags if f'"{flag}"' not in source] == [], script


def test_only_benchmark_pages_name_a_processor():
    others = [page for page in PAGES if page not in BENCHMARKS]
    assert [name_of(page) for page in others if PROCESSOR.search(read(page))] == []


def rewrite(page):
    text = read(page)
    for printed, shown in reversed(run(page)):
        if shown:
            text = text[: shown.start("body")] + printed + text[shown.end("body") :]
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or filter(has_examples, PAGES):
        rewrite(page)
