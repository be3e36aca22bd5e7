"""Other programs that the tests start: database servers and a proxy."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
PATIENCE = 60


def find_program(name):
    """Skip the test without it, except in CI. Debian keeps servers off a user's PATH."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed.")


@contextmanager
def running(command, connect, not_yet, log, stop=signal.SIGTERM, **keywords):
    """Start a server, and give what `connect` returns once it no longer raises `not_yet`."""
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **keywords) as process,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while True:
                try:
                    connection = connect()
                    break
                except not_yet:
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.05)
            yield connection
        finally:
            process.send_signal(stop)
