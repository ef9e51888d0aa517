"""The files that the visitors' Python has, and the packs that they travel in. Both follow from rules, not lists."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

import mlpviz
from mlpviz.data.digits import DIGIT_SETS, SOURCES, idx_files
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.hosts.site.browser.packs import Files, packed
from mlpviz.hosts.site.browser.visit import DATA, LESSONS, OWN, PLUGINS, TABLE
from mlpviz.hosts.site.pins import PYODIDE, PYTHON, WHEELS
from mlpviz.hosts.site.publishing import versioned
from mlpviz.hosts.site.supplies import Supplies, unzipped
from mlpviz.lessons.lesson import load_lessons, portable_files
from mlpviz.storage.saved import to_bytes
from mlpviz.training import budget
from mlpviz.training.run import Run

STANDARD = f"/lib/python{PYTHON}"
PACKAGES = f"{STANDARD}/site-packages"
_HERE = OWN.as_posix()
LATER = f"{_HERE}/later.json"  # the files of each later pack, by its name
LARGE_BYTES = 300_000  # data of this size travels alone, and is not fetched until it is wanted
_NEVER_RUN = re.compile(r"/(tests|f2py|include|_examples)/|\.dist-info/(?!METADATA)|_tests\.|\.(pyi|pxd|a|c|h)$")


def libraries(supplies: Supplies) -> dict[str, bytes]:
    standard = unzipped(supplies[PYODIDE]["python_stdlib.zip"])
    wheels = {name: content for pin in WHEELS for name, content in supplies[pin].items() if not _NEVER_RUN.search(name)}
    # Pyodide reads every description as it starts, and some packages look up their version there.
    wheels |= {name: b"\n".join(text.splitlines()[:3]) for name, text in wheels.items() if name.endswith("/METADATA")}
    package = Path(mlpviz.__file__).parent
    ours = {
        f"mlpviz/{path.relative_to(package).as_posix()}": path.read_bytes()
        for path in sorted(package.rglob("*"))
        if path.is_file() and not {"web", "licences", "__pycache__"} & set(path.relative_to(package).parts)
    }
    return _under(STANDARD, standard) | _under(PACKAGES, wheels | ours)


def authors_files(table: Experiment | None, plugins: Sequence[Path]) -> dict[str, bytes]:
    if problems := load_lessons()[1]:
        raise InputError(f"{problems[0]} Put that right, or unset MLPVIZ_LESSONS.")
    files = _under(LESSONS, portable_files())
    files |= {f"{PLUGINS}/{number:03}/{path.name}": path.read_bytes() for number, path in enumerate(plugins)}
    for name in sorted(DIGIT_SETS.keys() - SOURCES.keys()):
        files |= _under(f"{DATA}/{name}", idx_files(name))
    if table and table.table:
        files[f"{TABLE}/{Path(table.table.name).name}"] = to_bytes(Run(table, budget.PAGE))
    return _under(_HERE, files)


def _under(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def packs(files: Files, compiled: Files, needed: Collection[str]) -> tuple[str, dict[str, bytes], set[str]]:
    """The name of the pack to start from, every pack by its name, and the names of those that hold large data."""
    groups: dict[str, dict[str, bytes]] = defaultdict(dict)
    for path, content in files.items():
        group = "start" if path in needed or path.endswith("/METADATA") else _group(path, len(content))
        groups[group] |= {f"{path}c": compiled[f"{path}c"]} if f"{path}c" in compiled else {path: content}
    start, made, later = groups.pop("start"), {}, {}
    for group, held in groups.items():
        name, made[name] = _pack(group, held)
        later[name] = list(held)
    name, made[name] = _pack("start", start | {LATER: json.dumps(later).encode()})
    return name, made, {each for each in made if each.startswith("packs/large-")}


def _group(path: str, size: int) -> str:
    if size >= LARGE_BYTES and not path.endswith((".py", ".so")):
        return "-".join(["large", *re.findall(r"[a-z0-9]+", "/".join(PurePosixPath(path.lower()).parts[-2:]))])[:80]
    if path.startswith(PACKAGES):
        return re.split(r"[-.]", PurePosixPath(path).relative_to(PACKAGES).parts[0])[0]
    return "standard" if path.startswith(STANDARD) else "site"


def _pack(group: str, files: Files) -> tuple[str, bytes]:
    # Compressed here, since a plain server does not; and not called .gz, which some would unpack on the way.
    content = gzip.compress(packed(files), 6, mtime=0)
    return f"packs/{versioned(group, [content])}.pack", content
