"""Runs tasks on a Dask cluster. Every task gets one shared value, such as the coded table."""

import math
import pickle
import queue
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any, Generic, Self, TypeAlias, TypeVar

from infosift._base.extras import require
from infosift._doubts import warn_of
from infosift._exceptions import InfosiftError, InputError

# Dask is optional, so its types cannot be named here.
Client: TypeAlias = Any

_Result = TypeVar("_Result")

_POLL_SECONDS = 0.05
_RECOUNT_SECONDS = 1
_PATIENCE_SECONDS = 10
# An adaptive cluster starts workers only once it has tasks for them.
_SLOTS_BEFORE_WORKERS = 4
# Dask warns of a task over 10 MB.
_PARCEL_BYTES = 8_000_000
_CUT_OFF = "the Dask cluster was closed, lost or restarted during the call; run it again"


def _unpack(parcels: list[bytes]) -> Any:
    return pickle.loads(b"".join(parcels))


def check_client(client: Client) -> None:
    if not isinstance(client, require("distributed", extra="dask").Client):
        raise InputError(f"client must be a dask.distributed.Client, not {client!r}")
    if client.asynchronous:
        raise InputError("client must be a blocking Dask client; make one without asynchronous=")
    if client.status != "running":
        raise InputError(f"the Dask client is {client.status}; connect a new one")


class Tasks(Generic[_Result]):
    """Calls of `function(shared, argument)` in flight. Each should use one thread."""

    def __init__(
        self, client: Client, function: Callable[[Any, Any], _Result], shared: Any
    ) -> None:
        check_client(client)
        self._threads, self._counted_at = 0, -math.inf
        self._warn_at = time.monotonic() + _PATIENCE_SECONDS
        self._client, self._function = client, function
        self._running: dict[Future[_Result], Any] = {}
        self._finished: queue.SimpleQueue[Future[_Result]] = queue.SimpleQueue()
        # As a task rather than scattered, the value can be made again if its workers die.
        pickled = pickle.dumps(shared)
        with self._reporting_loss():
            parcels = [
                client.submit(bytes, pickled[at : at + _PARCEL_BYTES], key=_new_key())
                for at in range(0, len(pickled), _PARCEL_BYTES)
            ]
            self._shared = client.submit(_unpack, parcels, key=_new_key())

    @property
    def slots(self) -> int:
        """How many calls can run at once. It grows with the cluster."""
        if time.monotonic() > self._counted_at + _RECOUNT_SECONDS:
            with self._reporting_loss():
                self._threads = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
        return self._threads or _SLOTS_BEFORE_WORKERS

    def submit(self, argument: Any) -> None:
        import asyncio  # Slow to load, and only a cluster needs it.

        with self._reporting_loss():
            task = self._client.submit(self._function, self._shared, argument, key=_new_key())
        # A finished task's result can still be lost with its worker. Waiting for it again on this
        # thread would shut out Ctrl-C and the time limit, so the client's own loop does the wait.
        fetch = asyncio.run_coroutine_threadsafe(self._fetch(task), self._client.loop.asyncio_loop)
        self._running[fetch] = task
        fetch.add_done_callback(self._finished.put)

    async def _fetch(self, task: Any) -> _Result:
        result: _Result = await self._client.gather(task, asynchronous=True)
        return result

    def receive(self) -> _Result | None:
        """The result of any finished call, or None after a moment without one."""
        if self._client.status != "running":
            raise InfosiftError(_CUT_OFF)
        try:
            fetch = self._finished.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            if time.monotonic() > self._warn_at:
                self._warn_at = math.inf
                if not self._client.nthreads():
                    warn_of("no_workers")
            return None
        with self._reporting_loss():
            result = fetch.result()
        # A failed task stays listed, or Dask would keep its traceback and so the table.
        del self._running[fetch]
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_failure: object) -> None:
        self.close()

    def close(self) -> None:
        """Whatever is still running, as after Ctrl-C, is cancelled."""
        if self._client.status == "running":
            with self._reporting_loss():
                self._client.cancel([self._shared, *self._running.values()])

    @contextmanager
    def _reporting_loss(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise InfosiftError(_CUT_OFF) from error
            raise


def _new_key() -> str:
    return f"infosift-{uuid.uuid4().hex}"


def results(running: Tasks[_Result], arguments: Iterable[Any]) -> Iterator[_Result]:
    """Submits a call for each argument, and yields the results as they arrive."""
    waiting = 0
    for argument in arguments:
        running.submit(argument)
        waiting += 1
    while waiting:
        if (result := running.receive()) is not None:
            waiting -= 1
            yield result


def connected(scheduler: str) -> Client:
    """A client for the shell's `--scheduler`."""
    try:
        return require("distributed", extra="dask").Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler: no Dask scheduler answers at {scheduler}: {error}"
        ) from None
