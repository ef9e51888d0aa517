"""One visitor's session, in their browser's worker."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from time import perf_counter
from typing import Any

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.hosts.channel import Channel
from mlpviz.session import Equipment, Session
from mlpviz.session.equipment import FEATURES, GivenTable
from mlpviz.session.race import DIGITS
from mlpviz.stage.requests import SPEEDS
from mlpviz.stage.turns import TURNS
from mlpviz.storage.saved import load

OWN = Path("/site")  # what the site's author has added, in folders with these names:
DATA, LESSONS, PLUGINS, TABLE = "data", "lessons", "plugins", "table"
OPENING = OWN / "opening.mlpviz"  # the recorded race as a saved run, which the build makes
# Shares of the time that frames play for. Coarse frames cost about a third, so the two must lie further apart.
TOO_SLOW, QUICK_AGAIN = 0.85, 0.2


def equip(own: Path = OWN) -> Equipment:
    os.environ["MLPVIZ_DATA"] = str(own / DATA)
    if (own / LESSONS).is_dir():
        os.environ["MLPVIZ_LESSONS"] = str(own / LESSONS)
    for file in sorted((own / PLUGINS).glob("*/*")):
        from mlpviz.plugins import load_plugin

        load_plugin(file)
    table = next((GivenTable(file.name, partial(_race_in, file)) for file in (own / TABLE).glob("*")), None)
    return Equipment(frozenset(FEATURES), table, digits="digits")


@cache
def _race_in(file: Path) -> Experiment:
    return load(file).experiment


class Pace:
    """Whether this machine makes frames more slowly than they play."""

    def __init__(self) -> None:
        self.slow, self._share = False, 0.5

    def note(self, made_in: float, plays_for: float) -> None:
        # One batch that had to catch up, or met a collection, is not yet a slow machine.
        self._share += 0.3 * (min(made_in / plays_for, 1.5) - self._share)
        self.slow = self._share > (QUICK_AGAIN if self.slow else TOO_SLOW)


class Visit:
    def __init__(self, start: dict[str, Any], post: Callable[[str, list[bytes]], object]) -> None:
        """`start` is what web/site.js says of the tab: its root, its address and the memo that it has kept."""
        self.session = Session(root=start["root"], embedded=start["embedded"], equipment=equip())
        if start.get("made"):
            self.session.recall(start["made"], start.get("moments") or "{}")
        self._channel = Channel(self.session, lambda reply, content: post(json.dumps(reply), content), memo=True)
        self._pace, self._warm = Pace(), False

    def hear(self, text: str, buffers: Sequence[bytes] = ()) -> None:
        message, began = json.loads(text), perf_counter()
        self._channel.hear(message, buffers)
        if message["kind"] == "answer" and message["name"] == "stage":
            self._keep_pace(message.get("value") or {}, perf_counter() - began)
        elif message["kind"] == "answer" and self.session.page == DIGITS and not self._warm:
            self._warm_the_reader()

    def catch_up(self, shown: float, sent: float) -> None:
        """Go to where the recorded opening has got. Its checkpoints spare a cold Python seconds of training."""
        race = self.session.desk.race
        race.run.inherit(load(OPENING))
        race.run.seek(sent)
        race.playhead.shown, race.playhead.sent = shown, sent

    def _keep_pace(self, request: dict[str, Any], seconds: float) -> None:
        head, speed = self.session.desk.playhead, SPEEDS.get(request.get("speed", ""))
        if head and speed and not request.get("seek") and (plays_for := (head.sent - request["epoch"]) / speed) > 0:
            self._pace.note(seconds, plays_for)
            TURNS.slow = self._pace.slow

    def _warm_the_reader(self) -> None:
        """Its weights come, and its code is compiled, while the visitor reaches for the pen."""
        from mlpviz.handwriting import evidence, read_strokes

        self._warm = True
        with suppress(InputError):  # the first stroke will meet it too, and say so
            for digit in read_strokes([[[100, 60], [220, 60], [140, 250]]]).digits:
                evidence(digit)
