"""The owner's side: start the worker, send it batches, and hold it to the limits."""

import hashlib
import os
import pickle
import shutil
import subprocess
import sys
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from tempfile import mkdtemp
from threading import Event, Lock, Thread
from typing import Any, Self

import numpy as np
import psutil

from trepan_core import limits
from trepan_core.errors import ModelError
from trepan_core.models.formats import recognise
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Output, Signature
from trepan_core.models.worker import replies

ENVIRONMENT = {
    # Thread pools otherwise spin between batches, on cores that the tree's growth needs.
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_THREAD_TIMEOUT": "4",
    "KERAS_BACKEND": "torch",
    # Without it, ONNX Runtime leaves files behind and reports to its makers.
    "ORT_DISABLE_TELEMETRY": "1",
}


class WorkerError(ModelError):
    """The model crashed or broke a limit, so asking it again in another way would only waste time."""


class Worker:
    """A predictor in another process, which is started afresh whenever the last one has gone."""

    def __init__(self, files: Mapping[str, bytes], options: ModelOptions) -> None:
        formats = recognise(files, options.trust)  # Most refusals need no process.
        self._needs_folder = any(one.needs_folder for one in formats.values())
        self.files, self.options = files, options
        self.hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        self._lock = Lock()
        self._process: Process | None = None
        self._start()

    def run(self, *arguments: Any) -> Output:
        return self._call("run", arguments, Output)

    def transform(self, part: str, batch: Any) -> list[np.ndarray]:
        return self._call("transform", (part, batch), list)

    def _call(self, method: str, arguments: tuple[Any, ...], expected: type) -> Any:
        with self._lock:
            process = self._process if self._process and self._process.is_running() else self._start()
            return process.call((method, arguments), expected, "answering")

    def close(self) -> None:
        # No lock: closing also cuts short a call in another thread.
        if self._process:
            self._process.end()

    def _start(self) -> "Process":
        process = self._process = Process(self._needs_folder)
        try:
            self.signature = process.call((self.files, self.options), Signature, "loading")
        except ModelError:
            process.end()
            raise
        return process

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_lock": None, "_process": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=Lock())

    def __deepcopy__(self, _: object) -> Self:
        # scikit-learn's clone copies the model for every fit, and one process can serve them all.
        return self


class Process:
    def __init__(self, needs_folder: bool) -> None:
        # The owner's path finds this package, and the classes that a trusted pickle names.
        paths = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        if needs_folder:  # A killed worker cannot remove its temporary files, so we do.
            paths["TMPDIR"] = mkdtemp(prefix="trepan-")
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "trepan_core.models.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**ENVIRONMENT, **os.environ, **paths},
            start_new_session=True,  # Ctrl-C in a notebook is meant for the owner.
        )
        self.pid = self._child.pid
        self.end = weakref.finalize(self, _end, self._child, paths.get("TMPDIR"))
        self._breach = ""

    def is_running(self) -> bool:
        # In a forked copy of the owner, poll() finds no such child, so the copy starts its own.
        return self._child.poll() is None

    def call(self, content: Any, expected: type, doing: str) -> Any:
        assert self._child.stdin and self._child.stdout
        request = pickle.dumps((limits.MAX_SECONDS_PER_CALL, content), pickle.HIGHEST_PROTOCOL)
        done = Event()
        guard = Thread(target=self._hold_to_limits, args=(done,), daemon=True)
        guard.start()
        try:
            self._child.stdin.writelines([len(request).to_bytes(8), request])
            self._child.stdin.flush()
            reply = replies.receive(self._child.stdout)
            if not isinstance(reply, expected | ModelError):
                raise TypeError("The reply does not fit the request.")
        except BaseException as error:
            self.end()  # After an interrupt too: the next reply would belong to this request.
            if not isinstance(error, Exception):
                raise
            raise WorkerError(
                f"The model {self._breach} while {doing}, and was stopped. Use a smaller model, or pass it "
                "from Python, where no limit applies."
                if self._breach
                else f"The model's process ended while {doing} (exit code {self._child.returncode}). "
                "Try again; if it happens again, the file is probably damaged, so save it anew."
            ) from None
        finally:
            done.set()
            guard.join()
        if isinstance(reply, ModelError):
            raise reply
        return reply

    def _hold_to_limits(self, done: Event) -> None:
        # Watching works on every system, whereas only Linux enforces a memory limit set with setrlimit.
        deadline = time.monotonic() + limits.MAX_SECONDS_PER_CALL
        while not done.wait(0.02):
            if time.monotonic() > deadline:
                self._breach = f"took more than {limits.MAX_SECONDS_PER_CALL:g} seconds"
            elif _resident_bytes(self.pid) > limits.MAX_MODEL_MEMORY_BYTES:
                self._breach = f"used more than {limits.MAX_MODEL_MEMORY_BYTES / 1e9:g} GB of memory"
            if self._breach:
                self._child.kill()
                return


def _resident_bytes(pid: int) -> int:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        # In a Windows virtual environment, python.exe only launches the real interpreter.
        family = [process, *process.children()] if psutil.WINDOWS else [process]
        return sum(member.memory_info().rss for member in family)
    return 0


def _end(child: subprocess.Popen[bytes], folder: str | None) -> None:
    child.kill()
    with suppress(OSError), child:  # Closes the pipes and waits.
        pass
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
