"""Runs the examples of the README and the manual, one page at a time."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
COMMAND = re.compile(r"(?:^|\.venv/bin/)infosift (.*)$", re.MULTILINE)


def blocks_of(page, language):
    """Each block, padded so that a traceback gives its lines on the page."""
    text = page.read_text(encoding="utf-8")
    blocks = re.finditer(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return ["\n" * text.count("\n", 0, found.start(1)) + found[1] for found in blocks]


def commands_of(page):
    return COMMAND.findall("".join(blocks_of(page, "sh")))


PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if blocks_of(page, "python") or commands_of(page)
]


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in blocks_of(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)
    printed = capsys.readouterr().out
    for arguments in commands_of(page):
        command = [sys.executable, "-m", "infosift", *shlex.split(arguments)]
        printed += subprocess.check_output(command, text=True)
    for shown in blocks_of(page, "text"):
        assert shown.strip() in printed
