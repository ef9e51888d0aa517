"""Draws a session's controls with Streamlit's widgets: one method for each kind."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import cache, partial
from mimetypes import guess_type
from typing import Any

import streamlit as st

from mlpviz.hosts.streamlit import internals
from mlpviz.hosts.streamlit.connection import Connection
from mlpviz.hosts.streamlit.text import plain
from mlpviz.session import Control, File, Session
from mlpviz.stage.thumbnails import thumbnail

ALERTS = {"error": "error", "warning": "warning", "info": "lightbulb", "success": "check"}  # and their icons
MODULES = ("stage", "pad", "sweep")


def _label(control: Control) -> str:
    return control.label if control.markdown else plain(control.label)


def _icon(name: str) -> str | None:
    return f":material/{name}:" if name else None


@cache
def _thumbnail_styles(prefix: str, names: tuple[str, ...]) -> str:
    rule = ".st-key-{}_{} button{{background-image:url(data:image/png;base64,{})}}"
    return f"<style>{''.join(rule.format(prefix, name, b64encode(thumbnail(name)).decode()) for name in names)}</style>"


class Drawer:
    def __init__(self, connection: Connection, session: Session, mount: Callable[..., Any]) -> None:
        self.connection, self.session, self.mount = connection, session, mount
        self.widgets = connection.widgets
        self.in_row = False

    def page(self) -> None:
        revision, page = self.session.revision, self.session.controls()
        self.connection.drawn = revision, page
        shown = {self._module_key(each.kind) for each in page.walk() if each.kind in MODULES}
        self.connection.forget_replies(keep=shown)
        self.all(page.main)
        if page.sidebar:
            with st.sidebar:
                self.all(page.sidebar)
        if page.dialog:
            close = partial(self.connection.set, page.dialog.name)
            st.dialog(_label(page.dialog), width="medium", on_dismiss=close)(self._dialog)()

    def _dialog(self) -> None:
        """It is a fragment, which its own widgets rerun."""
        if dialog := self.session.controls().dialog:
            self.all(dialog.children)

    def all(self, controls: Iterable[Control], in_row: bool = False) -> None:
        for control in controls:
            self.in_row = in_row
            kind = "alert" if control.kind in ALERTS else "module" if control.kind in MODULES else control.kind
            getattr(self, f"_draw_{kind}")(control)

    def _widget(self, control: Control) -> dict[str, Any]:
        key, changed = self.widgets.bind(control)
        return {
            "label": _label(control),
            "key": key,
            "on_change": changed,
            "help": control.help or None,
            "disabled": control.disabled,
            "label_visibility": "collapsed" if control.bare else "visible",
        }

    def _choices(self, control: Control, wording: Callable[[str], str] = str) -> dict[str, Any]:
        show = lambda value: wording(control.options.get(value, value))  # noqa: E731
        return self._widget(control) | {"options": list(control.options), "format_func": show}

    def _draw_select(self, control: Control) -> None:
        index = None if control.value is None else list(control.options).index(control.value)
        st.selectbox(index=index, width=340 if self.in_row else "stretch", **self._choices(control))

    def _draw_pills(self, control: Control) -> None:
        st.pills(default=control.value, required=True, wrap=True, **self._choices(control, plain))

    def _draw_segments(self, control: Control) -> None:
        st.segmented_control(default=control.value, required=True, **self._choices(control, plain))

    def _draw_chips(self, control: Control) -> None:
        st.pills(default=control.value, selection_mode="multi", **self._choices(control, plain))

    def _draw_multiselect(self, control: Control) -> None:
        st.multiselect(default=control.value, accept_new_options=control.open_ended, **self._choices(control))

    def _draw_slider(self, control: Control) -> None:
        st.select_slider(value=control.value, **self._choices(control))

    def _draw_number(self, control: Control) -> None:
        (low, high), form = control.bounds, "%g" if isinstance(control.value, float) else None
        st.number_input(min_value=low, max_value=high, value=control.value, format=form, **self._widget(control))

    def _draw_field(self, control: Control) -> None:
        st.text_input(value=control.value, max_chars=int(control.bounds[1]), **self._widget(control))

    def _draw_paragraph(self, control: Control) -> None:
        st.text_area(value=control.value, max_chars=int(control.bounds[1]), **self._widget(control))

    def _draw_toggle(self, control: Control) -> None:
        st.toggle(value=control.value, **self._widget(control))

    def _draw_button(self, control: Control) -> None:
        st.button(
            _label(control),
            f"bare_{control.name}" if control.bare else control.name,
            help=_label(control) if control.bare else control.help or None,
            on_click=partial(self.connection.set, control.name),
            type="primary" if control.primary else "tertiary" if control.bare else "secondary",
            icon=_icon(control.icon),
            disabled=control.disabled,
            wrap=True,
        )

    def _draw_thumbnails(self, control: Control) -> None:
        st.html(_thumbnail_styles(control.name, tuple(name for name in control.options if name != "blank")))
        with st.container(key="thumbnails", horizontal=True, gap="xxsmall"):
            for name, label in control.options.items():
                st.button(
                    label,
                    f"{control.name}_{name}",
                    help=label,
                    on_click=partial(self.connection.set, control.name, name),
                    type="primary" if name == control.value else "secondary",
                    icon=_icon("brush" * (name == "blank")),
                )

    def _taking(self, control: Control) -> dict[str, Any]:
        """Files go to the session and the widget is emptied, so that the same file can be brought again."""

        def files(held: Any) -> list[File] | None:
            return internals.take_uploads(held if control.open_ended else [held]) or None

        key, changed = self.widgets.bind(control, files)
        return {"label": _label(control), "key": key, "on_change": changed}

    def _draw_upload(self, control: Control) -> None:
        kinds, several = list(control.options) or None, control.open_ended
        st.file_uploader(type=kinds, accept_multiple_files=several, help=control.help or None, **self._taking(control))

    def _draw_camera(self, control: Control) -> None:
        st.camera_input(width=520, resolution="1080p", **self._taking(control))

    def _draw_table(self, control: Control) -> None:
        formats = {name: st.column_config.NumberColumn(format=form) for name, form in control.options.items()}
        if not control.act:
            st.dataframe(control.rows, hide_index=True, column_config=formats, placeholder="")
            return

        def row(held: Any) -> int:
            """A click on any cell selects its row."""
            cells, rows = held["selection"]["cells"], held["selection"]["rows"]
            chosen: int = cells[0][0] if cells else rows[0] if rows else control.value
            st.session_state[key] = {"selection": {"rows": [chosen], "cells": []}}
            return chosen

        key, changed = self.widgets.bind(control, row)
        st.dataframe(
            control.rows,
            key=key,
            height=min(38 + 35 * len(control.rows), 283),
            column_config=formats,
            placeholder="",
            on_select=changed,
            selection_mode=["single-row-required", "single-cell"],
            selection_default={"selection": {"rows": [control.value]}},
        )

    def _draw_download(self, control: Control) -> None:
        def contents() -> Any:
            with self.session.desk.pool.heavy:
                return control.act and control.act()

        st.download_button(
            _label(control),
            contents,
            control.value,
            guess_type(control.value)[0],
            help=control.help or None,
            on_click="ignore",
            type="primary" if control.primary else "secondary",
            icon=_icon(control.icon),
        )

    def _draw_work(self, control: Control) -> None:
        bar = st.progress(0.0, _label(control))
        self.session.work(lambda share: bar.progress(min(share, 1.0), _label(control)))
        st.rerun()

    def _draw_text(self, control: Control) -> None:
        st.markdown(_label(control), width="content" if self.in_row else "stretch")

    def _draw_caption(self, control: Control) -> None:
        st.caption(_label(control), width="content" if self.in_row else "stretch")

    def _draw_heading(self, control: Control) -> None:
        st.subheader(_label(control), anchor=False)

    def _draw_list(self, control: Control) -> None:
        st.markdown("\n".join(f"- {plain(line)}" for line in control.value))

    def _draw_code(self, control: Control) -> None:
        long = control.value.count("\n") > 8 or len(control.value) > 1000
        st.code(
            control.value,
            control.label or None,
            wrap_lines=control.label != "python",
            height=220 if long and control.label else "content",
        )

    def _draw_alert(self, control: Control) -> None:
        getattr(st, control.kind)(_label(control), icon=_icon(ALERTS[control.kind]))

    def _draw_group(self, control: Control) -> None:
        with st.container(key=control.name or None):
            self.all(control.children)

    def _draw_box(self, control: Control) -> None:
        with st.container(border=True):
            self.all(control.children)

    def _draw_row(self, control: Control) -> None:
        with st.container(key=control.name or None, horizontal=True, vertical_alignment="center"):
            self.all(control.children, in_row=True)

    def _draw_section(self, control: Control) -> None:
        # A closed section is not built at all, which keeps each change of a control quick.
        section = st.expander(_label(control), key=f"open_{control.name}", on_change=self.connection.outdate)
        if section.open:
            with section:
                self.all(control.children)

    def _draw_columns(self, control: Control) -> None:
        for column, child in zip(st.columns(control.value, gap="medium"), control.children, strict=True):
            with column:
                self.all([child])

    def _draw_tabs(self, control: Control) -> None:
        tabs = st.tabs([each.label for each in control.children], key=control.name)  # the key keeps the open one
        for tab, child in zip(tabs, control.children, strict=True):
            with tab:
                self.all(child.children)

    def _module_key(self, module: str) -> str:
        return f"{module}_{self.session.page}_{int(self.session.desk.racing)}"

    def _draw_module(self, control: Control) -> None:
        _carry(self.connection, self.mount, control.kind, self._module_key(control.kind))


@st.fragment
def _carry(connection: Connection, mount: Callable[..., Any], module: str, key: str) -> None:
    """The browser reruns this whenever its module has something to say, such as that it wants more frames."""
    if session := connection.session:
        sent = st.session_state.get(key, {}).get("message")
        # Mounted before any rerun: a run that leaves the module out takes it off the page.
        mount(key=key, data=connection.exchange(session, module, key, sent), on_message_change=lambda: None)
        if connection.is_outdated(session):
            st.rerun()
