"""Addresses: a page's path, and a query of settings with what that page adds to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Number, read_as
from mlpviz.experiment.presets import opening_race
from mlpviz.experiment.settings import MAX_EPOCHS, TABLE
from mlpviz.session.race import PLANE, Race
from mlpviz.training import budget

LONGEST_QUERY = 6000  # proxies commonly refuse request lines past 8 kB
MOST_PARAMETERS = 60
NOT_OURS = ("embed", "utm_", "fbclid", "gclid")  # the host's, and what mail and social sites add
LEFT_OUT = "Part of this link was left out. {}"


@dataclass(frozen=True)
class Link:
    page: str
    texts: Mapping[str, str]

    @classmethod
    def read(cls, text: str) -> "Link":
        """From a whole address, or one that is relative to the app's root."""
        path, _, query = text.replace("edits=#", "edits=").partition("#")[0].partition("?")
        pairs = [pair for pair in parse_qsl(query, keep_blank_values=True) if not pair[0].startswith(NOT_OURS)]
        return cls(path.rstrip("/").rpartition("/")[2], dict(pairs[:MOST_PARAMETERS]))

    def __str__(self) -> str:
        texts = dict(self.texts)
        edits = texts.pop("edits", "")
        query = urlencode(texts, safe=",:/")
        if edits:  # what follows a # never reaches a proxy, so a painting of any size fits
            query += f"&edits={'#' * (len(query) + len(edits) > LONGEST_QUERY)}{edits}"
        return ("" if self.page == PLANE else self.page) + (f"?{query}" if query else "")


def read_experiment(texts: Mapping[str, str], data: str, own: Race | None = None) -> tuple[Experiment, list[str]]:
    """The opening race with every usable value of the link, and a message for each of the others.

    `own` is the viewer's race on a table, which a link can name but not carry.
    """
    problems, texts = [], dict(texts)
    try:
        named = texts.pop("data", data)
        experiment = recipe(TABLE, own.experiment.table) if named == TABLE and own else opening_race(named)
    except InputError as error:
        experiment, problems = opening_race(data), [str(error)]
        texts = {} if named == TABLE else texts  # settings for a table mean nothing on other data
    opening = [name for name in experiment.varied if name not in texts]
    for name, text in sorted(texts.items(), key=lambda pair: pair[0] == "lanes"):  # they depart from the rest
        try:
            experiment = experiment.updated({name: text})
        except InputError as error:
            problems.append(str(error))
    # The opening comparison gives way to named lanes, and to one that does not fit beside it.
    if experiment.named or len(experiment.lanes) > budget.PAGE.lanes:
        usual = recipe(experiment.data, experiment.table)
        experiment = experiment.updated({name: usual.setting(name) for name in opening})
    return experiment, [LEFT_OUT.format(problem) for problem in problems]


def place_playhead(race: Race, texts: Mapping[str, str]) -> list[str]:
    """Go to a link's moment, paused, and select its lane. Returns a message for a value that cannot be used."""
    experiment, head, problems = race.experiment, race.playhead, []
    kinds = {"at": Number(0, experiment.epochs or MAX_EPOCHS), "lane": Number(1, len(experiment.lanes), whole=True)}
    for name in kinds.keys() & texts.keys():
        try:
            value = read_as(kinds[name], name, texts[name])
        except InputError as error:
            problems.append(LEFT_OUT.format(error))
            continue
        if name == "lane":
            head.lane = int(value) - 1
        head.jump(*((value, False) if name == "at" else (head.shown, head.playing)))
    return sorted(problems)
