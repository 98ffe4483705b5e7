"""Shares a test's permutations among the workers of a Dask cluster."""

import math
import time
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from infosift._core import native
from infosift._core.cluster import Client, Tasks
from infosift._core.requests import Answer, RawTable
from infosift._mixed.options import Options

TASKS_PER_SLOT = 4
# Each task prepares the test anew, which costs about as much as 50 permutations.
LEAST_PER_TASK = 100

Span: TypeAlias = tuple[int, int]
Sets: TypeAlias = Sequence[Sequence[str]]


def run_on_cluster(
    client: Client, runner: native.Runner, table: RawTable, sets: Sets, options: Options
) -> Answer:
    """Each permutation is seeded by its number, so it does not matter who computes it."""
    limit, total = options["time_limit"], options["permutations"]
    deadline = time.monotonic() + (math.inf if limit is None else limit)
    test = native.PreparedTest(runner, table, sets, options)
    with Tasks(client, _surrogates, (table, sets, options | {"time_limit": None})) as running:
        size = max(LEAST_PER_TASK, -(-total // (TASKS_PER_SLOT * running.slots)))
        for start in range(0, total, size):
            running.submit((start, min(start + size, total)))
        null, waiting = np.empty(0), {}
        while len(null) < total and time.monotonic() < deadline:
            if (finished := running.receive()) is None:
                continue
            waiting[finished[0]] = finished[1]
            while len(null) in waiting:
                null = np.concatenate([null, waiting.pop(len(null))])
            if test.conclude(null)["stopped_early"]:
                break
    return test.conclude(null)


def _surrogates(
    shared: tuple[RawTable, Sets, Options], span: Span
) -> tuple[int, NDArray[np.float64]]:
    runner = native.Runner(1)
    return span[0], native.PreparedTest(runner, *shared).surrogates(runner, *span)
