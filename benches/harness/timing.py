"""Time and memory. Compare times only within one run, where all met the same load."""

import resource
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any


@dataclass(frozen=True)
class Timing:
    result: Any
    cpu: float
    """The seconds of all threads, and of the child processes that ended."""
    wall: float
    megabytes: float
    """The peak of the whole process so far, so it is telling only under `alone`."""


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def timed(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Timing:
    cpu, wall = _cpu_seconds(), time.perf_counter()
    result = function(*arguments, **options)
    return Timing(result, _cpu_seconds() - cpu, time.perf_counter() - wall, peak_megabytes())


def race(
    calls: Mapping[str, Callable[[], Any]], repeats: int = 3, by: str = "cpu"
) -> dict[str, Timing]:
    """Runs the calls in turn, `repeats` times over, and gives each one's quickest run.

    `by` is "cpu" or "wall". A call that returns a `Timing` has timed itself.
    """
    runs: dict[str, list[Timing]] = {name: [] for name in calls}
    for _ in range(repeats):
        for name, call in calls.items():
            run = timed(call)
            runs[name].append(run.result if isinstance(run.result, Timing) else run)
    return {name: min(own, key=lambda run: getattr(run, by)) for name, own in runs.items()}


def alone(function: Callable[..., Any], /, *arguments: Any) -> Any:
    """Calls a function in a new process, so that the peak of memory is its own."""
    # A spawned process would start with this one's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()
