"""The one type that every source of data becomes."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlpviz.core.arrays import Floats

if TYPE_CHECKING:  # Pydantic would add a fifth to the time of a short command
    from mlpviz.data.symbols import Symbol


@dataclass(frozen=True)
class Axis:
    """An input that a map can run along. In the column's own units, a value is mean + scale * input."""

    name: str
    column: int
    mean: float = 0
    scale: float = 1


@dataclass(frozen=True, eq=False)
class Dataset:
    """Network inputs (float32) and answers: class numbers, or for regression standardised float32 values."""

    name: str
    train_x: Floats
    train_y: NDArray[Any]
    test_x: Floats
    test_y: NDArray[Any]
    classes: tuple[str, ...] = ()  # empty for regression
    inputs: tuple[str, ...] = ()  # a name for each column of x; empty for pictures
    axes: tuple[Axis, ...] = ()
    image_side: int = 0  # rows are square pictures of this side, with pixels from 0 to 1
    notes: tuple[str, ...] = ()  # what was used and what was left out, as plain sentences
    preprocessing: dict[str, Any] = field(default_factory=dict)  # JSON: how a table's cells became inputs
    symbols: tuple["Symbol", ...] = ()  # the drawings that the pictures were made from, for each class

    @property
    def rows(self) -> int:
        return len(self.train_y) + len(self.test_y)

    @property
    def outputs(self) -> int:
        return len(self.classes) or 1

    @property
    def from_file(self) -> bool:
        """Whether a script can open it again."""
        return bool(self.preprocessing) and "python_type" not in self.preprocessing

    @property
    def one_input(self) -> bool:
        return self.train_x.shape[1] == 1 and not self.image_side

    @cached_property
    def fingerprint(self) -> str:
        """Equal only for equal contents, names included."""
        digest = hashlib.sha256(repr((self.name, self.classes, self.inputs, self.axes, self.train_x.shape)).encode())
        digest.update(repr((self.notes, self.preprocessing)).encode())
        digest.update("".join(map(repr, self.symbols)).encode())
        for array in (self.train_x, self.train_y, self.test_x, self.test_y):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def targets(self, y: NDArray[Any]) -> Floats:
        """What the output layer should say: one-hot rows, or the value itself."""
        if self.classes:
            return np.asarray(np.eye(len(self.classes), dtype=np.float32)[y])
        return y.astype(np.float32)[:, None]
