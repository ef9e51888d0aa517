"""The four sections as one board, so that changing between them is a frame away and never reruns the page."""

from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.inside.network import NetworkBoard
from mlpviz.stage.boards.inside.signals import SignalsBoard
from mlpviz.stage.boards.inside.standing import standing_chips
from mlpviz.stage.boards.inside.step import StepBoard
from mlpviz.stage.boards.inside.surface import SurfaceBoard
from mlpviz.training.run import Run


class InsideBoard(Board):
    """Its sections keep measurements and unfinished work between calls, so each viewer needs their own."""

    name = "inside"

    def __init__(self, opening: str = "") -> None:
        self.sections = {board.name: board for board in (NetworkBoard(), SignalsBoard(), StepBoard(), SurfaceBoard())}
        self.opening = self.sections.get(opening, self.sections["network"])

    def section(self, view: View) -> Board:
        return self.sections.get(view.option("section", ""), self.opening)

    def scene(self, run: Run) -> Payload:
        return {key: value for board in self.sections.values() for key, value in board.scene(run).items()}

    def frame(self, run: Run, view: View) -> Payload:
        board = self.section(view)
        return board.frame(run, view) | {"section": board.name}

    def details(self, run: Run, view: View) -> Payload:
        board = self.section(view)
        return board.details(run, view) | {"section": board.name, "standings": standing_chips(run, view)}
