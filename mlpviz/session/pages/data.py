"""The choice of data: a toy set, a set of pictures, a file, or something that was put aside."""

from functools import partial

from mlpviz.data.digits import DIGIT_SETS, needs_download
from mlpviz.data.toys import TOYS
from mlpviz.experiment import editing
from mlpviz.experiment.experiment import recipe
from mlpviz.experiment.presets import opening_race
from mlpviz.experiment.settings import TABLE
from mlpviz.session.controls import Control, Controls, holder, words
from mlpviz.session.desk import Chore, Desk
from mlpviz.session.files import File
from mlpviz.session.race import Race, kind_of


def toy_picker(desk: Desk) -> Control:
    def choose(name: str) -> None:
        race = desk.race
        if name != race.experiment.data:
            experiment = opening_race(name) if race.experiment.table else race.experiment
            # A regression surface forces squared error, which should not follow the viewer back to classes.
            loss = recipe(name).loss if experiment.regression else experiment.loss
            if recipe(name).planar != experiment.planar:
                experiment = editing.unset(experiment, ("features", "inputs_off"))
            desk.start(race.changed(experiment.updated({"data": name, "loss": loss, "edits": ()})))

    offered = {name: toy.label for name, toy in TOYS.items()}
    return Control("thumbnails", "toy", "Data", desk.race.experiment.data, offered, act=choose)


def given_table(desk: Desk) -> Controls:
    if table := desk.equipment.table:
        chosen, offered = TABLE if desk.on_given_table else None, {TABLE: table.name}
        yield Control(
            "pills", "given_table", "Table", chosen, offered, bare=True, act=lambda _: desk.start(table.race())
        )


def picture_set_picker(desk: Desk) -> Control:
    def choose(name: str) -> None:
        experiment, usual = desk.race.experiment, recipe(name)
        if name == experiment.data:
            desk.withdraw_offer()
            return
        kept = experiment.varied  # a comparison of decay times goes on
        lengths = {each: usual.setting(each) for each in ("epochs", "decay_epochs", "target") if each not in kept}
        desk.start(experiment.updated(lengths | {"data": name, "lr_changes": (), "typed_weights": ()}))

    help_text = "The first two come with the app. The full sets are downloaded once, when you ask."
    offered = DIGIT_SETS
    if not desk.equipment.has("downloads"):
        offered, help_text = {name: label for name, label in offered.items() if not needs_download(name)}, ""
    return Control("select", "picture_set", "Data", desk.race.experiment.data, offered, help=help_text, act=choose)


def put_aside(desk: Desk, kind: str = "") -> Control:
    def bring(race: Race) -> None:
        desk.shelf.bring(race)
        desk.offer = None

    def row(race: Race) -> Control:
        back = Control("button", f"bring_{race.name}", race.title, icon="undo", act=partial(bring, race))
        label, remove = f"Remove {race.title}", partial(desk.remove, race)
        return holder(
            "row", [back, Control("button", f"remove_{race.name}", label, icon="close", bare=True, act=remove)]
        )

    rows = [row(race) for race in desk.shelf.aside if kind_of(race.experiment) == (kind or desk.shelf.kind)]
    return holder("group", [words("caption", "Put aside"), *rows] if rows else [], "aside")


def uploader(desk: Desk, label: str) -> Control:
    def take(files: list[File]) -> None:
        desk.chore = Chore("Reading the file", lambda progress: desk.take(files[0]))

    if not desk.equipment.has("tables"):
        return Control("upload", "file", label, options={"mlpviz": ""}, act=take)
    kinds = "A table (CSV, text, ARFF, Orange, xlsx, xls or ods) or a saved run (.mlpviz)"
    help_text = f"{kinds}. It stays in memory, for this tab alone."
    return Control("upload", "file", label, help=help_text, act=take)
