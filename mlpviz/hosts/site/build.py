"""Makes a site: its pages, the browser's modules, Python with its packs, and the recorded opening."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from posixpath import dirname, join, normpath

from mlpviz.experiment.experiment import Experiment
from mlpviz.hosts.site.browser.packs import Files
from mlpviz.hosts.site.browser.visit import OPENING
from mlpviz.hosts.site.notices import notices
from mlpviz.hosts.site.opening import WEB, rehearsed
from mlpviz.hosts.site.pins import MATH_FONT, PLOTLY, PYODIDE, TEXT_FONT
from mlpviz.hosts.site.publishing import check_free, publish, versioned
from mlpviz.hosts.site.python_files import authors_files, libraries, packs
from mlpviz.hosts.site.supplies import Supplies, supplies, tool
from mlpviz.session import PAGES
from mlpviz.session.links import Link
from mlpviz.stage.assets import STATIC
from mlpviz.stage.boards.race import MapBoard

# A plain server finds a page only if its path is a folder. One that the site lacks is there to say so.
PAGE_FILES = [f"{Link(name, {})}/index.html".lstrip("/") for name in PAGES]
ENTRIES = [*PAGE_FILES, "offline.js", "licences.txt"]
EMPTY_ZIP = b"PK\5\6" + bytes(18)


def build(
    out: Path, table: Experiment | None = None, plugins: Sequence[Path] = (), say: Callable[[str], object] = print
) -> int:
    """Returns the site's size in bytes."""
    check_free(out, ENTRIES)
    tool("node")
    own, supplied = authors_files(table, plugins), supplies(say)
    say("Recording the opening race")
    runtime, python = _runtime(supplied), libraries(supplied) | own
    rehearsal = rehearsed(runtime, python)
    start, files, large = packs(python | {OPENING.as_posix(): rehearsal.run}, rehearsal.compiled, rehearsal.needed)
    places = {"start": start}
    plotly = {"plotly.min.js": supplied[PLOTLY]["plotly-cartesian.min.js"]}
    folders = {"runtime": runtime, "opening": rehearsal.recording, "web": _web(supplied), "plotly": plotly}
    for name, held in folders.items():
        places[name] = f"{versioned(name, [*map(str.encode, held), *held.values()])}/"
        files |= {places[name] + path: content for path, content in held.items()}
    sizes = {"runtime": len(runtime["pyodide.asm.wasm"]), "start": len(files[start])}
    about = {"places": places, "sizes": sizes}
    kept = {"pages": PAGE_FILES, "always": sorted(files.keys() - large), "ifUsed": sorted(large)}
    files["offline.js"] = _filled("offline.js", {'["__FILES__"][0]': json.dumps(kept)})
    for page in PAGE_FILES:
        root = "../" if "/" in page else "./"
        blanks = {
            "__PRELOADS__": _preloads(folders["web"]),
            "__WEB__/": root + places["web"],
            "__ROOT__": root,
            '"__ABOUT__"': json.dumps(about),
        }
        files[page] = _filled("index.html", blanks)
    files["licences.txt"] = notices(supplied)
    publish(out, files, ENTRIES)
    return sum(map(len, files.values()))


def _runtime(supplied: Supplies) -> Files:
    """The standard library goes in the packs, so Pyodide gets an empty one. Some servers do not know .mjs."""
    pyodide = supplied[PYODIDE]
    lock = json.loads(pyodide["pyodide-lock.json"]) | {"packages": {}}
    return {
        "pyodide.js": pyodide["pyodide.mjs"],
        "pyodide.asm.js": pyodide["pyodide.asm.mjs"],
        "pyodide.asm.wasm": pyodide["pyodide.asm.wasm"],
        "pyodide-lock.json": json.dumps(lock).encode(),
        "python_stdlib.zip": EMPTY_ZIP,
    }


def _web(supplied: Supplies) -> Files:
    """Laid out so that the site's modules find the stage's in stage/."""
    files = {
        "text.woff2": supplied[TEXT_FONT]["files/source-sans-3-latin-wght-normal.woff2"],
        "math.woff2": supplied[MATH_FONT]["files/stix-two-math-latin-400-normal.woff2"],
    }
    for prefix, folder in (("", WEB), ("stage/", STATIC)):
        paths = sorted(path for path in folder.rglob("*") if path.suffix in (".js", ".css", ".svg"))
        files |= {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    del files["offline.js"], files["rehearsal.js"]
    return files


def _preloads(web: Files) -> str:
    """A module names its imports only once it has arrived, which would cost a round trip for each level."""
    found = ["site.js", "stage/stage.js", f"stage/boards/{MapBoard.name}.js"]
    for name in found:
        imports = re.findall(r'^(?:import|}) .*"(\.[^"]+)";$', web[name].decode(), re.MULTILINE)
        found += [path for each in imports if (path := normpath(join(dirname(name), each))) not in found]
    styles = [f'<link rel="preload" as="style" href="__WEB__/stage/{name}.css" />' for name in ("stage", "controls")]
    return "".join([*(f'<link rel="modulepreload" href="__WEB__/{name}" />' for name in found), *styles])


def _filled(template: str, blanks: dict[str, str]) -> bytes:
    text = (WEB / template).read_text("utf-8")
    for blank, value in blanks.items():
        text = text.replace(blank, value)
    return text.encode()
