"""The steps between a picture and the network's input that can be switched off, to show why they matter."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Steps:
    polarity: bool = True
    lighting: bool = True
    lines: bool = True
    separate: bool = True
    crop: bool = True
    thickness: bool = True
    slant: bool = True
    centre: bool = True
    average: bool = True


ALL_STEPS = Steps()

PICTURES, BOTH = ("picture",), ("drawing", "picture")


@dataclass(frozen=True)
class StepHelp:
    label: str
    text: str
    sources: tuple[str, ...]  # what it acts on: "drawing", "picture" or both
    example: str  # the name in EXAMPLES of a picture that is misread without it

    def __iter__(self) -> Iterator[str]:
        """Unpacks as the words to show: `label, text`."""
        return iter((self.label, self.text))


STEP_HELP = {
    "polarity": StepHelp(
        "Detect ink colour",
        "Finds out whether the ink is dark or light. Off: it is taken to be dark.",
        PICTURES,
        "Chalk",
    ),
    "lighting": StepHelp(
        "Even out the light",
        "Compares each pixel with the paper around it, so that shadows vanish.",
        PICTURES,
        "Ruled paper in shadow",
    ),
    "lines": StepHelp(
        "Remove ruling", "Erases ruled lines, squares and the boxes of forms.", PICTURES, "Boxes on a form"
    ),
    "separate": StepHelp(
        "Separate digits", "Groups strokes into digits and drops specks. Off: all ink is one digit.", BOTH, "Two rows"
    ),
    "crop": StepHelp(
        "Crop and scale",
        "Fits each digit into 20×20 pixels. Off: the whole picture is shrunk to 28×28.",
        BOTH,
        "Pencil on squares",
    ),
    "thickness": StepHelp(
        "Even out the pen",
        "Thickens hairlines and thins markers, to the width that the network knows.",
        BOTH,
        "Hairline",
    ),
    "slant": StepHelp(
        "Straighten",
        "Levels a steep row, turns a page that lies on its side, and shears a leaning digit upright.",
        BOTH,
        "Uphill",
    ),
    "centre": StepHelp(
        "Centre by mass",
        "Puts the ink's centre of mass in the middle. Off: the digit sits in a corner.",
        BOTH,
        "Red marker",
    ),
    "average": StepHelp(
        "Average over nudges",
        "Where it is in doubt, reads turned and resized copies too, and averages the answers.",
        BOTH,
        "A close call",
    ),
}
