"""Streamlit's listening socket."""

import socket
from functools import cache

from streamlit.web.server.starlette import starlette_server


@cache
def send_without_delay() -> None:
    """Call this before the server starts. Connections take the option from the socket that accepts them.

    A reply is several small messages, and by default the second waits 40 ms for the first to be acknowledged.
    """
    bind = starlette_server._bind_socket

    def bound(address: str, port: int, backlog: int) -> socket.socket:
        listener = bind(address, port, backlog)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    starlette_server._bind_socket = bound
