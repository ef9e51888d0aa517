import json
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.boards.race import MapBoard
from mlpviz.stage.playback import Batch
from mlpviz.stage.requests import Request
from mlpviz.stage.turns import TURNS, LeftTheQueue, Turns
from mlpviz.training.run import Run

SMALL = Experiment(points=80, hidden=((3,),), batch_size=(5,))


def release_once_queued(turns):
    while not (turns._waiting or turns._urgent):
        time.sleep(0.001)
    turns.release_the_impatient()


def test_turns_go_one_at_a_time_with_urgent_work_first():
    turns, order = Turns(), []

    def work(name):
        with turns.take(urgent=name == "urgent"):
            order.append(name)

    threads = [threading.Thread(target=work, args=(name,)) for name in ("first", "second", "urgent")]
    with turns.take():
        for queued, thread in enumerate(threads, 1):
            thread.start()
            while len(turns._waiting) + len(turns._urgent) < queued:
                time.sleep(0.001)
        assert not order
    for thread in threads:
        thread.join()
    assert order == ["urgent", "first", "second"]


def test_whoever_leaves_the_queue_holds_no_one_up():
    turns = Turns()

    def wait():
        with turns.take(patient=lambda: False):
            pass

    with ThreadPoolExecutor() as pool, turns.take():
        waiting = pool.submit(wait)
        release_once_queued(turns)
        assert isinstance(waiting.exception(), LeftTheQueue)
    with turns.take():
        assert not turns._waiting


@pytest.mark.parametrize(("seek", "urgent", "waits"), [(False, False, False), (False, True, True), (True, False, True)])
def test_only_frames_that_no_one_is_watching_for_leave_the_queue(seek, urgent, waits):
    batch = Batch(Run(SMALL), MapBoard(), Request(seek=seek))
    with ThreadPoolExecutor() as pool, TURNS.take():
        pool.submit(batch.make, lambda: False, urgent)
        release_once_queued(TURNS)
    assert len(batch.frames) == waits


@pytest.mark.parametrize(("wait", "step"), [(0, 0.5), (2, 0.25)])
def test_in_a_throng_the_race_moves_in_smaller_steps(monkeypatch, wait, step):
    monkeypatch.setattr(TURNS, "wait", wait)
    monkeypatch.setattr("mlpviz.stage.playback.FRAME_TRAINING_SECONDS", 60)  # however slow the machine is
    (frame,) = Batch(Run(SMALL), MapBoard(), Request(seek=False)).make().frames
    assert json.loads(frame[8 : 8 + struct.unpack_from("<I", frame)[0]])["epoch"] == step
