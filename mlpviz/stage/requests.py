"""What a browser component may send. It is input like any other, so every field is bounded."""

from itertools import pairwise
from math import dist, inf
from typing import Annotated, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from mlpviz.data.limits import MAX_CLASSES
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.settings import ERASE, MAX_EPOCHS

# Epochs a second.
SPEEDS = {
    "single updates": 0,
    "0.2 epochs/s": 0.2,
    "1 epoch/s": 1,
    "2 epochs/s": 2,
    "3 epochs/s": 3,
    "10 epochs/s": 10,
    "30 epochs/s": 30,
    "120 epochs/s": 120,
    "flat out": inf,
}
LONGEST_DRAWING = 100_000  # pad pixels of line, each point counting 3; the pad stops at less
Epoch = Annotated[float, Field(ge=0, le=MAX_EPOCHS)]
Name = Annotated[str, Field(max_length=80)]
Count = Annotated[int, Field(ge=0, le=10**12)]
Amount = Annotated[float, Field(ge=-1e6, le=1e6)]
Whole = Annotated[int, Field(ge=-(10**6), le=10**6)]
LaneNumber = Annotated[int, Field(ge=0, le=1000)]
Place = Annotated[int, Field(ge=0, le=10**6)]
Wiring = Literal["add_unit", "remove_unit", "add_layer", "remove_layer", "switch", "type", "untype"]
Options = Annotated[dict[Name, bool | Whole | Amount | Name], Field(max_length=60)]


def _known(speed: str) -> str:
    if speed not in SPEEDS:
        raise ValueError("unknown speed")
    return speed


def _readable_in_time(strokes: list[list[list[float]]]) -> list[list[list[float]]]:
    if sum(3 + dist(a, b) for stroke in strokes for a, b in pairwise(stroke)) > LONGEST_DRAWING:
        raise ValueError("the drawing is too long")
    return strokes


Speed = Annotated[Name, AfterValidator(_known)]
_Point = Annotated[list[Annotated[float, Field(ge=-2000, le=2000)]], Field(min_length=2, max_length=2)]
_Stroke = Annotated[list[_Point], Field(min_length=1, max_length=2000)]
Strokes = Annotated[list[_Stroke], Field(max_length=100), AfterValidator(_readable_in_time)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, strict=True)


class Action(Message):
    """Something done on the stage that changes the experiment or the page. Resent until its number is acknowledged."""

    number: Count
    kind: Literal["restart", "reseed", "share", "paint", "clear", "extend"] | Wiring
    epoch: Epoch = 0
    x: Annotated[float, Field(ge=-1000, le=1000)] = 0
    y: Annotated[float, Field(ge=-1000, le=1000)] = 0
    label: Annotated[int, Field(ge=ERASE, lt=MAX_CLASSES)] = 0
    lane: LaneNumber = 0
    layer: Place = 0  # these three count from 1, as `typed_weights` does; to "switch", `source` is an input's number
    source: Place = 0
    unit: Place = 0
    text: Name = ""

    @property
    def makes_history(self) -> bool:
        """Whether Back should lead to what was there before it."""
        return self.kind == "reseed" or (self.kind in get_args(Wiring) and self.kind != "type")


class Request(Message):
    id: Name = ""
    client: Name = ""
    scene: Name = ""  # the one that the browser holds
    origin: Name = ""
    epoch: Epoch = 0  # with `seek`, the frame wanted; otherwise the frame to go on from
    seek: bool = True
    step: Annotated[int, Field(ge=-100, le=100)] = 0  # updates to add to the epoch
    count: Annotated[int, Field(ge=1, le=60)] = 1
    speed: Speed = "30 epochs/s"
    playing: bool = True
    dragging: bool = False
    shown: Epoch = 0
    head: Epoch = 0
    lane: LaneNumber = 0
    dark: bool = False
    options: Options = {}
    actions: Annotated[list[Action], Field(max_length=200)] = []


class Unit(Message):
    layer: Annotated[int, Field(ge=1, le=100)]  # the one after the hidden layers is the outputs
    unit: Annotated[int, Field(ge=0, le=10**6)]


class SymbolChange(Message):
    """Resent until its number is acknowledged."""

    number: Count
    kind: Literal["add", "remove", "rename", "new", "drop", "race", "examples", "leave"]
    symbol: Annotated[int, Field(ge=0, le=100)] = 0
    strokes: Strokes = []  # to add
    text: Annotated[str, Field(max_length=2000)] = ""  # a name, or the drawing to remove


class Drawing(Message):
    id: Name = ""
    client: Name = ""
    teaching: bool = False  # it is from the pad for symbols, which has a drawing of its own
    strokes: Strokes | None = None  # in the pad's pixels; None while it shows a picture
    passing: bool = False  # the strokes are to be read but not kept, like the opening example
    moving: bool = False  # the pen is down, and more will follow
    chosen: Annotated[int, Field(ge=-1, le=1000)] = -1  # the digit to explain; -1 is the last
    pointed: Unit | None = None
    wanted: Annotated[int, Field(ge=0, le=9)] | None = None  # the answer to fool the network into
    narrow: bool | None = None  # the screen has no room for a sidebar
    changes: Annotated[list[SymbolChange], Field(max_length=200)] = []


class SweepAction(Message):
    number: Count
    kind: Literal["cancel", "resume", "watch"]
    arm: Whole = 0


class SweepRequest(Message):
    """Asks for a moment's more training, and the chart after it."""

    id: Name = ""
    client: Name = ""
    sweep: Name = ""  # the key of the one on screen
    action: SweepAction | None = None


Kind = TypeVar("Kind", bound=Message)


def parse(kind: type[Kind], value: object) -> Kind:
    try:
        return kind.model_validate({} if value is None else value)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "message"
        raise InputError(f"The page sent a message that was refused, at {quoted(field)}: {first['msg']}.") from None
