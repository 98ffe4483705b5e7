"""How the search scales: time limits, growth, streaming and Dask.

Each table is random, with a target that follows two of its columns. Jobs that report memory run
in a process of their own.
"""

import argparse
import resource
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import infosift
from infosift._core.cluster import Tasks


def table(rows: int, columns: int, levels: int | None, seed: int = 0) -> pl.DataFrame:
    """Integer columns of `levels` values, or floats."""
    rng = np.random.default_rng(seed)
    data = {
        f"x{at}": rng.random(rows) if levels is None else rng.integers(0, levels, rows)
        for at in range(columns)
    }
    middle = 0.5 if levels is None else (levels - 1) / 2
    signal = (data[f"x{columns - 1}"] > middle) ^ (data[f"x{columns - 2}"] > middle)
    return pl.DataFrame({**data, "y": signal ^ (rng.random(rows) < 0.2)})


def timed(data: Any, **options: Any) -> tuple[float, infosift.Discovery]:
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    start = time.perf_counter()
    found = infosift.discover(data, "y", **options)
    return time.perf_counter() - start, found


def alone(job: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def limits() -> None:
    for rows, columns in ((100_000, 1000), (10_000_000, 20)):
        for levels in (4, None):
            seconds, found = timed(table(rows, columns, levels), time_limit=10)
            print(
                f"{rows:,} × {columns}, {levels or 'float'} values, limit 10 s: "
                f"{seconds:.2f} s, proven size {found.proven_size}, top {found[0].columns}"
            )


def _grown(rows: int, columns: int) -> str:
    frame = table(rows, columns, 4)
    before = peak_megabytes()
    seconds, found = timed(frame, alpha=1, max_size=2, threads=1, time_limit=None)
    return (
        f"{rows:,} × {columns}, pairs: {seconds:.3f} s, {peak_megabytes() - before:.0f} MB more, "
        f"{rows * found.stats.scored / seconds / 1e9:.1f} billion rows × sets a second"
    )


def growth() -> None:
    for shape in ((100_000, 20), (1_000_000, 20), (10_000_000, 20), (100_000, 200)):
        print(alone(_grown, *shape))


def _write(folder: str) -> None:
    for part in range(20):
        table(5_000_000, 10, 4, seed=part).write_parquet(Path(folder, f"{part}.parquet"))


def _streamed(folder: str) -> str:
    seconds, found = timed(pl.scan_parquet(folder), time_limit=None)
    return (
        f"{found.rows:,} rows: {seconds:.0f} s, peak {peak_megabytes():.0f} MB, "
        f"exact {found.exact}, top {found[0].columns}"
    )


def parquet() -> None:
    with tempfile.TemporaryDirectory() as folder:
        alone(_write, folder)
        print(alone(_streamed, folder))


def _on_cluster(workers: int) -> tuple[float, infosift.Discovery, list[int], float]:
    """Seconds, the result, each job's bytes, and the CPU seconds of the client and scheduler."""
    from distributed import Client, LocalCluster

    frame = table(20_000, 52, 4)
    frame = frame.with_columns(y=np.random.default_rng(1).random(len(frame)) < 0.5)
    jobs: list[int] = []
    submit = Tasks.submit
    Tasks.submit = lambda tasks, job: (jobs.append(len(job)), submit(tasks, job))[1]
    shape = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **shape) as cluster, Client(cluster) as client:
        client.run(infosift.evaluate, {"x": [0, 1] * 20, "y": [0, 1] * 20}, "x", "y")
        cpu = time.process_time()
        seconds, found = timed(
            frame, client=client, threads=1, alpha=1, max_size=5, time_limit=None
        )
        return seconds, found, jobs, time.process_time() - cpu


def dask() -> None:
    """The target is noise, so that no bound shortens the search. Rounds alternate."""
    times: dict[int, list[float]] = {1: [], 2: []}
    for workers in (1, 2) * 3:
        seconds, found, jobs, cpu = alone(_on_cluster, workers)
        times[workers].append(seconds)
        print(
            f"{workers} workers: {seconds:.1f} s, exact {found.exact}, {len(jobs)} jobs of "
            f"{np.mean(jobs) / 1e3:.1f} kB, {cpu:.2f} CPU s in the client and scheduler",
            flush=True,
        )
    print(f"ratio of the medians: {np.median(times[1]) / np.median(times[2]):.2f}")


if __name__ == "__main__":
    experiments = {job.__name__: job for job in (limits, growth, parquet, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    experiments[parser.parse_args().experiment]()
