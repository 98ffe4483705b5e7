"""Threads and progress for long calls into the core."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from infosift._native import Runner
from infosift._options import whole_number

MAX_THREADS = 1024
QUIET_SECONDS = 0.5


class ProgressLine:
    """One line on standard error that rewrites itself, in a terminal or a notebook."""

    def __init__(self, unit: str, total: int | None, quiet_seconds: float) -> None:
        self._unit = unit if total is None else f"of {total:,} {unit}"
        self._quiet_seconds = quiet_seconds
        self._started = time.monotonic()
        self._width = 0

    def __call__(self, done: int) -> None:
        seconds = time.monotonic() - self._started
        if seconds >= self._quiet_seconds:
            self._write(f"{done:,} {self._unit}, {seconds:.1f} s")

    def clear(self) -> None:
        if self._width:
            self._write("", end="\r")

    def _write(self, text: str, end: str = "") -> None:
        print("\r" + text.ljust(self._width), end=end, file=sys.stderr, flush=True)
        self._width = len(text)


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def running(
    threads: int | None, progress: bool | None, unit: str, total: int | None = None
) -> Iterator[Runner]:
    """The runner to hand to a native call. `unit` names what the core counts as it works."""
    if threads is not None:
        threads = whole_number("threads", threads, most=MAX_THREADS)
    shown = _someone_is_watching() if progress is None else progress
    line = ProgressLine(unit, total, 0.0 if progress else QUIET_SECONDS)
    try:
        yield Runner(threads, line if shown else None)
    finally:
        line.clear()
