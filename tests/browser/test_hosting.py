"""What docs/hosting.md promises, with real sockets, a real proxy and a real browser."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.network import BreakingLine, nginx
from tests.browser.serving import DEMOS, ROOT, Visitor, serving
from tests.conftest import QUIET_CHROMIUM, find_chromium
from tests.programs import PATIENCE, find_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and network namespaces")
ADDRESS = "192.0.2.1"
"""Reserved for examples. It exists only in the network namespace that the test makes."""


def give_a_pickle(visitor):
    visitor.upload("table", DEMOS / "penguins.csv")
    visitor.sees("344 rows")
    visitor.upload("model", {"name": "model.pkl", "mimeType": "text/plain", "buffer": pickle.dumps({})})


def assert_trust_is_refused(visitor):
    give_a_pickle(visitor)
    visitor.sees("it is refused on a server that others can reach")
    expect(visitor.page.get_by_role("button", name="I trust")).to_have_count(0)


def long_table(path, n_rows):
    """A kilobyte a row."""
    path.write_text("number,text\n" + "".join(f"{row},{'x' * 1_000}\n" for row in range(n_rows)))
    return path


def test_through_nginx_all_works_but_trust(server, page, tmp_path):
    give_a_pickle(direct := Visitor(page, server.url).arrive())
    direct.sees("I trust model.pkl")
    with nginx(server, tmp_path) as url:
        visitor = Visitor(page, url).arrive()
        visitor.upload("table", long_table(tmp_path / "long.csv", 3_000))  # beyond nginx's default limit
        visitor.sees("3,000 rows")
        assert_trust_is_refused(visitor)
        visitor.click("model.pkl")
        expect(page.get_by_role("button", name="model.pkl")).to_have_count(0)
        visitor.upload("model", DEMOS / "penguins.onnx")
        visitor.sees("Watch the tree grow")
        page.goto("about:blank")
    assert "request body is buffered to a temporary file" not in (tmp_path / "log").read_text()


def test_beyond_loopback_visitors_get_in_and_nobody_can_trust(tmp_path):
    if not find_chromium():
        find_program("chromium")
    find_program("nginx")
    namespace = [find_program("unshare"), "--net", "--map-root-user"]
    if (tried := subprocess.run([*namespace, "true"], capture_output=True, text=True)).returncode:
        pytest.skip(f"No network namespace can be made here: {tried.stderr.strip()}")
    ip = find_program("ip")
    set_up = f"{ip} link set lo up && {ip} address add {ADDRESS}/32 dev lo"
    inside = [sys.executable, "-m", "tests.browser.test_hosting", tmp_path]
    command = [*namespace, "sh", "-c", f'{set_up} && exec "$@"', "sh", *inside]
    assert subprocess.run(command, cwd=ROOT).returncode == 0


def visit_beyond_loopback(folder):
    """The test above runs this inside its namespace."""
    with (
        serving("--host=0.0.0.0") as server,
        nginx(server, folder, ADDRESS) as proxied,
        sync_playwright() as playwright,
    ):
        sockets = psutil.Process(server.pid).net_connections()
        assert [one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN] == ["0.0.0.0"]
        arguments = [*QUIET_CHROMIUM, "--no-proxy-server"]
        page = playwright.chromium.launch(executable_path=find_chromium(), args=arguments).new_page()
        for url in f"http://{ADDRESS}:{urlsplit(server.url).port}", proxied, server.url:
            assert_trust_is_refused(Visitor(page, url).arrive())


def files_open_in(folder, server):
    """psutil leaves out a file that has no name, as a temporary one has not."""
    paths = []
    for link in Path(f"/proc/{server.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            paths.append(link.readlink())
    return [path for path in paths if path.is_relative_to(folder)]


def test_an_upload_cut_off_halfway_touches_no_disk_and_loses_nothing(browser, tmp_path, capfd):
    table = long_table(tmp_path / "long.csv", 20_000)
    with (
        serving(TMPDIR=os.fspath(tmp_path)) as server,
        BreakingLine(server, limit=10**7) as line,
        browser.new_context() as context,  # not `page`, which allows no failed request
    ):
        visitor = Visitor(context.new_page(), line.url).arrive()
        visitor.open_demo("penguins")
        run = visitor.tree.get_attribute("data-run")
        visitor.go_to("Start")
        visitor.upload("table", table)
        assert line.stalled.wait(PATIENCE)
        assert files_open_in(tmp_path, server) == []
        line.cut.set()
        visitor.sees("Network Error")
        visitor.sees("344 rows")
        line.mended.set()
        with visitor.page.expect_file_chooser() as chooser:
            visitor.click("Add files")
        chooser.value.set_files(table)
        visitor.sees("20,000 rows")
        visitor.go_to("Grow")
        expect(visitor.tree).to_have_attribute("data-run", run)
    assert "Traceback" not in capfd.readouterr().err


if __name__ == "__main__":
    visit_beyond_loopback(Path(sys.argv[1]))
