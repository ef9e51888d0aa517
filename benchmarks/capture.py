"""Records the README's animation from the running app: python -m benchmarks.capture"""

import io

from PIL import Image

from benchmarks.harness import ROOT, Server, chromium, wait_for_stage

FRAMES, LAST_EPOCH, SIZE = 40, 300, (1152, 720)

with Server() as server, chromium() as browser:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(server.url)
    wait_for_stage(page, "stage.epoch > 0")
    page.get_by_role("button", name="Restart").click()
    page.get_by_role("button", name="Pause").click()
    page.mouse.move(1000, 20)
    shots = []
    for index in range(FRAMES):
        epoch = round(index + (LAST_EPOCH - FRAMES + 1) * (index / (FRAMES - 1)) ** 2)
        timeline = page.get_by_role("slider", name="Epoch", exact=True)
        timeline.fill(str(epoch))
        timeline.blur()
        wait_for_stage(page, f"stage.epoch == {epoch} && stage.waiting === 'false'")
        page.wait_for_timeout(300)
        shots.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB").resize(SIZE, Image.Resampling.LANCZOS))

durations = [160] * (FRAMES - 1) + [2500]
shots[0].save(
    ROOT / "docs" / "race.webp", save_all=True, append_images=shots[1:], duration=durations, loop=0, quality=75
)
