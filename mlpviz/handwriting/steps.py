"""The steps between a picture and the network's input that can be switched off, to show why they matter."""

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

STEP_HELP: dict[str, tuple[str, str]] = {
    "polarity": ("Detect ink colour", "Finds out whether the ink is dark or light. Off: it is taken to be dark."),
    "lighting": ("Even out the light", "Compares each pixel with the paper around it, so that shadows vanish."),
    "lines": ("Remove ruling", "Erases ruled lines, squares and box borders."),
    "separate": ("Separate digits", "Groups strokes into digits and drops specks. Off: all ink is one digit."),
    "crop": ("Crop and scale", "Fits each digit into 20×20 pixels. Off: the whole picture is shrunk to 28×28."),
    "thickness": ("Even out the pen", "Thickens hairlines and thins markers, to the width that the network knows."),
    "slant": ("Straighten", "Shears a leaning digit upright."),
    "centre": ("Centre by mass", "Puts the ink's centre of mass in the middle. Off: the digit sits in a corner."),
    "average": ("Average over nudges", "Reads slightly turned and resized copies too, and averages the answers."),
}
