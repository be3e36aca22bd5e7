"""The whole job, from files to a report, through Python and through the command line."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.made_up import made_up
from benchmarks.timing import best_seconds, timed
from trepan_core import explain, load_model, read_table
from trepan_core.models.training import train_network


def in_python(table: Path, model: Path) -> None:
    explain(read_table(table), load_model(model)).to_html()


def extract(*arguments: object, **environment: str) -> None:
    command = [Path(sys.executable).with_name("trepan-extract"), *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def main() -> None:
    print(f"--help: {best_seconds(partial(extract, '--help'))[0]:.2f} s")
    with TemporaryDirectory() as folder:
        table, model = Path(folder, "table.csv"), Path(folder, "model.onnx")
        command = partial(extract, table, model, "--format", "html")
        for n_rows, n_columns in (20_000, 200), (2_000_000, 20), (200_000, 20), (2_000, 20):
            rows = made_up(n_rows, n_columns, 4)
            rows.to_csv(table, index=False)
            model.write_bytes(train_network(rows, "label").content)
            python, line = best_seconds(partial(in_python, table, model), command, repeats=2)
            print(f"{n_rows:,} × {n_columns}: {python:.1f} s in Python, {line:.1f} s at the command line")
        _, first = timed(partial(command, NUMBA_CACHE_DIR=folder))
        print(f"compiling adds {first - line:.1f} s to the first run")


if __name__ == "__main__":
    main()
