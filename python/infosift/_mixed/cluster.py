"""Shares a test's permutations among the workers of a Dask cluster."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from infosift._core import native
from infosift._core.cluster import Client, results, tasks
from infosift._core.requests import Array, Arrays
from infosift._core.settings import TestSettings

TASKS_PER_SLOT = 4
# Each task prepares the test anew, which costs about as much as 50 permutations.
LEAST_PER_TASK = 100

Span: TypeAlias = tuple[int, int]


def run_on_cluster(
    client: Client,
    runner: native.Runner,
    arrays: Arrays,
    settings: TestSettings,
    units: Array | None,
) -> native.TestOutcome:
    """Each permutation is seeded by its number, so it does not matter who computes it."""
    test, total = native.PreparedTest(runner, arrays, settings, units), settings.permutations
    with tasks(client, _surrogates, (arrays, settings, units)) as running:
        size = max(LEAST_PER_TASK, -(-total // (TASKS_PER_SLOT * running.slots)))
        spans = [(start, min(start + size, total)) for start in range(0, total, size)]
        null, waiting = np.empty(0), {}
        for start, statistics in results(running, spans):
            waiting[start] = statistics
            while len(null) in waiting:
                null = np.concatenate([null, waiting.pop(len(null))])
            if test.conclude(null).stopped_early:
                break
    return test.conclude(null)


def _surrogates(
    shared: tuple[Arrays, TestSettings, Array | None], span: Span
) -> tuple[int, NDArray[np.float64]]:
    runner = native.Runner(1)
    return span[0], native.PreparedTest(runner, *shared).surrogates(runner, *span)
