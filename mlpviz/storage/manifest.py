"""What run.json holds in a saved run. Writing passes through the same checks as reading."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from mlpviz.data.limits import MAX_CLASSES, MAX_INPUT_VALUES, MAX_INPUTS, MAX_ROWS
from mlpviz.data.symbols import SIDE, Symbols
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.named import MAX_LANES
from mlpviz.storage.archive import TEXT_NAME, damaged

VERSION = 2
MAX_CHECKPOINTS = 32

Epoch = Annotated[float, Field(ge=0, le=1e9)]
Scale = Annotated[float, Field(gt=0)]
Shape = Annotated[list[Annotated[int, Field(ge=1)]], Field(min_length=1, max_length=4)]


class Part(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class NumberStep(Part):
    name: str
    decimal: Literal[".", ","]
    fill: float
    mean: float
    scale: Scale


class CategoryStep(Part):
    name: str
    decimal: Literal[".", ","]
    categories: list[str] = Field(min_length=1, fail_fast=True)
    case: Literal["merge", "keep"] = "merge"


class Preprocessing(Part):
    target: str
    task: Literal["classes", "regression"]
    features: list[str] = Field(fail_fast=True)
    test_share: float = Field(ge=0, lt=1)
    seed: int = Field(ge=0)
    target_mean: float
    target_scale: Scale
    steps: list[CategoryStep | NumberStep] = Field(fail_fast=True)
    file: str = ""  # where it differs from the table's name
    options: dict[Literal["encoding", "sheet", "case", "decimal"], str] = {}  # an exported script has these as code


class TableAxis(Part):
    name: str
    column: int = Field(ge=0)
    mean: float
    scale: Scale


class Table(Part):
    name: str
    train_rows: int = Field(ge=1)
    test_rows: int = Field(ge=0)
    width: int = Field(ge=1, le=MAX_INPUTS)
    image_side: int = Field(ge=0)
    classes: list[str] = Field(max_length=MAX_CLASSES, fail_fast=True)
    inputs: list[str] = Field(max_length=MAX_INPUTS, fail_fast=True)
    axes: list[TableAxis] = Field(max_length=MAX_INPUTS, fail_fast=True)
    notes: list[str] = Field(max_length=2 * MAX_INPUTS, fail_fast=True)
    preprocessing: dict[str, JsonValue]  # kept as written, since it is part of the table's fingerprint
    symbols: Symbols | None = None  # the drawings that a person's own pictures were made from

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        rows = self.train_rows + self.test_rows
        if rows > MAX_ROWS or rows * self.width > MAX_INPUT_VALUES:
            raise ValueError("too large")
        if len(self.inputs) not in (0, self.width) or any(axis.column >= self.width for axis in self.axes):
            raise ValueError("names or axes for inputs that are not there")
        if self.image_side**2 not in (0, self.width):
            raise ValueError("pictures of another size")
        if not (self.classes if self.image_side else self.inputs):
            raise ValueError("pictures without classes, or inputs without names")
        if self.symbols and ([symbol.name for symbol in self.symbols], self.image_side) != (self.classes, SIDE):
            raise ValueError("drawings of other classes or pictures")
        if self.preprocessing:
            fitted = Preprocessing.model_validate(self.preprocessing)
            width = sum(len(step.categories) if isinstance(step, CategoryStep) else 1 for step in fitted.steps)
            if width != self.width or (fitted.task == "classes") != bool(self.classes):
                raise ValueError("preprocessing for another table")
        return self


class Header(Part):
    """The part that every version of the format shares."""

    format: Literal["mlpviz-run"]
    version: int = Field(ge=1)


class Manifest(Header):
    settings: dict[str, str] = Field(max_length=100)
    table: Table | None
    data_check: list[float] = Field(max_length=100 + MAX_LANES, fail_fast=True)
    part_checks: list[str] = Field([], fail_fast=True)  # the digest of each of the experiment's own parts
    marks: int = Field(ge=1, le=100_000)
    checkpoints: list[Epoch] = Field(min_length=1, max_length=MAX_CHECKPOINTS, fail_fast=True)
    diverged_at: list[Epoch | None] = Field(fail_fast=True)
    states: list[Shape] | None = Field(None, fail_fast=True)  # of each lane's state; version 1 leaves them implied

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if any(earlier >= later for earlier, later in pairwise(self.checkpoints)):
            raise ValueError("checkpoints out of order")
        if any(epoch is not None and epoch > self.checkpoints[-1] for epoch in self.diverged_at):
            raise ValueError("a lane that diverges after the end")
        if (self.states is None) != (self.version == 1):
            raise ValueError("the shapes of the lanes' states belong to version 2 and later")
        return self


def fault(error: ValidationError) -> str:
    """Where the first bad value is."""
    first = error.errors(include_input=False)[0]
    place = ".".join(map(str, first["loc"])) or TEXT_NAME
    return f"{quoted(place)} is not valid ({quoted(first['msg'].removeprefix('Value error, '), 80)[1:-1]})"


def read_manifest(text: bytes) -> Manifest:
    try:
        if (version := Header.model_validate_json(text).version) > VERSION:
            raise InputError(
                f"This run was saved in format {quoted(version)} by a newer mlpviz, and this one reads up to format "
                f"{VERSION}. Upgrade mlpviz to open it."
            )
        return Manifest.model_validate_json(text)
    except ValidationError as error:
        raise damaged(fault(error)) from error
