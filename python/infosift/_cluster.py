"""Runs tasks on a Dask cluster. Every task gets one shared value, such as the coded table."""

import pickle
import queue
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeAlias, TypeVar

from infosift._errors import InputError
from infosift._extras import require

# Dask is optional, so its types cannot be named here.
Client: TypeAlias = Any

_Result = TypeVar("_Result")

_POLL_SECONDS = 0.05
# Dask warns of a task over 10 MB.
_PARCEL_BYTES = 8_000_000


def _unpack(parcels: list[bytes]) -> Any:
    return pickle.loads(b"".join(parcels))


class Tasks(Generic[_Result]):
    """Calls of `function(shared, argument)` in flight. Each should use one thread."""

    def __init__(
        self, client: Client, function: Callable[[Any, Any], _Result], shared: Any
    ) -> None:
        if not isinstance(client, require("distributed", extra="dask").Client):
            raise InputError(f"client must be a dask.distributed.Client, not {client!r}")
        self.slots: int = sum(client.nthreads().values())
        if self.slots == 0:
            raise InputError("the Dask cluster has no workers; start some, or wait for them first")
        self._client, self._function = client, function
        self._running: dict[str, Any] = {}
        self._finished: queue.SimpleQueue[str] = queue.SimpleQueue()
        # As a task rather than scattered, the value can be made again if its workers die.
        pickled = pickle.dumps(shared)
        parcels = [
            client.submit(bytes, pickled[at : at + _PARCEL_BYTES], key=_new_key())
            for at in range(0, len(pickled), _PARCEL_BYTES)
        ]
        self._shared = client.submit(_unpack, parcels, key=_new_key())

    def submit(self, argument: Any) -> None:
        future = self._client.submit(self._function, self._shared, argument, key=_new_key())
        self._running[future.key] = future
        future.add_done_callback(lambda done: self._finished.put(done.key))

    def receive(self) -> _Result | None:
        """The result of any finished call, or None after a moment without one."""
        try:
            key = self._finished.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None
        result: _Result = self._running.pop(key).result()
        return result

    def close(self) -> None:
        if self._client.status == "running":
            self._client.cancel([self._shared, *self._running.values()])


def _new_key() -> str:
    return f"infosift-{uuid.uuid4().hex}"


@contextmanager
def tasks(
    client: Client, function: Callable[[Any, Any], _Result], shared: Any
) -> Iterator[Tasks[_Result]]:
    """Whatever is still running at the end, as after Ctrl-C, is cancelled."""
    running = Tasks(client, function, shared)
    try:
        yield running
    finally:
        running.close()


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


@contextmanager
def connected(scheduler: str | None) -> Iterator[Client | None]:
    """A client for the shell's `--scheduler`, if that was given."""
    if scheduler is None:
        yield None
        return
    try:
        client = require("distributed", extra="dask").Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler: no Dask scheduler answers at {scheduler}: {error}"
        ) from None
    with client:
        yield client
