import asyncio
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from streamlit import config

from dashboard.server.hosting import is_private
from dashboard.server.launch import main, server_settings
from dashboard.server.middleware import BrowserMiddleware
from trepan_core.limits import MAX_FILE_BYTES

LOCAL = {"Host": "localhost:8501"}


@pytest.mark.parametrize(
    ("addresses", "headers", "private"),
    [
        (["127.0.0.1"], LOCAL, True),
        (["::1", "127.0.0.1"], {"Host": "[::1]:8501"}, True),
        (["0.0.0.0"], LOCAL, False),
        (["127.0.0.1", "::"], LOCAL, False),
        (["192.0.2.7"], LOCAL, False),
        ([], LOCAL, False),
        (["127.0.0.1"], {"Host": "trees.example"}, False),
        (["127.0.0.1"], LOCAL | {"X-Forwarded-For": "192.0.2.7"}, False),
        (["127.0.0.1"], LOCAL | {"X-Forwarded-Proto": "https"}, False),
    ],
)
def test_a_server_is_private_only_on_loopback_and_without_a_proxy(monkeypatch, addresses, headers, private):
    sockets = [SimpleNamespace(laddr=SimpleNamespace(ip=ip), status=psutil.CONN_LISTEN) for ip in addresses]
    monkeypatch.setattr(psutil.Process, "net_connections", lambda *_: sockets)
    assert is_private(headers) == private


def test_the_launcher_s_settings_are_safe_and_all_known_to_streamlit():
    settings = server_settings("127.0.0.1", 8620)
    assert settings.keys() <= config.get_config_options().keys()
    assert "*" not in settings["server.allowedHosts"]
    assert (settings["browser.gatherUsageStats"], settings["client.showErrorDetails"]) == (False, "none")
    assert settings["server.maxUploadSize"] == MAX_FILE_BYTES / 10**6


def test_a_missing_file_or_a_taken_port_gets_one_line(capsys, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments in [str(tmp_path / "gone.csv")], [f"--port={taken.getsockname()[1]}"], ["--port=70000"]:
            with pytest.raises(SystemExit, match="1"):
                main(arguments)
    missing, *ports = capsys.readouterr().err.splitlines()
    assert missing.endswith("gone.csv: No such file or directory. Check the path.")
    assert [line.endswith("Give another --port or --host.") for line in ports] == [True, True]


def test_the_first_page_needs_no_heavy_library():
    sections = ", ".join(
        f"dashboard.sections.start.{name}"
        for name in ("check_card", "model_card", "saved_tree", "table_card")
    )
    code = f"import sys, dashboard.server.launch, {sections}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "numba", "sklearn", "torch"} & set(modules.split())


def through_gate(kind, **headers):
    sent = []

    async def app(scope, receive, send):
        await send({"type": "http.response.start" if kind == "http" else "websocket.accept", "headers": []})

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "headers": [(name.encode(), value.encode()) for name, value in headers.items()]}
    asyncio.run(BrowserMiddleware(app)(scope, None, send))
    return sent[0]


def test_a_browser_gets_its_cookie_once():
    [(_, cookie)] = through_gate("http", accept="text/html")["headers"]
    assert b"HttpOnly" in cookie
    assert through_gate("http", accept="text/html", cookie=cookie.decode().split(";")[0])["headers"] == []


@pytest.mark.parametrize(("origin", "answer"), [("localhost:8501", "accept"), ("other.example", "close")])
def test_only_our_own_pages_may_connect(origin, answer):
    assert (
        through_gate("websocket", host="localhost:8501", origin=f"http://{origin}")["type"]
        == f"websocket.{answer}"
    )
