"""The whole job, from files to a report, through Python and through the command line."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.timing import best_seconds, timed
from trepan_core import explain, load_model, read_table

DEMOS = Path(__file__).parents[1] / "assets" / "demos"
MODEL = DEMOS / "credit.onnx"


def in_python(table: Path) -> None:
    explain(read_table(table), load_model(MODEL)).to_html()


def extract(*arguments: object, **environment: str) -> None:
    command = [Path(sys.executable).with_name("trepan-extract"), *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def main() -> None:
    print(f"--help: {best_seconds(partial(extract, '--help'))[0]:.2f} s")
    with TemporaryDirectory() as folder:
        table, loans = Path(folder, "loans.csv"), pd.read_csv(DEMOS / "credit.csv")
        command = partial(extract, table, MODEL, "--format", "html")
        for n_rows in 1_000, 100_000, 1_000_000:
            loans.sample(n_rows, replace=True, random_state=0).to_csv(table, index=False)
            python, line = best_seconds(partial(in_python, table), command, repeats=2)
            print(f"{n_rows:,} rows: {python:.1f} s in Python, {line:.1f} s at the command line")
        _, first = timed(partial(command, NUMBA_CACHE_DIR=folder))
        print(f"compiling adds {first - line:.1f} s to the first run")


if __name__ == "__main__":
    main()
