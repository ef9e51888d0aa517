"""Messages to the browser. ui/static/wire.js reads them.

A message is a run of parts, so that a part can be encoded once and sent to many viewers. Each part is two
little-endian uint32 lengths, JSON, and the bytes of the arrays and pictures that the JSON refers to.
"""

import struct
from typing import Any

import numpy as np
from pydantic_core import to_json

from mlpviz.views.pictures import Picture


def part(value: Any) -> bytes:
    blobs = bytearray()

    def refer(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, Picture):
            kind, content = "picture", item.content
        else:
            kind = "f4" if item.dtype.kind == "f" else "u1" if item.dtype.itemsize == 1 else "i4"
            content = np.asarray(item, f"<{kind}").tobytes()
        reference = {"$": kind, "at": len(blobs), "size": len(content)}
        blobs.extend(content)
        return reference

    text = to_json(value, fallback=refer, inf_nan_mode="null")
    return b"".join([struct.pack("<II", len(text), len(blobs)), text, blobs])
