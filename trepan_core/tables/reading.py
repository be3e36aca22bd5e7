"""From a file to a DataFrame."""

from os import PathLike
from typing import IO

import pandas as pd


def read_table(source: str | PathLike[str] | IO[bytes], encoding: str | None = None) -> pd.DataFrame:
    """The table in a file."""
    return pd.read_csv(source, encoding=encoding, keep_default_na=False, na_values=["", "?", "NA"])
