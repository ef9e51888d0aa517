"""Run once by the build, in the visitors' own Python: records the opening race, and compiles what it needed.

Another machine's arithmetic would differ in the last bit, and a chaotic lane would then jump when the race goes live.
"""

import json
import marshal
import sys
from importlib.util import MAGIC_NUMBER
from math import inf
from pathlib import Path
from typing import Any

import mlpviz
from mlpviz.errors import InputError
from mlpviz.hosts.site.browser.packs import Witness, packed
from mlpviz.hosts.site.browser.visit import OPENING, Visit
from mlpviz.stage import playback, wire
from mlpviz.storage.saved import to_bytes

THEMES = ("light", "dark")
BATCHES, FRAMES = 12, 10  # each batch plays for half a second


def rehearse(witness: Witness) -> bytes:
    """A pack of the recording and of byte code."""
    try:
        recording = _record()
    except InputError as error:
        return packed({"problem": str(error).encode()})
    needed = witness.opened | {
        file for module in [*sys.modules.values()] if (file := getattr(module, "__file__", None))
    }
    ours = map(str, Path(mlpviz.__file__).parent.rglob("*.py"))
    sources = {path for path in (*needed, *ours) if path.startswith("/lib/") and path.endswith(".py")}
    compiled = {f"{path}c": _byte_code(path, witness) for path in sorted(sources) if Path(path).is_file()}
    return packed({"needed": json.dumps(sorted(needed)).encode(), **recording, **compiled})


def _byte_code(path: str, witness: Witness) -> bytes:
    code = witness.modules.get(path) or compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)
    return MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def _record() -> dict[str, bytes]:
    replies: list[str] = []
    visit = Visit({"root": "", "embedded": False}, lambda text, content: replies.append(text))

    def ask(kind: str, **fields: Any) -> Any:
        visit.hear(json.dumps({"kind": kind, **fields}))
        return json.loads(replies[-1])

    def stage(**request: Any) -> list[Any]:
        return wire.parts(visit.session.answer("stage", {"id": "recorded", **request}))

    playback.FRAME_TRAINING_SECONDS = playback.BATCH_SECONDS = playback.CATCH_UP_SECONDS = (
        inf  # however busy the machine
    )
    playback.FRAMES_A_SECOND = 2 * FRAMES
    shown = ask("open")
    toys = next(each.name for each in visit.session.controls().walk() if each.kind == "thumbnails")
    files = {"shown": json.dumps(shown | {"dots": ask("thumbnails", name=toys)["dots"]}).encode()}
    for theme in THEMES:
        header, first = stage(dark=theme == "dark")
        files[f"{theme}-0"] = _message([header, first])
        held = header["resume"] | {"scene": header["scene"]["id"], "origin": header["scene"]["origin"]}
        epoch = first["epoch"]
        for number in range(1, BATCHES + 1):
            wanted = {"seek": False, "epoch": epoch, "head": epoch, "count": FRAMES, "dark": theme == "dark"}
            header, *frames = stage(**held | wanted)
            epoch = frames[-1]["epoch"]
            files[f"{theme}-{number}"] = _message([header, *frames])
        OPENING.write_bytes(to_bytes(visit.session.desk.race.run))
        visit.catch_up(0, 0)
    return files | {"run": OPENING.read_bytes()}


def _message(parts: list[Any]) -> bytes:
    return b"".join(wire.part(each, compress=False) for each in parts)
