"""One browser connection: finds its tab's session, and wraps each reply with what the tab has to know."""

import struct
from collections.abc import Container
from dataclasses import dataclass
from itertools import count
from secrets import token_hex
from typing import Annotated, Any
from urllib.parse import urlencode
from zlib import crc32

import streamlit as st
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from mlpviz.hosts.streamlit import internals
from mlpviz.hosts.streamlit.tabs import TABS
from mlpviz.hosts.streamlit.widgets import Widgets
from mlpviz.session import PAGES, Entry, Page, Session
from mlpviz.session.links import Link

TabName = Annotated[str, Field(min_length=16, max_length=64)]


class Visit(BaseModel):
    """What web/tab.js says when it arrives, comes back or moves."""

    number: int
    name: TabName
    parent: TabName | None = None  # the tab that this one is a duplicate of
    link: str = Field(max_length=200_000)
    entry: Entry | None = None
    moved: bool = False  # to that link
    page: str | None = None  # whose link was clicked
    made: str | None = None
    moments: str | None = None


@dataclass(frozen=True)
class Reply:
    """Every full run has to send a component its data again."""

    asked: object
    showing: object
    number: int
    content: bytes


class Connection:
    def __init__(self) -> None:
        self.name = token_hex(4)
        self.session: Session | None = None
        self.widgets = Widgets(self.name, self.set)
        self.drawn: tuple[object, Page] | None = None  # the session's revision, and the page for it
        self.replies: dict[str, Reply] = {}  # by the component's key
        self._guessed: Link | None = None
        self._heard = self._holds = 0
        self._numbers = count(1)

    def guess(self, page: str) -> Session:
        """Start from the address alone, for a browser that has no earlier session here to look for."""
        link = f"{page}?{urlencode(st.query_params.to_dict())}"
        self._guessed, self.session = Link.read(link), _new_session()
        self.session.open(link)
        return self.session

    def hear(self, message: object) -> None:
        try:
            visit = Visit.model_validate(message)
        except ValidationError:
            return
        if visit.number <= self._heard:
            return
        session, opens = TABS.find(visit.name), visit.moved
        if session is None and self.session and not visit.made:
            link = Link.read(visit.link)
            session, opens = self.session, link.texts != (self._guessed and self._guessed.texts)
        elif session is None:
            session, opens = _new_session(), True
            if visit.made:
                session.recall(visit.made, visit.moments or "{}", TABS.find(visit.parent))
        if opens:
            session.open(visit.link, visit.entry)
        if visit.page:
            session.set("page", visit.page)
        TABS.attach(visit.name, session, self.name)
        if session is not self.session:
            self.session, self.drawn = session, None
        self._heard = visit.number

    def set(self, name: str, value: Any = None) -> None:
        self.outdate()  # even a refusal has to put the widget back
        if self.session:
            self.session.set(name, value)

    def outdate(self) -> None:
        self.drawn = None

    def forget_replies(self, keep: Container[str]) -> None:
        """A module that has left the page starts afresh when it comes back. What it last sent is still old news."""
        self.replies = {
            key: reply if key in keep else Reply(reply.asked, None, 0, b"") for key, reply in self.replies.items()
        }

    def is_outdated(self, session: Session) -> bool:
        """A fragment runs alone, even when the browser sent a widget's change along with its message."""
        drawn, revision = self.drawn, session.revision
        if drawn and drawn[0] != revision:
            drawn = self.drawn = (revision, drawn[1]) if session.controls() == drawn[1] else None
        return drawn is None

    def exchange(self, session: Session, module: str, key: str, sent: Any) -> bytes:
        """A component's data, given what it last sent. That is unchecked input, and is there in every later run too."""
        message, holds = (sent.get("message"), sent.get("holds")) if isinstance(sent, dict) else (None, None)
        reply = self.replies.get(key)
        fresh = message is not None and (reply is None or message != reply.asked)
        if fresh or reply is None or reply.showing != (session, session.showing(module)):
            self._holds = holds if fresh and isinstance(holds, int) else self._holds
            before = session.showing(module)
            content = session.answer(module, message if fresh else None, internals.patience())
            # A control may have changed the race on another thread while the frames were made.
            showing = session.showing(module) if self.drawn else before
            reply = self.replies[key] = Reply(message, (session, showing), next(self._numbers), content)
        return self.wrapped(module, reply)

    def wrapped(self, module: str, reply: Reply | None = None) -> bytes:
        envelope: dict[str, object] = {"module": module, "connection": self.name, "heard": self._heard}
        envelope |= {"number": next(self._numbers), "reply": reply and f"{self.name} {reply.number}"}
        if session := self.session:
            made, moments = session.memo()
            version = crc32(made.encode())
            envelope |= {"page": session.page, "link": session.link(), "entry": session.entry, "moments": moments}
            envelope |= {"made": made, "version": version} if version != self._holds else {}
            if module == "tab" and not session.desk.embedded:
                envelope["pages"] = [
                    {"name": name, "path": str(Link(name, {})), "title": PAGES[name]} for name in PAGES
                ]
        text = to_json(envelope)
        return b"".join([struct.pack("<I", len(text)), text, reply.content if reply else b""])


def _new_session() -> Session:
    root = (st.context.url or "").rstrip("/")
    if root.rpartition("/")[2] in PAGES and not root.endswith(f"/{st.get_option('server.baseUrlPath').strip('/')}"):
        root = root.rpartition("/")[0]
    return Session(TABS.pool, f"{root}/", bool(st.context.is_embedded), compress=True)


def current() -> Connection:
    if "connection" not in st.session_state:
        st.session_state["connection"] = Connection()
    connection: Connection = st.session_state["connection"]
    return connection
