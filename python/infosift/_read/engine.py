"""The one door to Polars' query engine.

A forked child inherits the engine's thread pools but not their threads, so a query there waits
for ever. Such a child hands the work to a fresh interpreter.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import polars as pl

from infosift._exceptions import InfosiftError, InputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

POLARS_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_LINUX_FORKED_WITHOUT_EXEC = 0x40
_STALLED_SECONDS, _IDLE_CPU_SECONDS = 0.5, 0.001
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


def _forked_before_import() -> bool:
    try:
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    except OSError:
        return False
    return bool(int(flags) & _LINUX_FORKED_WITHOUT_EXEC)


_ENGINE_PID = None if _forked_before_import() else os.getpid()


def with_engine(
    work: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
) -> _Result:
    """Calls a module-level function that runs Polars queries. All must be picklable."""
    if os.getpid() == _ENGINE_PID:
        try:
            return work(*args, **kwargs)
        except POLARS_FAILURES as error:
            raise InputError(f"the table cannot be read: {first_line(error)}") from error
    command = [sys.executable, "-c", _SERVE, *map(str, sys.path)]
    done = subprocess.run(command, input=_pickled((work, args, kwargs)), stdout=subprocess.PIPE)
    if done.returncode != 0:
        what = f"the process that reads for this forked child ended with status {done.returncode}"
        raise InfosiftError(f"{what}; read the table before forking")
    if isinstance(answer := pickle.loads(done.stdout), Exception):
        raise answer
    return cast(_Result, answer)


def rechunked(columns: Mapping[str, pl.Series]) -> dict[str, pl.Series]:
    """For `with_engine`, as a forked child cannot pickle a column that is in several chunks."""
    return {name: column.rechunk() for name, column in columns.items()}


def _pickled(request: object) -> bytes:
    """Polars also needs its pool to pickle a LazyFrame that holds a frame in several chunks.

    Nothing public shows that beforehand, so a thread tries, and is left if it stops using the CPU.
    """
    done: list[bytes] = []
    thread = threading.Thread(target=lambda: done.append(pickle.dumps(request)), daemon=True)
    thread.start()
    while thread.is_alive():
        used = time.process_time()
        thread.join(_STALLED_SECONDS)
        if thread.is_alive() and time.process_time() - used < _IDLE_CPU_SECONDS:
            remedy = "pass the DataFrame itself, rechunk() it before forking, or use 'spawn'"
            raise InfosiftError(f"Polars cannot run this LazyFrame in a forked child; {remedy}")
    return done[0] if done else pickle.dumps(request)  # A failure is raised in the caller's thread.


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    work, args, kwargs = pickle.load(sys.stdin.buffer)
    try:
        answer = with_engine(work, *args, **kwargs)
    except Exception as failure:
        answer = failure
    pickle.dump(answer, answers)
    answers.flush()
