"""Starts the app."""

import gc
import re
import socket
from contextlib import suppress
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import click

from mlpviz.errors import InputError, quoted

_ROOT = Path(__file__).parents[3]
# A wheel carries the checkout's app.py and .streamlit/config.toml in this folder, so both start the same app.
_PACKAGED = _ROOT / "mlpviz_app"
_LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")


def serve(host: str | None, port: int | None, names: tuple[str, ...], base_path: str | None) -> None:
    from streamlit.web.cli import main as streamlit

    arguments = ["run", str((_PACKAGED if _PACKAGED.is_dir() else _ROOT) / "app.py")]
    host = host and host.removeprefix("[").removesuffix("]")
    address = _check_free(host or "127.0.0.1", port or 0)
    # On loopback, checking the Host header keeps other web sites out. A class may know the machine by any name.
    checked = names or ip_address(address).is_loopback
    allowed = [*_LOCAL_NAMES, address, *map(host_name, (host or address, *names))] if checked else ["*"]
    arguments += [f"--server.allowedHosts={name}" for name in allowed]
    for option, value in {"address": host, "port": port, "baseUrlPath": base_path}.items():
        if value:
            arguments.append(f"--server.{option}={value}")
    if ip_address(address).is_unspecified:
        # Streamlit's own greeting would ask an outside service for this machine's public address.
        arguments += ["--logger.hideWelcomeMessage=true", f"--server.port={port or 8501}"]
        click.echo(f"mlpviz is open to your network, at http://{socket.gethostname()}:{port or 8501}/{base_path or ''}")
    elif ":" in address:  # Streamlit would print and open an address without its brackets
        arguments.append(f"--browser.serverAddress=[{address}]")
    import_module("mlpviz.hosts.streamlit.app")
    gc.freeze()  # or every full collection would go through all the imported code, and stall every viewer meanwhile
    streamlit(arguments, prog_name="streamlit")


def host_name(text: str) -> str:
    """A name or a whole address, as Streamlit finds it in a browser's Host header: with no port and no brackets."""
    text = text.strip()
    with suppress(ValueError):
        return str(ip_address(text))
    with suppress(ValueError):
        parts = urlsplit(text if "//" in text else f"//{text}")
        name, _ = parts.hostname or "", parts.port  # reading the port checks it
        name = str(ip_address(name)) if ":" in name else name.encode("idna").decode()
        if re.fullmatch(r"\*|(\*\.)?[\w.:-]+", name):
            return name
    raise InputError(f"{quoted(text, 100)} is not a host name. Give each its own --allow-host, as in example.org.")


def _check_free(host: str, port: int) -> str:
    """The host's address, once it is known that a server can listen there."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            return str(trial.getsockname()[0])
    except (OSError, TypeError) as error:
        raise InputError(
            f"Cannot listen on {quoted(host)}, port {port or 8501}: {error}. Try another --host or --port."
        ) from error
