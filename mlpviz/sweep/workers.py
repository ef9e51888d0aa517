"""Where bundles train: on this machine's cores or on a Dask cluster. Both run `train_bundle` on one BLAS thread."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from mlpviz.errors import InputError, OutOfMemory, quoted
from mlpviz.experiment.experiment import Experiment
from mlpviz.sweep.bundles import Bundle, train_bundle
from mlpviz.sweep.evidence import Finished, Workers

CONNECT_SECONDS = 10
TRIES = 3  # pools of workers in a row that may die without finishing a bundle


def cores(jobs: int | None = None) -> Workers:
    """This many processes; by default, one for each core. A killed one's bundles start again in a new one."""

    def train(shared: Experiment, bundles: Sequence[Bundle]) -> Iterator[Finished]:
        count, left, losses = min(jobs or cpu_count(), len(bundles)), dict.fromkeys(bundles), 0
        while left:
            try:
                for finished in _train_in_processes(count, shared, list(left)):
                    del left[finished[0]]
                    losses = 0
                    yield finished
            except BrokenProcessPool as error:
                losses += 1
                if losses == TRIES:
                    raise InputError(
                        "The sweep's worker processes keep being killed, most likely for lack of memory. "
                        "Finished runs are kept: run the same command with fewer --jobs to go on."
                    ) from error
            except OutOfMemory as error:
                if count == 1:
                    raise
                raise OutOfMemory(f"{error} Fewer --jobs may be enough; finished runs are kept.") from None

    return train


def _train_in_processes(count: int, shared: Experiment, bundles: Sequence[Bundle]) -> Iterator[Finished]:
    with (
        threadpool_limits(1),
        parallel_config("loky", inner_max_num_threads=1, initializer=_follow, initargs=(os.getpid(),)),
    ):
        parallel = Parallel(count, return_as="generator_unordered", batch_size=1)
        # Workers inherit this. Ctrl-C reaches them too, and one that is still starting would print a traceback.
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            finished = parallel(delayed(train_bundle)(shared, bundle) for bundle in bundles)
        finally:
            signal.signal(signal.SIGINT, before)
        yield from finished


def _follow(parent: int) -> None:
    """End this worker when its sweep is killed; left alone it would compute on for nobody."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # elsewhere an orphan keeps its parent's number
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """The workers of a Dask scheduler, which hands a lost worker's bundles to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Install it with: pip install "mlpviz[dask]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {quoted(address, 100)}. Check the address, as in tcp://host:8786."
        ) from error
    with client:
        yield partial(_train_on_cluster, client)


def _train_on_cluster(client: Any, shared: Experiment, bundles: Sequence[Bundle]) -> Iterator[Finished]:
    from distributed import KilledWorker, as_completed

    # A table travels once. Scattered data would die with its worker, but the scheduler can repeat a task.
    sent = client.submit(partial(copy, shared), pure=False)
    futures = [client.submit(_train_on_worker, sent, bundle, pure=False) for bundle in bundles]
    try:
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
            future.release()
    except (CancelledError, KilledWorker, OSError) as error:
        raise InputError(
            "The cluster was lost, or its workers keep dying. Finished runs are kept: run the same command to go on."
        ) from error


def _train_on_worker(shared: Experiment, bundle: Bundle) -> Finished:
    threadpool_limits(1)  # never restored, because the worker's other threads may be training
    return train_bundle(shared, bundle)
