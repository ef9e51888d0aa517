import weakref

import numpy as np
import pytest

import mlpviz
from mlpviz.errors import InputError, within_memory
from mlpviz.storage.saved import to_bytes


def refuse(*arguments, **keywords):
    raise MemoryError


@pytest.mark.parametrize(
    ("place", "action"),
    [
        ("numpy.zeros", lambda run, saved: mlpviz.train("moons", epochs=1)),
        ("mlpviz.core.trainer.Trainer.step", lambda run, saved: run.seek(2)),
        ("numpy.empty", lambda run, saved: mlpviz.results(run)),
        ("numpy.zeros", lambda run, saved: run.predict([[0, 0]])),
        ("numpy.save", lambda run, saved: to_bytes(run)),
        ("numpy.frombuffer", lambda run, saved: mlpviz.load(saved)),  # a sound file must not be called damaged
        ("mlpviz.core.trainer.Trainer.step", lambda run, saved: mlpviz.MLPClassifier().fit([[0], [1]], [0, 1])),
    ],
    ids=["train", "seek", "results", "predict", "save", "load", "fit"],
)
def test_too_little_memory_is_an_input_error(monkeypatch, place, action):
    run = mlpviz.train("moons", epochs=1)
    saved = to_bytes(run)
    with pytest.raises(InputError, match="more memory"), monkeypatch.context() as patch:
        patch.setattr(place, refuse)
        action(run, saved)


def test_the_error_keeps_no_array_alive():
    arrays = []

    @within_memory
    def allocate(given):
        made = np.zeros(1)
        arrays.extend(map(weakref.ref, (given, made)))
        raise MemoryError

    with pytest.raises(InputError) as kept:
        allocate(np.zeros(1))
    assert kept.value and [array() for array in arrays] == [None, None]
