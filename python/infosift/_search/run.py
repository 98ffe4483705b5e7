"""The one call into the core for a search, on this machine's threads or on a Dask cluster."""

from contextlib import ExitStack
from typing import Any

from infosift._core import native
from infosift._core.cluster import Client, Tasks, check_client, tasks
from infosift._core.requests import Answer
from infosift._prepare.prepared import Prepared


def run_search(
    runner: native.Runner, problem: Prepared, options: dict[str, Any], client: Client | None = None
) -> Answer:
    if client is not None:
        # Here, since the core connects from another thread, where a client may seem to block.
        check_client(client)
    targets, options = problem.roles.targets, options | {"given": problem.roles.given}
    with ExitStack() as stack:

        def connect(shared: bytes) -> Tasks[bytes]:
            return stack.enter_context(tasks(client, _run_job, shared))

        return native.discover(
            runner, problem.table, targets, options, None if client is None else connect
        )


def _run_job(shared: bytes, job: bytes) -> bytes:
    return native.search_job(native.Runner(1), shared, job)
