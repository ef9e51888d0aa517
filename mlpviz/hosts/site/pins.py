"""What the site carries besides mlpviz, each with the SHA-256 of its file."""

from typing import NamedTuple

PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # those of the Pyodide below


class Pin(NamedTuple):
    name: str
    version: str
    sha256: str


PYODIDE = Pin("pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")
TEXT_FONT = Pin(
    "@fontsource-variable/source-sans-3", "5.3.2", "da1a5c9149222b5b58abdaf30866bcb4ef821bacf8d4302037b6e088f3300a19"
)
MATH_FONT = Pin(
    "@fontsource/stix-two-math", "5.3.0", "948de1b5470fbbd745fedbe6135797454fe833d94feecc6f2073cd771fe2f5fd"
)
# A third the size of the whole plotly.js, and with every kind of trace that the pages draw.
PLOTLY = Pin(
    "plotly.js-cartesian-dist-min", "4.1.1", "c5f9a84666b97e571a04de689e09319869e60900e265c89eac2f71d0b5a0de88"
)
FROM_NPM = (PYODIDE, PLOTLY, TEXT_FONT, MATH_FONT)
WHEELS = (
    Pin("annotated-types", "0.9.0", "aaec44242fa1ca64010f6ee8b9f5c19108ad9d0ffed1bdf51a6676c639261ed0"),
    Pin("latex2mathml", "3.81.1", "c337668441b71c819b6733905a8058ba9a9d767bae11a0c5fdacb3aff31361bd"),
    Pin("markdown-it-py", "4.4.0", "54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad"),
    Pin("mdit-py-plugins", "0.8.0", "f8a0ef23a46fd7f647512f9df77b66aefeabd9909ac0fa384ccfa5619c06f31d"),
    Pin("mdurl", "0.1.2", "84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8"),
    Pin("numpy", "2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"),
    Pin("platformdirs", "4.16.0", "b1e850499b77dd0c1d949a34c72f54efa964c59e66eb94bcc9ea05ceeb33dc18"),
    Pin("pydantic", "2.14.4", "653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc"),
    Pin("pydantic-core", "2.50.5", "b2910ec0fa5aeb9bef70156f2b79f4783978fdcfaa7b2f1b5d1814458d2e79a1"),
    Pin("typing-extensions", "4.16.0", "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8"),
    Pin("typing-inspection", "0.4.5", "bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39"),
)
