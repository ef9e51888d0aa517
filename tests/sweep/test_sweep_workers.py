import os
import signal
import socket
import sys
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace

import pytest

from benchmarks.sweep import run_sweep
from mlpviz.errors import InputError, OutOfMemory
from mlpviz.experiment.experiment import Experiment
from mlpviz.sweep import Evidence, plan, workers
from mlpviz.sweep.bundles import train_bundle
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


@pytest.mark.skipif(os.name != "posix", reason="only there is it inherited")
def test_ctrl_c_is_left_to_the_sweep_itself(monkeypatch):
    before = signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(workers, "train_bundle", lambda shared, bundle: (bundle, signal.getsignal(signal.SIGINT)))
    bundles = Evidence(SWEEP).pending()
    assert {handler for _, handler in cores(2)(SWEEP.experiment, bundles)} == {signal.SIG_IGN}
    assert {handler for _, handler in cores(1)(SWEEP.experiment, bundles)} == {before}


def killing(marks, times):
    """A `train_bundle` that kills its own process at the fourth bundle, the first few times."""

    def train(shared, bundle):
        if bundle.lanes[0].hidden == (5,) and (count := len(list(marks.iterdir()))) < times:
            (marks / str(count)).touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return train_bundle(shared, bundle)

    return train


def test_a_killed_worker_costs_no_run_and_repeats_none(alone, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "train_bundle", killing(tmp_path, 1))
    evidence = Evidence(SWEEP)
    assert len(list(evidence.gather(cores(2)))) == 8
    assert untimed(evidence) == alone and (tmp_path / "0").exists()


@pytest.mark.parametrize(("error", "pools"), [(BrokenProcessPool, 1 + workers.TRIES), (OutOfMemory, 1)])
def test_workers_that_cannot_live_are_explained_and_what_they_finished_is_kept(monkeypatch, error, pools):
    started = []

    def dying(count, shared, bundles):
        started.append(count)
        if len(started) < pools - 1 or pools == 1:
            yield train_bundle(shared, bundles[0])
        raise error

    monkeypatch.setattr(workers, "_train_in_processes", dying)
    evidence = Evidence(SWEEP)
    with pytest.raises(InputError, match="ewer --jobs"):
        list(evidence.gather(cores(2)))
    assert len(started) == pools and evidence.done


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
