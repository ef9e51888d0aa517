import os
import signal
import socket
import sys
from dataclasses import replace

import pytest

from benchmarks.sweep import run_sweep
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.sweep import plan, workers
from mlpviz.sweep.workers import cluster, cores

# A table, because it has to travel to the workers. Eight shapes make eight bundles.
SWEEP = plan(
    Experiment(
        "table",
        table=replace(Experiment("moons").dataset(), name="mine"),
        hidden=tuple((units,) for units in range(2, 10)),
        activation=("tanh", "relu"),
        epochs=40,
    ),
    seeds=2,
)


def untimed(evidence):
    return [record | {"seconds": 0} for record in evidence.records()]


@pytest.fixture(scope="module")
def alone():
    return untimed(run_sweep(SWEEP))


def test_two_cores_give_what_one_does(alone):
    assert len(alone) == 32
    assert untimed(run_sweep(SWEEP, cores(2))) == alone


def test_a_cluster_that_loses_one_of_two_workers_gives_the_same_results(alone):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "silence_logs": 60}
    with (
        distributed.LocalCluster(
            n_workers=2, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
        ) as local,
        cluster(local.scheduler_address) as remote,
    ):
        victim = local.workers[0]
        victim.process.on_exit = None  # or its nanny would start a new one
        busy = []

        def losing_a_worker(shared, bundles):
            for finished in remote(shared, bundles):
                if not busy and local.scheduler.workers[victim.worker_address].processing:
                    busy.append(victim.worker_address)
                    os.kill(victim.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                yield finished

        assert untimed(run_sweep(SWEEP, losing_a_worker)) == alone
        assert len(busy) == len(local.scheduler.workers) == 1
        assert busy[0] not in local.scheduler.workers


def test_a_scheduler_that_does_not_answer_is_explained(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(InputError, match="No Dask scheduler"), cluster(f"127.0.0.1:{closed.getsockname()[1]}"):
            pass


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"mlpviz\[dask\]"), cluster("unused"):
        pass
