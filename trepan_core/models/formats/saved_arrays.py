"""numpy's arrays and scalars in a torch file that is not trusted.

numpy's own constructors would let a file build an array of objects from raw bytes, that is, from pointers.
These stand in for them, and read only numbers and text.
"""

import pickle
import re
from typing import Any

import numpy as np


class SavedDtype:
    def __init__(self, code: str, *_: Any) -> None:
        if not re.fullmatch(r"[biufUSO]\d+", code):
            raise pickle.UnpicklingError(f"An array has the type {code}.")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class SavedArray:
    def __init__(self, *_: Any) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, is_fortran, cells = state
        if isinstance(cells, list):
            self.values = np.fromiter(cells, object).reshape(shape)
        else:
            self.values = (
                np.frombuffer(cells, kind.dtype).reshape(shape, order="F" if is_fortran else "C").copy()
            )


def saved_scalar(kind: SavedDtype, content: bytes) -> Any:
    return np.frombuffer(content, kind.dtype).item()


STAND_INS: list[Any] = [
    (SavedDtype, "numpy.dtype"),
    (SavedArray, "numpy.ndarray"),
    # numpy 2 renamed its core.
    *((SavedArray, f"numpy.{core}.multiarray._reconstruct") for core in ("core", "_core")),
    *((saved_scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")),
]
