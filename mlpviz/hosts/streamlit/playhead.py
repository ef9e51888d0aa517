"""Where one viewer is in one run, as far as the server has heard."""

from dataclasses import dataclass, field

from mlpviz.stage.requests import Request


@dataclass
class Playhead:
    request: Request = field(default_factory=Request)
    shown: float = 0  # the frame on screen: exact while paused, a moment behind while playing
    sent: float = 0  # the last frame that the browser was given
    playing: bool = True
    visited: bool = False
    opening: str = ""  # marks one opening of a saved run, which may be of the very race on screen

    def follow(self, request: Request, sent: float | None = None) -> None:
        self.request, self.playing, self.visited = request, request.playing, True
        self.sent = self.sent if sent is None else sent
        self.shown = self.sent if request.seek and sent is not None else request.shown

    def resume(self, request: Request, speed: str, lane: int) -> Request:
        """The request to answer for a stage that does not hold this run yet. It keeps the look that it had."""
        known = self.request if self.visited else Request(speed=speed, lane=lane)
        kept = request if request.id else known
        wanted: dict[str, object] = {
            "epoch": self.shown,
            "shown": self.shown,
            "head": max(known.head, self.shown),
            "playing": self.playing,
        }
        wanted |= {"seek": True, "step": 0, "speed": known.speed, "lane": known.lane, "options": kept.options}
        return request.model_copy(update=wanted | {"dark": kept.dark, "scene": ""})
