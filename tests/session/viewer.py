"""A browser tab without the browser: it keeps a history and a memo, and speaks for the stage."""

import json
import struct

from mlpviz.session import File, Pool, Session

TABLE = "\n".join(["w,h,kind", *(f"{n % 17},{n * 7 % 13},{'big' if n % 17 > 8 else 'small'}" for n in range(60))])
SMALL = "points=20&hidden=3&activation=tanh,relu&init_scale=1"


def table(name="shapes.csv", text=TABLE):
    return File(name, text.encode())


def parts(message):
    """Each part's JSON, with its bytes under "blobs"."""
    found, at = [], 0
    while at < len(message):
        text, blobs = struct.unpack_from("<II", message, at)
        end = at + 8 + text + blobs
        found.append(json.loads(message[at + 8 : end - blobs]) | {"blobs": message[end - blobs : end]})
        at = end
    return found


class Viewer:
    def __init__(self, link=f"?{SMALL}", pool=None):
        self.pool = pool or Pool()
        self.session = Session(self.pool)
        self.history, self.place, self.asked = [], -1, 0
        self.open(link)

    def _settle(self):
        while self.session.work():
            pass
        entry = self.session.entry
        if self.place < 0 or self.history[self.place][1].name != entry.name:
            self.place += 1
            del self.history[self.place :]
            self.history.append(None)
        self.history[self.place] = self.session.link(), entry
        return self

    def open(self, source):
        self.session.open(source)
        return self._settle()

    def set(self, name, value=None):
        assert name == "page" or self.control(name), f"no control called {name}"
        self.session.set(name, value)
        return self._settle()

    def move(self, steps):
        self.place = min(max(self.place + steps, 0), len(self.history) - 1)
        self.session.open(*self.history[self.place])
        return self._settle()

    def replace_session(self, files_survive=False):
        """As after a server's restart, or with `files_survive`, in a duplicate of the tab."""
        before, self.pool = self.session, self.pool if files_survive else Pool()
        self.session = Session(self.pool)
        self.session.recall(*before.memo(), donor=before if files_survive else None)
        return self.move(0)

    def control(self, name):
        return self.session.controls().find(name)

    def texts(self, kind):
        return [control.label for control in self.session.controls().walk() if control.kind == kind]

    @property
    def experiment(self):
        return self.session.desk.race.experiment

    def look(self):
        """What a stage that is new on the page is sent: a header and a frame."""
        while len(found := parts(self.session.answer("stage"))) < 2:
            assert "catchingUp" in found[0]
        return found

    def stage(self, actions=(), **fields):
        """Paused, unless said otherwise."""
        header = self.look()[0]
        held = header["resume"] | {
            "scene": header["scene"]["id"],
            "origin": header["scene"]["origin"],
            "playing": False,
        }
        self.asked += len(actions) + 1
        numbered = [
            {"epoch": held["epoch"], **each, "number": self.asked + n} for n, each in enumerate(actions, -len(actions))
        ]
        request = held | {"id": str(self.asked), "client": "tab", "shown": held["epoch"], "actions": numbered} | fields
        reply = parts(self.session.answer("stage", request))
        while reply and "catchingUp" in reply[0]:  # a busy machine; the stage asks again too
            reply = parts(self.session.answer("stage", request))
        self._settle()
        return reply

    def teach(self, *changes, **fields):
        """A message from the pad for symbols, and the reply."""
        numbered = [{**each, "number": self.asked + n} for n, each in enumerate(changes, 1)]
        self.asked += len(changes)
        message = {"id": "pad", "client": "pad", "teaching": True, "changes": numbered} | fields
        reply = parts(self.session.answer("pad", message))[0]
        self._settle()
        return reply

    def paint(self, *points):
        return self.stage([{"kind": "paint", "x": x, "y": y, "label": label} for x, y, label in points])

    @property
    def moment(self):
        resume = self.look()[0]["resume"]
        return resume["epoch"], resume["playing"], resume["lane"]
