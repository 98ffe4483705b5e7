"""How the search scales: time limits, growth, streaming and Dask.

Each table is random, with a target that follows two of its columns. Jobs that report memory run
in a process of their own.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import infosift
from harness import Results, Timing, alone, timed
from harness.timing import peak_megabytes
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


def search(data: Any, **options: Any) -> Timing:
    return timed(infosift.discover, data, "y", **options)


def limits() -> None:
    results = Results("scale-limits")
    for rows, columns in ((100_000, 1000), (10_000_000, 20)):
        for levels in (4, None):
            run = search(table(rows, columns, levels), time_limit=10)
            results.add(
                {
                    "Table": f"{rows:,} × {columns}, {levels or 'float'} values",
                    "Seconds": run.wall,
                    "Proven size": run.result.proven_size,
                    "First set": ", ".join(run.result[0].columns),
                }
            )


def _grown(rows: int, columns: int) -> dict[str, Any]:
    frame = table(rows, columns, 4)
    before = peak_megabytes()
    run = search(frame, alpha=1, max_size=2, threads=1, time_limit=None)
    return {
        "Table": f"{rows:,} × {columns}",
        "CPU s": run.cpu,
        "MB more": run.megabytes - before,
        "Billions of rows × sets a second": rows * run.result.stats.scored / run.cpu / 1e9,
    }


def growth() -> None:
    results = Results("scale-growth")
    for shape in ((100_000, 20), (1_000_000, 20), (10_000_000, 20), (100_000, 200)):
        results.add(alone(_grown, *shape))


def _write(folder: str) -> None:
    for part in range(20):
        table(5_000_000, 10, 4, seed=part).write_parquet(Path(folder, f"{part}.parquet"))


def _streamed(folder: str) -> dict[str, Any]:
    run = search(pl.scan_parquet(folder), time_limit=None)
    found = run.result
    return {
        "Rows": found.rows,
        "CPU s": run.cpu,
        "Peak MB": run.megabytes,
        "Exact": found.exact,
        "First set": ", ".join(found[0].columns),
    }


def parquet() -> None:
    with tempfile.TemporaryDirectory() as folder:
        alone(_write, folder)
        Results("scale-parquet").add(alone(_streamed, folder))


def _on_cluster(workers: int) -> dict[str, Any]:
    from distributed import Client, LocalCluster

    frame = table(20_000, 46, 4)
    frame = frame.with_columns(y=np.random.default_rng(1).random(len(frame)) < 0.5)
    jobs: list[int] = []
    submit = Tasks.submit
    Tasks.submit = lambda tasks, job: (jobs.append(len(job)), submit(tasks, job))[1]
    shape = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **shape) as cluster, Client(cluster) as client:
        client.run(infosift.evaluate, {"x": [0, 1] * 20, "y": [0, 1] * 20}, "x", "y")
        run = search(frame, client=client, threads=1, alpha=1, max_size=5, time_limit=None)
    return {
        "Workers": workers,
        "Seconds": run.wall,
        "Exact": run.result.exact,
        "Jobs": len(jobs),
        "kB a job": np.mean(jobs) / 1e3,
        "CPU s of client and scheduler": run.cpu,
    }


def dask() -> None:
    """The target is noise, so that no bound shortens the search. Rounds alternate."""
    results = Results("scale-dask")
    for workers in (1, 2) * 2:
        results.add(alone(_on_cluster, workers))


if __name__ == "__main__":
    experiments = {job.__name__: job for job in (limits, growth, parquet, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    experiments[parser.parse_args().experiment]()
