"""A class on one server: N viewers speak Streamlit's own protocol on loopback, one of them a real Chromium.

Each simulated viewer pulls frames as the stage does, and changes the hidden layers once while it is measured.
"""

import argparse
import asyncio
import json
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

sys.path.insert(0, str(Path(__file__).parents[1]))  # so that it also runs as a plain script
from benchmarks.harness import Server, chromium, stage_value, wait_for_stage
from benchmarks.page import milliseconds

JOIN_SECONDS = 0.15  # between one viewer and the next
REPLY_TIMEOUT = 30
PAUSING_SECONDS = 15  # the class plays on for this long, while Chromium pauses now and then


def split_parts(message):
    """The header, the number of frames, and the last frame of a message from stage/wire.py."""
    texts, at = [], 4 + struct.unpack_from("<I", message)[0]  # past the envelope for the tab
    while at < len(message):
        text, blobs = struct.unpack_from("<II", message, at)
        texts.append(slice(at + 8, at + 8 + text))
        at += 8 + text + blobs
    return json.loads(message[texts[0]]), len(texts) - 1, json.loads(message[texts[-1]])


class Viewer:
    def __init__(self, name, query):
        self.name, self.query = name, query
        self.batches, self.responses, self.errors = [], [], []
        self.widgets, self.held, self.stage, self.fragment, self.hidden, self.page = {}, {}, "", "", "", ""
        self.epoch, self.asked = 0, 0

    async def rerun(self, fragment=""):
        if fragment:  # as the stage does
            await asyncio.wait_for(self.idle.wait(), REPLY_TIMEOUT)
        self.idle.clear()
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.fragment_id, state.page_script_hash = self.query, fragment, self.page
        for widget, value in self.widgets.items():
            state.widget_states.widgets.add(id=widget, **value)
        await self.socket.send(message.SerializeToString())

    async def listen(self):
        async for raw in self.socket:
            message = ForwardMsg.FromString(raw)
            element = message.delta.new_element
            match element.WhichOneof("type") or message.WhichOneof("type"):
                case "bidi_component" if message.delta.fragment_id:
                    self.stage, self.fragment = element.bidi_component.id, message.delta.fragment_id
                    self.replies.put_nowait(element.bidi_component.bytes)
                case "text_input":
                    self.hidden = element.text_input.id
                case "navigation":
                    self.page = message.navigation.page_script_hash
                case "page_info_changed":
                    self.query = message.page_info_changed.query_string
                case "script_finished":
                    self.idle.set()
                case "exception" | "alert":
                    self.errors.append(element.exception.message or element.alert.body)

    async def reply(self, wanted):
        while True:
            header, frames, last = split_parts(await asyncio.wait_for(self.replies.get(), REPLY_TIMEOUT))
            if wanted(header):
                if "scene" in header:
                    self.held = {"scene": header["scene"]["id"], "origin": header["scene"]["origin"]}
                self.epoch = last.get("epoch", self.epoch)
                return frames

    async def pull(self, count):
        self.asked += 1
        request = {"id": f"{self.name}-{self.asked}", "client": self.name, "seek": False, "count": count}
        request |= {"epoch": self.epoch, "shown": self.epoch, "head": self.epoch, **self.held}
        self.widgets[self.stage] = {"json_value": json.dumps({"message": {"message": request}})}
        await self.rerun(self.fragment)
        return await self.reply(lambda header: header["answers"] == request["id"])

    async def change_a_control(self):
        began, origin = time.monotonic(), self.held["origin"]
        self.widgets[self.hidden] = {"string_value": "16,15"}
        await self.rerun()
        await self.reply(lambda header: "resume" in header and header["scene"]["origin"] != origin)
        self.responses.append(time.monotonic() - began)

    async def watch(self, port, join_at, change_at, leave_at):
        await asyncio.sleep(max(0, join_at - time.monotonic()))
        self.replies, self.idle = asyncio.Queue(), asyncio.Event()
        try:
            address = f"ws://127.0.0.1:{port}/_stcore/stream"
            async with connect(
                address, subprotocols=["streamlit"], max_size=None, proxy=None, open_timeout=60
            ) as self.socket:
                listening = asyncio.create_task(self.listen())
                await self.rerun()
                await self.reply(lambda header: "resume" in header)
                played_until, round_trip = 0, 0
                while (began := time.monotonic()) < leave_at:
                    if began > change_at and self.hidden and not self.responses:
                        await self.change_a_control()
                        played_until = 0
                        continue
                    before = self.epoch
                    frames = await self.pull(min(60, int(60 * max(0.45, 1.5 * round_trip))))
                    now = time.monotonic()
                    round_trip += 0.5 * (now - began - round_trip)
                    self.batches.append((now, frames, self.epoch - before))
                    played_until = max(played_until, now) + frames / 60
                    await asyncio.sleep(max(0, played_until - now - max(0.25, 1.5 * round_trip + 0.1)))
                listening.cancel()
        except Exception as error:
            self.errors.append(repr(error))

    def rates(self, start, end):
        """Frames and epochs a second. A screen shows 60 frames at most, however many arrive."""
        counted = [amounts for moment, *amounts in self.batches if start <= moment < end]
        frames, epochs = np.sum([(0, 0), *counted], axis=0) / (end - start)
        return min(float(frames), 60), float(epochs)


