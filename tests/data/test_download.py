import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks.mirror import COMMAND, PACKED, PICTURES, TRAIN_ROWS, Mirror
from mlpviz.data import digits, download, transfer
from mlpviz.data.digits import SOURCES, load_digit_set, needs_download
from mlpviz.errors import InputError

NAMES = list(PACKED)
PUBLISHED = dict(SOURCES)


@pytest.fixture(autouse=True)
def quick_beat(host, monkeypatch):
    for module in (digits, download):
        monkeypatch.setattr(module, "BEAT_SECONDS", 0.005)


def cached(host):
    return {path.name for path in (host.cache / "mnist").iterdir()}


def test_viewers_who_arrive_together_share_one_download(host):
    assert needs_download("fashion-mnist")
    with ThreadPoolExecutor(3) as viewers:
        first, *others = viewers.map(load_digit_set, ["fashion-mnist"] * 3)
    assert all(other is first for other in others)
    assert host.asked == [f"/fashion-mnist/{name}" for name in NAMES] and not needs_download("fashion-mnist")
    np.testing.assert_allclose(first.test_x, PICTURES[TRAIN_ROWS:].reshape(-1, 784) / 255, atol=1e-7)
    assert first.classes[1] == "trousers"


@pytest.mark.parametrize("answers", [[], ["encoded"], [503, "cut"], ["drop", 429, "file", 500, 502]])
def test_passing_trouble_is_ridden_out_and_progress_only_rises(host, answers):
    host.next, heard = list(answers), []
    assert load_digit_set("mnist", heard.append).rows == len(PICTURES)
    assert heard == sorted(heard) and (heard[0], heard[-1]) == (0, 1)
    assert cached(host) == set(NAMES) and not host.next


@pytest.mark.parametrize(
    ("answer", "cause", "tries"),
    [
        (403, r"refused it \(HTTP 403 Forbidden\)", 1),
        (404, r"has no such file \(HTTP 404", 1),
        (400, "answered with HTTP 400", 1),
        (503, r"in 3 tries: .* busy or out of order \(HTTP 503", 3),
        ("cut", "broke off", 3),
        ("drop", "broke off", 3),
        ("wrong", "wrong checksum", 1),
        ("loop", "redirects without end", 31),
    ],
)
def test_a_failure_names_its_cause_and_the_next_try_fetches_only_what_is_missing(host, answer, cause, tries):
    host.next, host.always = ["file", "file"], answer
    with pytest.raises(InputError, match=f"{cause}.*mnist-5k.*MLPVIZ_MIRROR.*MLPVIZ_DATA") as failure:
        load_digit_set("mnist")
    assert "no network" not in str(failure.value)
    assert len(host.asked) == 2 + tries and cached(host) == set(NAMES[:2])
    host.always, host.asked = "file", []
    assert load_digit_set("mnist").rows == len(PICTURES)
    assert host.asked == [f"/mnist/{name}" for name in NAMES[2:]]


@pytest.mark.parametrize("answer", ["hang", "stall"])
def test_a_silent_host_is_given_up(host, monkeypatch, answer):
    monkeypatch.setattr(transfer, "SILENT_SECONDS", 0.05)
    host.always = answer
    with pytest.raises(InputError, match=r"in 3 tries: 127\.0\.0\.1 did not answer for 0\.05 seconds"):
        load_digit_set("mnist")
    assert not cached(host)


def test_a_mirror_cannot_replace_the_published_files(monkeypatch):
    monkeypatch.setitem(SOURCES, "mnist", PUBLISHED["mnist"])
    with pytest.raises(InputError, match="wrong checksum"):
        load_digit_set("mnist")


def test_a_file_without_end_is_cut_off(monkeypatch):
    monkeypatch.setattr(transfer, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="far more"):
        load_digit_set("mnist")


