"""The table of one set, and the call for a search, here or on a Dask cluster."""

from contextlib import ExitStack
from typing import Any

from infosift._base.names import Names, resolve
from infosift._core import native
from infosift._core.cluster import Client, Tasks, check_client
from infosift._core.requests import Answer
from infosift._encode.coder import Bins
from infosift._prepare.loading import opened
from infosift._prepare.prepared import Prepared, prepare
from infosift._read import Data
from infosift._results.dependency import Dependency


def prepare_set(
    data: Data, columns: Names | Dependency, target: Names, bins: Bins, **options: Any
) -> tuple[Prepared, int]:
    """Also the number of columns that the set could have been picked from.

    A result is coded as it was when it was found.
    """
    table, pinned = opened(data), {}
    if isinstance(columns, Dependency):
        pinned = {name: columns.edges.get(name) for name in columns.columns}
        origin, columns = columns.origin, columns.columns
        if origin and bins == "auto" and origin.target == resolve(target, table.names, "target"):
            pinned |= {name: origin.target_edges.get(name) for name in origin.target}
    names = resolve(columns, table.names, "columns")
    problem = prepare(
        table, target, columns=names, given=names, bins=bins, pinned=pinned, **options
    )
    return problem, len(table.names) - len(problem.roles.in_use) + len(names)


def run_search(
    runner: native.Runner, problem: Prepared, options: dict[str, Any], client: Client | None = None
) -> Answer:
    if client is not None:
        # Here, since the core connects from another thread, where a client may seem to block.
        check_client(client)
    targets, options = problem.roles.targets, options | {"given": problem.roles.given}
    with ExitStack() as stack:

        def connect(shared: bytes) -> Tasks[bytes]:
            return stack.enter_context(Tasks(client, _run_job, shared))

        return native.discover(
            runner, problem.table, targets, options, None if client is None else connect
        )


def _run_job(shared: bytes, job: bytes) -> bytes:
    return native.search_job(native.Runner(1), shared, job)
