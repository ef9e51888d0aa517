import json
import struct
import threading
import time

import pytest

from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.boards.race import MapBoard
from mlpviz.stage.playback import Batch
from mlpviz.stage.requests import Request
from mlpviz.stage.turns import TURNS, LeftTheQueue, Turns
from mlpviz.training.run import Run

SMALL = Experiment(points=80, hidden=((3,),), batch_size=(5,))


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
    with turns.take(), pytest.raises(LeftTheQueue), turns.take(patient=lambda: False):
        pass
    with turns.take(patient=lambda: False):  # it would leave if it had to wait
        assert not turns._waiting


def test_frames_that_are_no_longer_wanted_are_not_waited_for_but_a_seek_is():
    run = Run(SMALL)
    with TURNS.take():
        playing = Batch(run, MapBoard(), Request(seek=False, count=5)).make(lambda: False)
        assert (playing.frames, playing.epoch) == ([], 0)
        seeking = Batch(run, MapBoard(), Request(epoch=0.5))
        thread = threading.Thread(target=seeking.make, args=(lambda: False,))
        thread.start()
        thread.join(0.1)
        assert thread.is_alive()
    thread.join()
    assert seeking.frames or seeking.header["catchingUp"]


@pytest.mark.parametrize(("crowd", "step"), [(0, 0.5), (25, 0.25)])
def test_in_a_throng_the_race_moves_in_smaller_steps(monkeypatch, crowd, step):
    monkeypatch.setattr(TURNS, "crowd", crowd)
    monkeypatch.setattr("mlpviz.stage.playback.FRAME_TRAINING_SECONDS", 60)  # however slow the machine is
    (frame,) = Batch(Run(SMALL), MapBoard(), Request(seek=False)).make().frames
    assert json.loads(frame[8 : 8 + struct.unpack_from("<I", frame)[0]])["epoch"] == step
