import hashlib
import io
import re
import sys
import zipfile

import pytest

from mlpviz.errors import InputError
from mlpviz.hosts.site import supplies as module
from mlpviz.hosts.site.build import build
from mlpviz.hosts.site.pins import Pin
from mlpviz.hosts.site.supplies import supplies
from mlpviz.stage.assets import STATIC


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """mirror(code) stands in for pip. It has one wheel to give, whose bytes the code finds in WHEEL."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as wheel:
        wheel.writestr("a.py", "1")
    pin = Pin("a", "1.0", hashlib.sha256(content.getvalue()).hexdigest())
    monkeypatch.setattr(module, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(module, "FROM_NPM", ())
    monkeypatch.setattr(module, "WHEELS", (pin,))

    def fetch(code):
        command = [sys.executable, "-Sc", f"WHEEL = {content.getvalue()!r}; {code}"]
        monkeypatch.setattr(module, "_pip", lambda pins: ("pip", command))
        return supplies(lambda line: None)[pin]

    return fetch


def test_a_download_is_kept_and_fetched_again_only_if_damaged(mirror, tmp_path):
    assert mirror("open('a.whl', 'wb').write(WHEEL)") == mirror("raise SystemExit(1)") == {"a.py": b"1"}
    next((tmp_path / "site").iterdir()).write_bytes(b"damaged")
    assert mirror("open('a.whl', 'wb').write(WHEEL)") == {"a.py": b"1"}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("open('a.whl', 'wb').write(WHEEL + b' ')", r"a 1.0 from pip has the wrong checksum"),
        ("raise SystemExit('noise\\nERROR: No route')", r"pip could not download .*\(ERROR: No route\)"),
    ],
)
def test_a_bad_download_is_named_and_not_kept(mirror, tmp_path, code, message):
    with pytest.raises(InputError, match=message):
        mirror(code)
    assert not [*tmp_path.iterdir()]


def test_a_missing_tool_is_named_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"needs node.*Install Node\.js"):
        build(tmp_path / "out")
    assert not [*tmp_path.iterdir()]


def test_the_sites_smaller_plotly_has_every_kind_of_trace_that_is_drawn():
    cartesian = {"bar", "box", "contour", "heatmap", "histogram", "histogram2d", "image", "pie", "scatter", "violin"}
    of_axes_and_shapes = {"log", "linear", "category", "line", "rect", "circle", "path", "data"}
    sources = [path.read_text("utf-8") for path in (STATIC.parent / "boards").rglob("*.py")]
    kinds = {kind for text in sources for kind in re.findall(r'"type": "(\w+)"', text)}
    assert {"scatter"} <= kinds <= cartesian | of_axes_and_shapes
