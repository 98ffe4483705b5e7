"""The one call into the core for a search, on this machine's threads or on a Dask cluster."""

from contextlib import ExitStack
from dataclasses import replace

from infosift._core import native
from infosift._core.cluster import Client, Tasks, check_client, tasks
from infosift._core.requests import Found, Query
from infosift._prepare.prepared import Prepared


def run_search(
    runner: native.Runner, problem: Prepared, query: Query, client: Client | None = None
) -> Found:
    if client is not None:
        # Here, since the core connects from another thread, where a client may seem to block.
        check_client(client)
    roles = problem.roles
    query = replace(query, target=roles.targets, given=roles.given)
    with ExitStack() as stack:

        def connect(shared: bytes) -> Tasks[bytes]:
            return stack.enter_context(tasks(client, _run_job, shared))

        return native.discover(runner, problem.table, query, None if client is None else connect)


def _run_job(shared: bytes, job: bytes) -> bytes:
    return native.search_job(native.Runner(1), shared, job)
