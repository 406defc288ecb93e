"""A Dask cluster as a batch's workers. Importing this needs the `cluster` extra."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from attrs import frozen
from distributed import Client, KilledWorker

from forklore.events.errors import ForkloreError

_CONNECT_SECONDS = 5
_POLL_SECONDS = 1
PATIENCE = 30
"""Seconds to wait while there is no worker, since one that has died may be restarted."""


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError) as error:
            raise ForkloreError(f"no Dask scheduler answers at {address}: {error}") from None

    def close(self) -> None:
        self._client.close()

    def threads(self) -> int:
        """How many jobs it can run at once, as soon as that is any."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                if threads := sum(self._client.nthreads().values()):
                    return int(threads)
            except OSError as error:
                raise ForkloreError(f"the scheduler at {self._address} was lost: {error}") from None
            if time.monotonic() > deadline:
                raise ForkloreError(
                    f"the Dask scheduler at {self._address} has had no worker for {PATIENCE} seconds"
                )
            time.sleep(_POLL_SECONDS / 10)

    def submit(self, function: Callable[..., Any], *arguments: object) -> "_Sent":
        # Dask looks inside tuples and lists for tasks of its own, but not inside a partial.
        return _Sent(self, self._client.submit(partial(function, *arguments), pure=False))


@frozen
class _Sent:
    _cluster: Cluster
    _future: Any

    def result(self) -> Any:
        """Left to itself, Dask would wait for ever for a worker to come back."""
        while True:
            try:
                with suppress(TimeoutError):
                    return self._future.result(timeout=_POLL_SECONDS)
            except KilledWorker as error:
                raise ForkloreError(
                    f"the same runs killed {error.allowed_failures + 1} Dask workers in turn; "
                    "their logs may say why, such as too little memory"
                ) from None
            self._cluster.threads()
