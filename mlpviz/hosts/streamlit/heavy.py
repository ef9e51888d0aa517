"""Work that cannot be cut into turns: reading a table or a photo, making an export."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import streamlit as st

# A 50 MB table can take a gigabyte while it is read, so a class that uploads together has to queue.
_slots = threading.BoundedSemaphore(2)


@contextmanager
def heavy_work(label: str = "") -> Iterator[None]:
    """With a label it shows a spinner; without, the caller shows its own progress."""
    with st.spinner(label) if label else nullcontext(), _slots:
        yield