def test_a_closed_port_is_named_and_the_mirrors_password_is_not(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # ours, and not listening
        monkeypatch.setenv("MLPVIZ_MIRROR", f"http://class:secret@127.0.0.1:{deaf.getsockname()[1]}/")
        with pytest.raises(InputError, match="refused the connection") as failure:
            load_digit_set("mnist")
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("error", [socket.gaierror(-3, "Temporary failure"), OSError(101, "Network is unreachable")])
def test_no_network_is_said_when_there_is_none(monkeypatch, error):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(InputError, match="there is no network"):
        load_digit_set("mnist")


def test_tls_faults_are_named_and_a_schools_own_certificate_can_be_trusted(host, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    making = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -keyout key -out certificate"
    naming = "-subj /CN=mirror -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{making} {naming}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with Mirror(tls) as secure:
        monkeypatch.setenv("MLPVIZ_MIRROR", secure.url)
        with pytest.raises(InputError, match=r"certificate of 127\.0\.0\.1 is not trusted \(self.signed"):
            load_digit_set("mnist")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "certificate"))
        assert load_digit_set("mnist").rows == len(PICTURES)
        tls.set_ciphers("aRSA")  # which its key cannot serve
        tls.maximum_version = ssl.TLSVersion.TLSv1_2
        with pytest.raises(InputError, match=r"secure \(TLS\) connection"):
            load_digit_set("fashion-mnist")


@pytest.mark.parametrize(
    "mirror", ["sets", "/srv/sets", "ftp://127.0.0.1", "http://", "http://[", "http://127.0.0.1:x"]
)
def test_a_mirror_that_is_no_web_address_is_explained(monkeypatch, mirror):
    monkeypatch.setenv("MLPVIZ_MIRROR", mirror)
    with pytest.raises(InputError, match="MLPVIZ_MIRROR is not a web address"):
        load_digit_set("mnist")


def test_a_cache_that_cannot_be_made_is_found_before_the_download(host):
    host.cache.write_text("a file where the folder should be")
    with pytest.raises(InputError, match="cache folder"):
        load_digit_set("mnist")
    assert not host.asked


@pytest.mark.parametrize("answer", ["hang", "stall"])
@pytest.mark.parametrize("kind", [KeyboardInterrupt, OSError, InputError])
def test_whatever_progress_raises_cancels_cleanly_even_while_the_host_is_silent(host, answer, kind):
    def cancel(share):
        if len(host.asked) == 2:
            raise error

    host.next, error = ["file", answer], kind("Cancelled")
    with pytest.raises(kind) as raised:
        load_digit_set("mnist", cancel)
    assert raised.value is error and cached(host) == {NAMES[0]}
    host.closing.set()  # the connection ends, which a download that was still wanted would take up again
    for thread in threading.enumerate():
        if thread.name == "mlpviz download":
            thread.join()
    assert len(host.asked) == 2
    assert load_digit_set("mnist").rows == len(PICTURES)


def test_a_viewer_who_waits_for_anothers_download_can_cancel_alone(host):
    def cancel(share):
        raise TimeoutError

    host.next, started = ["hang"], threading.Event()
    with ThreadPoolExecutor(1) as other:
        theirs = other.submit(load_digit_set, "mnist", lambda share: started.set())
        started.wait()
        with pytest.raises(TimeoutError):
            load_digit_set("mnist", cancel)
        host.closing.set()
        assert theirs.result().rows == len(PICTURES)


@pytest.mark.skipif(sys.platform == "win32", reason="the cache cannot be moved by the environment")
def test_another_process_downloads_from_the_mirror(host, tmp_path, pytestconfig):
    line = [*COMMAND, "train", "mnist", "--epochs", "1", "--hidden", "2", "--json"]
    environment = os.environ | host.environment(tmp_path)
    printed = subprocess.run(line, env=environment, cwd=pytestconfig.rootpath, capture_output=True, check=True).stdout
    assert b'"rows": 80' in printed and len(host.asked) == 4
