"""Threads and progress for long calls into the core."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from infosift._base.options import whole_number
from infosift._native import Runner

MAX_THREADS = 1024
QUIET_SECONDS = 0.5


@cache
def _bar_class() -> Any:
    from tqdm.auto import tqdm  # Slow to load, and a quick call never needs it.
    from tqdm.std import TqdmDefaultWriteLock  # type: ignore[attr-defined]

    class Bar(tqdm):  # type: ignore[type-arg]
        pass

    # tqdm's own lock also holds one of multiprocessing, which would fix the start method.
    Bar.set_lock(TqdmDefaultWriteLock.th_lock)
    return Bar


@contextmanager
def running(threads: int | None, progress: bool | None) -> Iterator[Runner]:
    """The runner to hand to a native call. It shows each of the core's stages as a bar."""
    if threads is not None:
        threads = whole_number("threads", threads, most=MAX_THREADS)
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    with ExitStack() as stack:
        bars: dict[str, Any] = {}

        def show(stage: str, done: int, total: int | None) -> None:
            if stage not in bars:
                stack.close()
                bars.clear()
                delay = 0 if progress else QUIET_SECONDS
                bar = _bar_class()(desc=stage, total=total, unit="", delay=delay, leave=False)
                bars[stage] = stack.enter_context(bar)
            bars[stage].update(done - bars[stage].n)

        yield Runner(threads, show if progress or (progress is None and is_watched) else None)
