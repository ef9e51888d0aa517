import socket
import tomllib
from http.client import HTTPConnection

import pytest
from hypothesis import given
from hypothesis import strategies as st
from streamlit.web.server.starlette import starlette_websocket

from benchmarks.harness import Server
from mlpviz.errors import InputError
from mlpviz.hosts.streamlit.serve import host_name, serve

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def admits(allowed, header):
    """By Streamlit's own rule."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starlette_websocket.config, "get_option", lambda name: allowed)
        return starlette_websocket.is_host_allowed(header)


def options(monkeypatch, host=None, names=()):
    arguments = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda given, prog_name: arguments.extend(given))
    serve(host, None, names, None)
    return arguments


def test_the_real_server_admits_the_names_it_was_given_and_no_other():
    def status(header):
        connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
        connection.request("GET", "/_stcore/stream", headers=HANDSHAKE | {"Host": header})
        with connection.getresponse() as response:
            connection.close()
            return response.status

    with Server("--allow-host", "a.example:8443", "--allow-host", "https://B.example/mlp/") as server:
        welcome = [f"[::1]:{server.port}", f"localhost:{server.port}", "a.example:8443", "b.example"]
        assert [status(header) for header in welcome] == [101] * 4
        assert [status(header) for header in ("c.example:8443", "[::2]")] == [403] * 2


def test_the_settings_file_admits_each_local_name(pytestconfig):
    allowed = tomllib.loads((pytestconfig.rootpath / ".streamlit/config.toml").read_text("utf-8"))["server"][
        "allowedHosts"
    ]
    assert all(admits(allowed, f"{name}:8501") for name in ("localhost", "127.0.0.1", "[::1]"))
    assert not admits(allowed, "a.example")


@pytest.mark.parametrize(
    ("host", "names", "open_to_all"), [(None, (), False), ("0.0.0.0", (), True), ("0.0.0.0", ("a.example",), False)]
)
def test_the_host_header_is_checked_unless_the_app_is_opened_up(monkeypatch, host, names, open_to_all):
    allowed = [each.partition("=")[2] for each in options(monkeypatch, host, names) if "allowedHosts" in each]
    assert admits(allowed, "localhost") and admits(allowed, "b.example") == open_to_all


@pytest.mark.parametrize("host", ["::1", "[::1]"])
def test_an_ipv6_address_is_bound_without_brackets_and_shown_with_them(monkeypatch, host):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    assert {"--server.address=::1", "--browser.serverAddress=[::1]"} <= set(options(monkeypatch, host))


@given(
    st.sampled_from(["a.example", "Room-12", "192.0.2.7"]) | st.ip_addresses(v=6).map(lambda each: f"[{each}]"),
    st.sampled_from(["", "http://", "https://"]),
    st.sampled_from(["", ":80", ":8443"]),
    st.sampled_from(["", "/", "/mlp/?data=moons"]),
)
def test_a_name_matches_however_it_is_written(name, scheme, port, path):
    assert admits([host_name(scheme + name + port + path)], name + port)


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("0:0::1", "[::1]"),
        ("[0:0::1]:80", "[::1]"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("*.example:1", "a.example"),
    ],
)
def test_a_name_matches_what_a_browser_makes_of_it(text, header):
    assert admits([host_name(text)], header)


@pytest.mark.parametrize("text", ["", "a.example,b.example", "a b", "a.example:x", "[::1", "a*.example"])
def test_what_could_never_match_is_refused(text):
    with pytest.raises(InputError, match="not a host name"):
        host_name(text)
