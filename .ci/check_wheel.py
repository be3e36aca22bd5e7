"""Builds the wheel, installs it away from the checkout, and runs both commands from there.

The new environment borrows this one's third-party packages, so nothing large is downloaded again.
"""

import os
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

PROJECT = Path(__file__).parents[1]


def install(folder: Path) -> Path:
    """Returns the new environment's site-packages."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, PROJECT], check=True)
    venv.create(folder / "env")
    wheel = next(folder.glob("*.whl"))
    subprocess.run([*pip, "--python", folder / "env/bin/python", "install", "--no-deps", wheel], check=True)
    packages = next(folder.glob("env/lib/*/site-packages"))
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of reach.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def check_dashboard(folder: Path, environment: dict[str, str]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [folder / "env/bin/trepan-dashboard", "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, cwd=folder, env=environment) as server, sync_playwright() as playwright:
        try:
            wait_for(port)
            page = playwright.chromium.launch(executable_path=which("chromium")).new_page()
            page.set_default_timeout(120_000)
            page.goto(f"http://127.0.0.1:{port}")
            page.locator(".st-key-demo_heart button").click()
            page.get_by_text("rules give the model's answer").first.wait_for()
        finally:
            server.terminate()


def wait_for(port: int) -> None:
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise TimeoutError("The dashboard did not start.")


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        demos = install(folder) / "dashboard/assets/demos"
        # With an empty PATH, no system Graphviz can stand in for the packaged one.
        environment = {**os.environ, "PATH": ""}
        extract = [
            folder / "env/bin/trepan-extract",
            demos / "heart.csv",
            demos / "heart.onnx",
            "-o",
            "report.html",
        ]
        subprocess.run(extract, cwd=folder, env=environment, check=True)
        check_dashboard(folder, environment)
    print("The wheel explains a model and serves a demo.")


if __name__ == "__main__":
    main()
