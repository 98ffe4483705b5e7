"""The same search from threads, child processes and a Dask cluster."""

import json
import multiprocessing
import operator
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

import infosift
from infosift._core.cluster import Tasks, results
from infosift._core.running import running


def mixed_table():
    rng = np.random.default_rng(0)
    number, text = rng.normal(size=500), rng.choice(["a", "b", "c"], 500)
    gaps = [None if row % 9 == 0 else row % 4 for row in range(500)]
    return pl.DataFrame(
        {"number": number, "text": text, "gaps": gaps, "y": (number > 0) ^ (text == "a")}
    )


def search(frame):
    return infosift.discover(frame, "y", threads=2)


def test_python_threads_agree():
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(search, [mixed_table()] * 12)) == [search(mixed_table())] * 12


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="threads cannot be pinned here")
def test_the_default_threads_are_the_cores_allowed():
    def pinned_to_one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        with running(None, False) as runner:
            return runner.threads

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(pinned_to_one_core).result() == 1


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_child_processes_agree(method):
    expected = search(mixed_table())
    with multiprocessing.get_context(method).Pool(1) as pool:
        answer = pool.apply_async(infosift.discover, (mixed_table(), "y"))
        assert answer.get(timeout=60) == expected


@pytest.fixture(scope="module")
def long_search():
    """About a second of work, so that most of it leaves this process."""
    rng = np.random.default_rng(0)
    data = {f"x{at}": rng.integers(0, 3, 4000) for at in range(28)}
    data["y"] = (data["x3"] + data["x20"] > 2) ^ (rng.random(4000) < 0.3)
    options = {"data": data, "target": "y", "alpha": 2, "k": 50, "max_size": 6, "time_limit": None}
    return options, infosift.discover(**options)


def test_a_cluster_agrees_although_a_worker_is_killed(client, long_search, monkeypatch):
    options, expected = long_search
    victim = next(iter(client.run(os.getpid).values()))
    submit, jobs = Tasks.submit, []

    def submit_then_kill(tasks, job):
        submit(tasks, job)
        jobs.append(job)
        if len(jobs) == 5:
            os.kill(victim, signal.SIGKILL)

    monkeypatch.setattr(Tasks, "submit", submit_then_kill)
    found = infosift.discover(**options, client=client, threads=1)
    assert len(jobs) > 5
    assert found.exact
    assert found == expected
    client.wait_for_workers(2, timeout=120)


def test_a_cluster_keeps_a_tolerance_and_gives_the_same_list(client, long_search, monkeypatch):
    options, exact = long_search
    options, submit, jobs = options | {"tolerance": 0.002}, Tasks.submit, []
    monkeypatch.setattr(Tasks, "submit", lambda tasks, job: jobs.append(submit(tasks, job)))
    found = infosift.discover(**options, client=client, threads=1)
    assert jobs
    assert list(found) == list(infosift.discover(**options))
    missed = [d.score for d in exact if d not in found]
    assert max(missed, default=0) <= found.upper_bound <= found[-1].score + 0.002


def test_the_command_takes_a_scheduler(client, long_search, tmp_path):
    options, expected = long_search
    pl.DataFrame(options["data"]).write_parquet(tmp_path / "table.parquet")
    flags = "--target y --alpha 2 -k 50 --max-size 6 --time-limit none --format json --scheduler"
    command = ["-m", "infosift", "discover", tmp_path / "table.parquet", *flags.split()]
    output = subprocess.check_output([sys.executable, *command, client.scheduler.address])
    listed = json.loads(output)["dependencies"]
    assert [tuple(entry["columns"]) for entry in listed] == [d.columns for d in expected]


@pytest.fixture
def own_client():
    """A cluster that the test may break."""
    options = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, threads_per_worker=1, set_as_default=False, **options) as client:
        yield client


def test_waiting_for_a_result_that_died_with_the_last_worker_does_not_block(own_client):
    with Tasks(own_client, operator.add, 1) as calls:
        calls.submit(2)
        assert [task.exception() for task in calls._running.values()] == [None]
        for worker in own_client.cluster.workers.values():
            own_client.sync(worker.close)
        with ThreadPoolExecutor(1) as pool:
            received = pool.submit(calls.receive)
            try:
                assert received.result(timeout=30) in (3, None)
            finally:
                calls.close()


def test_a_failed_task_is_not_left_with_the_client(own_client):
    with pytest.raises(ZeroDivisionError), Tasks(own_client, operator.truediv, 1) as calls:
        list(results(calls, [0]))
    assert not [key for key, state in own_client.futures.items() if state.status == "error"]


@pytest.mark.parametrize(
    ("mishap", "step"), [("close", "submit"), ("close", "receive"), ("cancel", "receive")]
)
def test_a_search_that_is_cut_off_says_so(own_client, long_search, mishap, step, monkeypatch):
    go_on = getattr(Tasks, step)

    def interfere(calls, *arguments):
        own_client.close() if mishap == "close" else calls.close()
        return go_on(calls, *arguments)

    monkeypatch.setattr(Tasks, step, interfere)
    with pytest.raises(infosift.InfosiftError, match="closed, lost or restarted"):
        infosift.discover(**long_search[0], client=own_client, threads=1)


def test_a_client_lost_while_the_table_is_sent_says_so(own_client):
    class ClosingWhenPickled:
        def __reduce__(self):
            own_client.close()
            return int, ()

    with pytest.raises(infosift.InfosiftError, match="closed, lost or restarted"):
        Tasks(own_client, operator.add, ClosingWhenPickled())


def test_a_client_that_cannot_serve_is_refused(own_client):
    async def from_the_event_loop():
        infosift.discover(mixed_table(), "y", client=own_client)

    with pytest.raises(infosift.InfosiftError, match="blocking"):
        own_client.sync(from_the_event_loop)
    own_client.close()
    with pytest.raises(infosift.InfosiftError, match="is closed"):
        infosift.discover(mixed_table(), "y", client=own_client)


def test_an_adaptive_cluster_without_workers_grows():
    shape = {"n_workers": 0, "processes": False, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(protocol="tcp", host="127.0.0.1", **shape) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="50ms")
        with Client(cluster, set_as_default=False) as client:
            assert not client.nthreads()
            assert infosift.profile(mixed_table(), client=client) == infosift.profile(mixed_table())
