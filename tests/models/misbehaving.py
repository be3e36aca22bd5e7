"""Harmless models that do what a damaged or hostile one might. Light to import, as each worker does."""

import os
import re
import sys
import time
from pathlib import Path


class Moody:
    """Does what the first cell of the batch says."""

    ANSWER, SLEEP, EXIT, SWELL, HOLD_THE_GIL, PRINT, REPORT_PID = range(7)

    def __init__(self, marker=None):
        self.marker = marker

    def predict(self, rows):
        order = rows[0, 0]
        if self.marker:
            Path(self.marker).touch()
        if order == self.SLEEP:
            time.sleep(60)
        elif order == self.EXIT:
            os._exit(7)
        elif order == self.SWELL:
            self.ballast = b"x" * 500_000_000
            time.sleep(60)
        elif order == self.HOLD_THE_GIL:
            re.match(r"(a+)+b", "a" * 32)
        elif order == self.PRINT:
            print("noise", flush=True)
            os.write(1, b"more noise\n")
            sys.stdin.read()
        return [os.getpid()] * len(rows) if order == self.REPORT_PID else rows[:, 1] > 0


class LeavesAMarker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)
