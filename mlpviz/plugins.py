"""A person's own activations, init rules and optimizers.

Code arrives in two ways only: as an object in Python, or in a file named by the person who starts the program.
Links, uploads and saved runs hold nothing but names.
"""

import re
import runpy
import traceback
from collections.abc import Callable
from hashlib import sha256
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from mlpviz.core.activations import ACTIVATIONS, Activation
from mlpviz.core.arrays import Floats
from mlpviz.core.checks import check_activation, check_init_rule, check_optimizer
from mlpviz.core.initializers import INIT_RULES, InitRule
from mlpviz.core.optimizers import OPTIMIZERS, Optimizer
from mlpviz.core.registry import OwnName, Part, Registry
from mlpviz.errors import InputError, quoted

NAME = re.compile(r"[^\W\d_][\w-]{0,29}")  # it has to fit in a link, a list with commas and a lane's title


class Kind(NamedTuple):
    word: str
    registry: Registry[Any]
    check: Callable[[Any], Floats]


KINDS: dict[type[Part], Kind] = {
    Activation: Kind("activation", ACTIVATIONS, check_activation),
    InitRule: Kind("init rule", INIT_RULES, check_init_rule),
    Optimizer: Kind("optimizer", OPTIMIZERS, check_optimizer),
}
# The parts that have had each name and given the same numbers in their trial. They may still differ elsewhere.
_alike: dict[tuple[str, str], list[Part]] = {}


def register(part: Part) -> str:
    """Check a part, and let its name stand for it from now on. Runs that were made with an earlier one keep that."""
    registry = _kind(part).registry
    if any(part is registry[name] for name in registry.built_in):
        return part.name
    registry.add(name := _named(part))
    return name


def _kind(part: object) -> Kind:
    for made, kind in KINDS.items():
        if isinstance(part, made):
            return kind
    raise InputError(f"Give an mlpviz.Activation, InitRule or Optimizer, not {quoted(part)}.")


def _named(part: Part) -> OwnName:
    kind = _kind(part)
    if not isinstance(part.name, str) or not NAME.fullmatch(part.name):
        raise InputError(
            f"{quoted(part.name)} cannot name an {kind.word}: use a letter, then up to 29 letters, digits, - or _."
        )
    if part.name in kind.registry.built_in:
        raise InputError(f"{quoted(part.name)} is a built-in {kind.word}. Give yours another name.")
    if not (isinstance(part.label, str) and re.fullmatch("[^<>&$]{1,40}", part.label) and part.label.isprintable()):
        raise InputError(f"The label of {quoted(part.name)} must be up to 40 characters of text, with no <, >, & or $.")
    # Rounded, so that another machine finds the same digest and can go on with a sweep.
    digest = sha256(" ".join(f"{value:.5g}" for value in kind.check(part).round(9).flat).encode()).hexdigest()[:12]
    alike = _alike.setdefault((part.name, digest), [])
    if part not in alike:
        alike.append(part)
    name = OwnName(part.name)
    name.part, name.digest, name.version = part, digest, f"{digest}-{alike.index(part)}"
    return name


def load_plugin(path: str | PathLike[str]) -> list[str]:
    """Run a Python file, register each part that it leaves in a variable or a list, and return their names."""
    if not isinstance(path, str | PathLike) or not Path(path).is_file():
        raise InputError(f"There is no plugin file {quoted(path, 200)}.")
    file = fspath(path)
    try:
        # Its module cannot be imported afterwards, so pickling sends its functions whole to a sweep's workers.
        values = runpy.run_path(file, run_name="mlpviz_plugin").values()
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        where = f" at line {lines[-1]}" if lines else ""
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"The plugin {quoted(file, 200)} failed{where}: {reason}") from error
    found = [each for value in values for each in (value if isinstance(value, list | tuple) else [value])]
    built_in = [kind.registry[name] for kind in KINDS.values() for name in kind.registry.built_in]
    parts = list(dict.fromkeys(each for each in found if isinstance(each, Part) and each not in built_in))
    if not parts:
        raise InputError(
            f"The plugin {quoted(file, 200)} defines nothing. Assign each part, as in swish = mlpviz.Activation(...)."
        )
    names = [(type(part), str(part.name)) for part in parts]
    if twice := [name for kind, name in names if names.count((kind, name)) > 1]:
        raise InputError(f"The plugin {quoted(file, 200)} defines {quoted(twice[0])} twice. Rename one.")
    own = [_named(part) for part in parts]  # all are checked before any is added
    for name in own:
        name.file = Path(file).name
        _kind(name.part).registry.add(name)
    return list(own)
