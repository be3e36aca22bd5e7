"""Refusals that every format shares: too large, or damaged."""

from collections.abc import Iterator
from contextlib import contextmanager

from trepan_core import limits
from trepan_core.errors import TableError
from trepan_core.phrases import quoted

BYTES_PER_CELL = 8


def check_unpacked_size(n_bytes: int) -> None:
    if n_bytes > limits.MAX_UNPACKED_BYTES:
        raise TableError(
            f"Unpacked, it is larger than the limit of {limits.MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Save a sample of its rows."
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_columns > limits.MAX_COLUMNS:
        raise TableError(
            f"It has more than the limit of {limits.MAX_COLUMNS:,} columns. Keep those that the model takes."
        )
    if n_rows > limits.MAX_ROWS:
        raise TableError(f"It has more than the limit of {limits.MAX_ROWS:,} rows. Save a sample of them.")
    check_unpacked_size(n_rows * n_columns * BYTES_PER_CELL)


@contextmanager
def reading_as(kind: str) -> Iterator[None]:
    """Around a format's library, since none of them lists what it raises for a damaged file."""
    try:
        yield
    except (TableError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is not an Exception.
        raise TableError(
            f"It starts like {kind}, but is damaged or cut short ({quoted(str(error), 120)}). "
            "Save or download it again."
        ) from error
