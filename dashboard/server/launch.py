"""trepan-dashboard: safe server settings, then Streamlit."""

import argparse
import asyncio
import socket
import tomllib
import warnings
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from dashboard.server.hosting import is_loopback
from dashboard.state.inputs import File, Inputs
from trepan_core.errors import TrepanError, TrepanWarning
from trepan_core.startup import collect_seldom

PACKAGE = Path(__file__).parents[1]
USUAL_PORTS = range(8501, 8601)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    try:
        table, model = (
            given.data and File.read(given.data),
            tuple(file for path in given.model for file in File.all_at(path)),
        )
        port = free_port(given.host, USUAL_PORTS if given.port is None else [given.port])
    except TrepanError as error:
        parser.exit(1, f"{error}\n")

    collect_seldom()
    warnings.simplefilter("ignore", TrepanWarning)  # The pages show them.
    from dashboard.state.visitors import VISITS  # after the arguments, so that --help is quick

    if table:
        VISITS.opening = Inputs(table, model, shared_as=Inputs(table, model).title)
    serve(given.host, port, partial(_announce, given.host, port, "grow" if model else "", given.browser))


def serve(host: str, port: int, on_start: Callable[[], object]) -> None:
    """Until the process is interrupted."""
    import streamlit as st
    from starlette.middleware import Middleware

    from dashboard.app import show_page
    from dashboard.sections.common.messages import apologise
    from dashboard.server.middleware import BrowserMiddleware
    from dashboard.server.uploads import CutOffUploadMiddleware, keep_uploads_in_memory

    keep_uploads_in_memory()
    # Given a file and not a function, Streamlit would replace the module `__main__`, which a notebook needs.
    app = st.App(
        show_page,
        lifespan=partial(_serving, on_start),
        middleware=[Middleware(BrowserMiddleware), Middleware(CutOffUploadMiddleware)],
        on_script_error=apologise,
    )
    app.run(config=server_settings(host, port))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "trepan-dashboard",
        description="Watch a small decision tree learn to imitate a model.",
        epilog="Example: trepan-dashboard heart.csv heart.onnx",
    )
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, help="a table to open at once")
    parser.add_argument("model", metavar="MODEL", nargs="*", type=Path, help="the model's files or folder")
    parser.add_argument("--port", metavar="N", type=int, help="default: the first free one from 8501")
    parser.add_argument(
        "--host", metavar="ADDRESS", default="127.0.0.1", help="0.0.0.0 lets in anyone on your network"
    )
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="do not open a browser")
    return parser


def server_settings(host: str, port: int) -> dict[str, Any]:
    settings = dict(_flattened(tomllib.loads((PACKAGE / ".streamlit" / "config.toml").read_text("utf-8"))))
    return settings | {
        "server.address": host,
        "server.port": port,
        # Visitors from elsewhere come by names that we cannot know.
        "server.allowedHosts": [*settings["server.allowedHosts"], _in_url(host)]
        if is_loopback(host)
        else ["*"],
        # Streamlit's own greeting asks a web service for this machine's address.
        "logger.hideWelcomeMessage": True,
    }


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from (
            _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
        )


def free_port(host: str, candidates: Sequence[int]) -> int:
    """The first that can be listened on. Port 0 stands for any."""
    for port in candidates:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            with socket.create_server((host, port), family=family) as probe:
                return probe.getsockname()[1]
        except (OSError, OverflowError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0].rstrip(".")
    raise TrepanError(f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host.")


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _announce(host: str, port: int, page: str, open_browser: bool) -> None:
    url = f"http://{'localhost' if host in ('0.0.0.0', '::') else _in_url(host)}:{port}/{page}"
    print(f"The dashboard is at {url}  (Ctrl-C ends it)", flush=True)
    if not is_loopback(host):
        print(
            "Anyone who can reach this machine can use it. Model files that run code are refused.", flush=True
        )
    if open_browser:
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, url)


@asynccontextmanager
async def _serving(on_start: Callable[[], object], _app: object) -> AsyncIterator[None]:
    from dashboard.server.warm_up import warm_up
    from dashboard.state.visitors import VISITS

    on_start()
    warm_up()
    yield
    VISITS.close()


if __name__ == "__main__":
    main()
