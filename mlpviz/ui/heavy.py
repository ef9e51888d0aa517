"""Work that cannot be cut into turns: reading a table or a photo, making an export."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

# A 50 MB table can take a gigabyte while it is read, so a class that uploads together has to queue.
_slots = threading.BoundedSemaphore(2)


@contextmanager
def heavy_work(label: str) -> Iterator[None]:
    with st.spinner(label), _slots:
        yield
