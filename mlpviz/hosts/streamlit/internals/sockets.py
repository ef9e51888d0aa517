"""Streamlit's sockets, which it gives no way to reach."""

import gc
import socket
from contextlib import suppress


def send_without_delay() -> None:
    """For every open socket of the process. Later connections take the option from the one that accepts them.

    A reply is several small messages, and by default the second waits 40 ms for the first to be acknowledged.
    """
    # Not all objects: holding a tuple that another thread is still building raises a SystemError there.
    for each in gc.get_referrers(socket.socket):
        if type(each) is socket.socket:
            with suppress(OSError):  # it is closed, or not TCP
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
