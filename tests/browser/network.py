"""What may stand between a visitor and the server: nginx, or a line that breaks."""

import re
import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread
from urllib.parse import urlsplit

from dashboard.server.launch import free_port
from tests.browser.serving import ROOT
from tests.programs import IS_ROOT, find_program, running


@contextmanager
def nginx(server, folder, host="127.0.0.1"):
    """The address of nginx in front of a server, set up as docs/hosting.md says."""
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "hosting.md").read_text("utf-8"), re.S)[1]
    block, port = block.replace("8501", str(urlsplit(server.url).port)), free_port(host, [0])
    paths = [f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    (folder / "nginx.conf").write_text(
        f"{'user root;' * IS_ROOT} daemon off; error_log stderr warn; master_process off;\n"
        f"pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {' '.join(paths)} server {{ listen {host}:{port};\n{block}}} }}"
    )
    command = [find_program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
    with running(command, lambda: socket.create_connection((host, port)).close(), OSError, folder / "log"):
        yield f"http://{host}:{port}/"


class BreakingLine(ThreadingTCPServer):
    """A relay to a server. Until `mended`, an upload stalls after `limit` bytes, and `cut` ends it."""

    daemon_threads = True

    def __init__(self, server, limit):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        self.target, self.limit = ("127.0.0.1", urlsplit(server.url).port), limit
        self.stalled, self.cut, self.mended = Event(), Event(), Event()
        Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.cut.set()
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        line, n_sent = self.server, 0
        with suppress(OSError), socket.create_connection(line.target) as onward:
            Thread(target=self._pass_back, args=[onward], daemon=True).start()
            while chunk := self.request.recv(65_536):
                onward.sendall(chunk)
                if (n_sent := n_sent + len(chunk)) > line.limit and not line.mended.is_set():
                    line.stalled.set()
                    line.cut.wait()
                    break
            onward.shutdown(socket.SHUT_RDWR)

    def _pass_back(self, onward):
        with suppress(OSError):
            while chunk := onward.recv(65_536):
                self.request.sendall(chunk)
            self.request.shutdown(socket.SHUT_RDWR)
