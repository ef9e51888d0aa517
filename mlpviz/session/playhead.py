"""Where one viewer is in one run, as far as the session has heard."""

from secrets import token_hex

from pydantic import BaseModel, ConfigDict, Field

from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.requests import Epoch, LaneNumber, Name, Request, Speed


def opening_lane(experiment: Experiment) -> int:
    """The first lane at the rule's own range, which is the one that the others are measured against."""
    return next((number for number, lane in enumerate(experiment.lanes) if lane.init_scale == 1), 0)


class Playhead(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    shown: Epoch = 0  # the frame on screen: exact while paused, a moment behind while playing
    sent: Epoch = 0  # the last frame that the browser was given
    furthest: Epoch = 0
    playing: bool = True
    lane: LaneNumber = 0
    speed: Speed | None = None  # until the viewer has one, the run's usual speed
    # A stage that holds another token drops what it has, and starts where the session says.
    token: Name = Field(default_factory=lambda: token_hex(4))

    @property
    def now(self) -> float:
        """Where a change starts: while playing, after the frames that the browser holds, so that they stay true."""
        return self.sent if self.playing else self.shown

    def jump(self, epoch: float, playing: bool) -> None:
        self.shown = self.sent = epoch
        self.playing, self.token = playing, token_hex(4)

    def hear(self, request: Request) -> None:
        self.playing, self.lane, self.speed, self.furthest = request.playing, request.lane, request.speed, request.head
        self.shown = request.epoch if request.seek else request.shown
        if request.seek:
            self.sent = request.epoch

    def served(self, request: Request, epoch: float) -> None:
        self.sent = epoch
        if request.seek:
            self.shown = epoch
