"""Sending work to a Dask cluster.

Not through joblib's backend for Dask, which waits for ever if a worker cannot load a task or dies of it.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from condattn.core.errors import UserError, missing_extra
from condattn.core.hardware import collect_garbage_seldom
from condattn.core.mentions import mention

Call = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]  # as `joblib.delayed` makes it
_SECONDS_FOR_A_WORKER = 60


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self.n_jobs = sum(client.nthreads().values())

    def __call__(self, calls: Iterable[Call]) -> Iterator[Any]:
        import cloudpickle
        from distributed import as_completed

        futures = [self._client.submit(_perform, cloudpickle.dumps(call), pure=False) for call in calls]
        for future in as_completed(futures):
            try:
                result = future.result()
            except UserError:
                raise
            except Exception as error:
                raise UserError(
                    f"A task failed on the Dask cluster with {type(error).__name__}: {error}\n"
                    "Each worker needs the same condattn, your files at the same paths, and enough memory."
                ) from error
            yield result


def _perform(packed_call: bytes) -> Any:
    """Unpacked here, since a worker that Dask itself cannot unpack a task on shuts down."""
    collect_garbage_seldom()
    function, arguments, keywords = pickle.loads(packed_call)
    return function(*arguments, **keywords)


@contextmanager
def cluster_at(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError as error:
        raise missing_extra(mention("scheduler"), "cluster") from error
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address!r}. Start one, or check the address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError as error:
            raise UserError(f"The Dask scheduler has no workers. Start one: dask worker {address}") from error
        yield Cluster(client)
