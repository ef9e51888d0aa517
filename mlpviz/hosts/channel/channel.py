"""Does what the renderer asks of a session, and tells it what has changed."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from mlpviz.errors import InputError, within_memory
from mlpviz.hosts.channel.described import MODULES, as_offered, described
from mlpviz.session import Entry, File, Page, Session
from mlpviz.session.links import Link
from mlpviz.stage.requests import Name
from mlpviz.stage.thumbnails import dots

Json = dict[str, Any]
Send = Callable[[Json, list[bytes]], object]


class Asked(BaseModel):
    id: Name = ""  # comes back as `answers`, so that several views can share one line
    kind: Literal["show", "set", "upload", "work", "download", "thumbnails", "answer", "open"]
    name: str = ""  # of a control or a module
    value: Any = None  # a control's value, or a module's message
    files: list[str] = []  # a name for each buffer
    link: str = Field("", max_length=200_000)
    entry: Entry | None = None


class Channel:
    """Each message that it hears gets one reply. Only `work` sends others first, which hold its `progress`."""

    def __init__(self, session: Session, send: Send, memo: bool = False) -> None:
        """With `memo`, replies carry `Session.memo()`, for a host whose session ends with its page."""
        self.session, self._send, self._memo = session, send, memo
        self._drawn: tuple[object, Page] | None = None  # the session's revision, and the page for it
        self._showing: dict[str, tuple[object, int]] = {}
        self._made = ""

    def hear(self, message: object, buffers: Sequence[bytes | memoryview] = ()) -> None:
        try:
            asked = Asked.model_validate(message)
        except ValidationError:
            return
        try:
            reply, content = self._do(asked, buffers)
        except InputError as error:
            reply, content = {"problem": str(error)}, []
            if asked.kind != "download":  # which has a place of its own to say so
                self.session.desk.problems, self._drawn = [str(error)], None
        if asked.kind in ("show", "set", "upload", "work", "open"):
            self._drawn = None  # even a refusal has to put the control back
        self._send({"answers": asked.id} | reply | self._news(), content)

    def tell(self) -> None:
        """Call this after changing the session in any other way."""
        self._drawn = None
        self._send(self._news(), [])

    @within_memory
    def _do(self, asked: Asked, buffers: Sequence[bytes | memoryview]) -> tuple[Json, list[bytes]]:
        session = self.session
        match asked.kind:
            case "answer":
                return {}, [session.answer(asked.name, asked.value)]
            case "set":
                session.set(asked.name, as_offered(session.controls().find(asked.name), asked.value))
            case "upload":
                session.set(asked.name, [File(n, bytes(b)) for n, b in zip(asked.files, buffers, strict=False)])
            case "open":
                session.open(asked.link, asked.entry)
            case "work":
                session.work(lambda share: self._send({"progress": min(float(share), 1.0)}, []))
            case "download":
                control = session.controls().find(asked.name)
                if not (control and control.kind == "download" and control.act):
                    raise InputError("That file is no longer on offer.")
                return {}, [control.act()]
            case "thumbnails":
                control = session.controls().find(asked.name)
                names = control.options if control and control.kind == "thumbnails" else ()
                return {"dots": {name: dots(name) for name in names}}, []
        return {}, []

    def _news(self) -> Json:
        session = self.session
        news: Json = {"link": session.link(), "entry": session.entry.model_dump()}
        revision = session.revision
        if not self._drawn or self._drawn[0] != revision:
            page = session.controls()
            if not self._drawn or self._drawn[1] != page:
                news["page"] = described(page) | self._place()
            self._drawn = revision, page
        news["showing"] = {module: self._version(module) for module in MODULES}
        if self._memo:
            made, news["moments"] = session.memo()
            news |= {"made": made} if made != self._made else {}
            self._made = made
        return news

    def _place(self) -> Json:
        session, desk = self.session, self.session.desk
        pages = [{"name": name, "path": str(Link(name, {})), "title": title} for name, title in desk.pages.items()]
        # A module is built anew wherever `place` differs.
        race = desk.racing and desk.shelf.kind
        place = {"name": session.page, "title": desk.pages[session.page], "place": f"{session.page} {race}"}
        return place | {"pages": [] if desk.embedded else pages}

    def _version(self, module: str) -> int:
        """Goes up when the module's last reply no longer holds."""
        now, (before, version) = self.session.showing(module), self._showing.get(module, (None, 0))
        self._showing[module] = now, version + (now != before)
        return self._showing[module][1]
