"""Calls in another install of infosift, such as the last release, in a process of its own."""

import argparse
import atexit
import importlib.metadata
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import infosift

BENCHES = Path(__file__).resolve().parent.parent


def commit() -> str:
    """The commit of the imported infosift, with "+" if its code differs; or else its version."""
    package = Path(infosift.__file__).parent

    def git(*words: str) -> str:
        return subprocess.run(["git", *words], cwd=package, capture_output=True, text=True).stdout

    if not git("ls-files", "__init__.py"):
        return f"version {importlib.metadata.version('infosift')}"
    is_changed = bool(git("status", "--porcelain", ":/python", ":/rust"))
    return git("rev-parse", "--short=7", "HEAD").strip() + "+" * is_changed


class Install:
    """A Python that has infosift, or a folder that holds the built package. None is this install.

    `install(function, *arguments)` calls a function there. It must stand at the top of its module,
    and should return plain values, since the two installs may differ in their classes.
    """

    def __init__(self, path: Path | str | None = None) -> None:
        path = Path(path).absolute() if path else Path(infosift.__file__).parent.parent
        if not (path.is_file() or (path / "infosift").is_dir()):
            raise ValueError(f"{path} is neither a Python nor a folder that holds infosift")
        script = Path(getattr(sys.modules["__main__"], "__file__", "")).resolve()
        main = script.stem if script.is_file() and script.stem != "__main__" else ""
        python, own = (path, []) if path.is_file() else (sys.executable, [path])
        folders = os.pathsep.join(map(str, [*own, BENCHES, *[script.parent] * bool(main)]))
        self._process = subprocess.Popen(
            [python, "-c", f"from harness.installs import serve; serve({main!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": folders},
        )
        atexit.register(self.close)
        self.commit: str = self(commit)

    def __call__(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        self._process.stdin.write(pickle.dumps((function, arguments, options)))
        self._process.stdin.flush()
        result, failure = pickle.load(self._process.stdout)
        if failure:
            raise RuntimeError(f"the other install failed:\n{failure}")
        return result

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()

    @classmethod
    def add_flag(cls, parser: argparse.ArgumentParser) -> None:
        """Adds `--baseline PATH`, whose value is an `Install` or None."""
        parser.add_argument(
            "--baseline",
            type=cls,
            metavar="PATH",
            help="another install: its Python, or the folder that holds its built package",
        )


def serve(main: str) -> None:
    """The other end of an `Install`. It answers calls until its input ends."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if main:
        # The caller's script pickles its functions as those of __main__.
        sys.modules["__main__"] = importlib.import_module(main)
    while sys.stdin.buffer.peek(1):
        function, arguments, options = pickle.load(sys.stdin.buffer)
        try:
            answer = pickle.dumps((function(*arguments, **options), None))
        except Exception:
            answer = pickle.dumps((None, traceback.format_exc()))
        answers.write(answer)
        answers.flush()
