import pytest

import mlpviz
from mlpviz.stage import wire
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside.sections import InsideBoard
from mlpviz.stage.boards.inside.signal_charts import MOST_LINES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RACES = {
    "batch": {"hidden": "3x4", "norm": "batch", "dropout": 0.2, "activation": "gelu", "batch_size": 29},
    "layer": {"hidden": "3x4", "norm": "layer", "skip": True, "activation": "sine", "bias_scale": 0.1},
    "blank": {"data": "blank", "norm": "batch", "skip": True, "dropout": 0.2},
    "diverged": {"skip": True, "norm": "batch", "activation": "elu", "lr": 1000, "loss": "squared-error"},
}


@pytest.mark.parametrize("section", ["network", "signals", "step", "surface"])
@pytest.mark.parametrize("race", RACES.values(), ids=RACES)
def test_every_section_shows_normalised_skipping_and_thinned_layers(race, section):
    run, board = mlpviz.train("moons", points=40, epochs=2, **race), InsideBoard()
    view = View(sharp=True, options={"section": section, "phase": 3})
    assert "normalisation" in board.scene(run)["shapes"][0]["undrawn"]
    for part in (board.frame(run, view), board.details(run, view)):
        assert part["section"] == section and wire.part(part)


def test_a_hundred_layers_are_charted_by_a_few_from_the_first_to_the_last():
    run = mlpviz.train("moons", points=40, hidden="100x3", skip=True, epochs=1)
    side = InsideBoard().details(run, View(options={"section": "signals"}))["sides"][0]
    names = [line["meta"] for line in side["overTime"]["trace"]["data"]]
    assert len(names) == MOST_LINES and (names[0], names[-1]) == ("1", "100")