def browser_rate(page, start, end):
    time.sleep(max(0, start - time.monotonic()))
    first, began = stage_value(page, "painted"), time.monotonic()
    time.sleep(max(0.1, end - began))
    return (stage_value(page, "painted") - first) / (time.monotonic() - began)


def pauses(page, end):
    """Milliseconds from each click on Pause to the sharp frame."""
    waits = []
    while time.monotonic() < end - 3:
        pause = page.get_by_role("button", name="Pause").click
        waits.append(milliseconds(page, pause, "now.playing === 'false' && now.waiting === 'false'", "click"))
        page.get_by_role("button", name="Play").click()
        page.wait_for_timeout(700 + 170 * len(waits))  # so that the pauses fall at all places in the queue
    return waits


def classroom(viewers, same_link=False, seconds=20, linger=0):
    with Server() as server, chromium() as browser, ThreadPoolExecutor(1) as pool:
        page, faults = browser.new_page(viewport={"width": 1440, "height": 900}), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(f"{server.url}?seed=0")
        wait_for_stage(page, "stage.epoch > 10")
        alone, now = server.rss_mb(), time.monotonic()
        start = now + JOIN_SECONDS * viewers + 3
        end = start + seconds
        leave_at = end + PAUSING_SECONDS
        crowd = [Viewer(f"v{number}", f"seed={0 if same_link else number}") for number in range(1, viewers)]

        async def attend():
            await asyncio.gather(
                *(
                    viewer.watch(
                        server.port, now + JOIN_SECONDS * number, start + 0.8 * seconds * number / viewers, leave_at
                    )
                    for number, viewer in enumerate(crowd)
                )
            )

        lesson = pool.submit(asyncio.run, attend())
        in_chromium = browser_rate(page, start, end)
        rss = server.rss_mb()
        paused = pauses(page, leave_at)
        lesson.result()
        page.close()
        rates = [in_chromium, *(viewer.rates(start, end)[0] for viewer in crowd)]
        responses = [seconds for viewer in crowd for seconds in viewer.responses]
        errors = faults + [error for viewer in crowd for error in viewer.errors]
        for error in errors[:5]:
            print(error, file=sys.stderr)
        result = {
            "viewers": viewers,
            "same_link": same_link,
            "fps_median": round(float(np.median(rates)), 1),
            "fps_min": round(min(rates), 1),
            "fps_chromium": round(in_chromium, 1),
            "epochs_a_second": round(float(np.median([v.rates(start, end)[1] for v in crowd])), 1) if crowd else None,
            "response_p95_ms": round(1000 * float(np.percentile(responses, 95))) if responses else None,
            "pause_median_ms": round(float(np.median(paused))),
            "pause_longest_ms": round(max(paused)),
            "errors": len(errors) + (server.process.poll() is not None),
            "rss_mb": round(rss),
            "rss_mb_one_viewer": round(alone),
        }
        if linger:
            time.sleep(linger)
            result["rss_mb_after"] = round(server.rss_mb())
        return result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewers", type=int, default=30, choices=range(1, 301), metavar="N")
    parser.add_argument("--same-link", action="store_true")
    parser.add_argument("--seconds", type=int, default=20, choices=range(2, 601), metavar="S")
    parser.add_argument(
        "--linger", type=int, default=0, metavar="S", help="wait this long afterwards, then read memory"
    )
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    measured = classroom(given.viewers, given.same_link, given.seconds, given.linger)
    print(json.dumps(measured) if given.json else "\n".join(f"{name:20}{value}" for name, value in measured.items()))
