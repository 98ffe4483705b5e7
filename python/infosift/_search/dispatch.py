"""Runs a search on this machine's threads or on a Dask cluster."""

from infosift import _native
from infosift._cluster import Client, tasks
from infosift._search.query import CodedTable, Query


def run_search(
    runner: _native.Runner, table: CodedTable, query: Query, client: Client | None
) -> _native.Found:
    if client is None:
        return _native.search(runner, table, query)
    with tasks(client, _run_job, (table, query)) as transport:
        return _native.search(runner, table, query, transport)


def _run_job(search: tuple[CodedTable, Query], job: bytes) -> bytes:
    return _native.search_job(_native.Runner(1), *search, job)
