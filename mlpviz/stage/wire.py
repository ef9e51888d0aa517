"""Messages to the browser. stage/web/wire.js reads them.

A message is a run of parts, so that a part can be encoded once and sent to many viewers. Each part is two
little-endian uint32 lengths, JSON, and the bytes of the arrays and pictures that the JSON refers to.
"""

import json
import struct
from functools import partial
from typing import Any

import numpy as np
from pydantic_core import to_json

from mlpviz.stage.pictures import Picture


def part(value: Any, compress: bool = True) -> bytes:
    """Without `compress`, pictures go as plain pixels: quicker where no network lies between, and needs no Pillow."""
    blobs = bytearray()

    def refer(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        reference: dict[str, object] = {"at": len(blobs)}
        if not isinstance(item, Picture):
            kind = "f4" if item.dtype.kind == "f" else "u1" if item.dtype.itemsize == 1 else "i4"
            content = np.asarray(item, f"<{kind}").tobytes()
        elif compress:
            kind, content = "picture", item.compressed()
        else:
            kind, content, reference["width"] = "pixels", item.rgba(), item.pixels.shape[1]
        blobs.extend(content)
        return reference | {"$": kind, "size": len(content)}

    text = to_json(value, fallback=refer, inf_nan_mode="null")
    return b"".join([struct.pack("<II", len(text), len(blobs)), text, blobs])


def parts(message: bytes) -> list[Any]:
    """What a message that is not compressed was made from. Pictures come back as RGBA."""
    found, at = [], 0
    while at < len(message):
        text, blobs = struct.unpack_from("<II", message, at)
        start, at = at + 8 + text, at + 8 + text + blobs
        found.append(json.loads(message[start - text : start], object_hook=partial(_revived, message[start:at])))
    return found


def _revived(blobs: bytes, item: dict[str, Any]) -> Any:
    if "$" not in item:
        return item
    content = blobs[item["at"] : item["at"] + item["size"]]
    if item["$"] == "pixels":
        return Picture(np.frombuffer(content, np.uint8).reshape(-1, item["width"], 4))
    return np.frombuffer(content, f"<{item['$']}")
