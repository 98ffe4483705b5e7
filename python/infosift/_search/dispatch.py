"""Runs a search on this machine's threads or on a Dask cluster."""

from infosift._core import native
from infosift._core.cluster import Client, tasks
from infosift._core.requests import CodedTable, Query


def run_search(
    runner: native.Runner, table: CodedTable, query: Query, client: Client | None
) -> native.Found:
    if client is None:
        return native.search(runner, table, query)
    with tasks(client, _run_job, (table, query)) as transport:
        return native.search(runner, table, query, transport)


def _run_job(search: tuple[CodedTable, Query], job: bytes) -> bytes:
    return native.search_job(native.Runner(1), *search, job)
