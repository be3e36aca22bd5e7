"""How fast tables load, beside pandas on the same file. Run `python -m benchmarks.reading`."""

import argparse
import gzip
import sys
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.timing import best_seconds
from trepan_core.tables import read_table
from trepan_core.tables.roles import guess_roles

TARGET_RATIO = 1.5
ROWS_PER_MB = 7_950
CLEAN = "clean CSV"


class Case(NamedTuple):
    name: str
    path: Path
    peer: Callable[[Any], pd.DataFrame]
    """pandas, told everything that `read_table` has to find out."""
    as_upload: bool = False
    """The dashboard gets bytes in memory, which pandas reads on one core only."""

    def calls(self) -> list[Callable[[], pd.DataFrame]]:
        source = partial(BytesIO, self.path.read_bytes()) if self.as_upload else lambda: self.path
        return [lambda: read_table(source()), lambda: self.peer(source())]


def make_table(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    measures = {f"measure_{index}": random.normal(size=n_rows).round(4) for index in range(9)}
    counts = {f"count_{index}": random.integers(0, 5_000, n_rows) for index in range(6)}
    kinds = {f"kind_{index}": random.choice(["alpha", "beta", "gamma delta"], n_rows) for index in range(4)}
    return pd.DataFrame(measures | counts | kinds)


def write_cases(table: pd.DataFrame, folder: Path) -> Iterator[Case]:
    """The clean CSV and the binary formats hold the whole table; the slower ones hold a part."""
    table.to_csv(path := folder / "clean.csv", index=False)
    yield Case(CLEAN, path, pd.read_csv)
    yield Case("the same as an upload", path, pd.read_csv, as_upload=True)

    table.to_parquet(path := folder / "table.parquet")
    yield Case("Parquet", path, pd.read_parquet)

    np.save(path := folder / "table.npy", table.select_dtypes("number").to_numpy())
    yield Case(".npy", path, lambda path: pd.DataFrame(np.load(path)))

    part = table.head(len(table) // 5)
    text = part.to_csv(index=False)
    (path := folder / "table.csv.gz").write_bytes(gzip.compress(text.encode(), compresslevel=1))
    yield Case("gzipped CSV", path, pd.read_csv)

    german = "Größen\r\n\r\n" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    (path := folder / "german.csv").write_bytes(german.encode("cp1252"))
    read_german = partial(pd.read_csv, sep=";", decimal=",", skiprows=2, encoding="cp1252")
    yield Case("title, cp1252, decimal commas", path, read_german)

    (path := folder / "footer.csv").write_bytes(f"{german}Quelle: eigene Messung\r\n".encode("cp1252"))
    yield Case("the same with a footer", path, partial(read_german, nrows=len(part)))

    kinds = {name: "string" if cells.dtype == "str" else "numeric" for name, cells in part.items()}
    declarations = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    (path := folder / "table.arff").write_text(
        f"@relation r\n{declarations}@data\n{text.partition(chr(10))[2]}"
    )
    yield Case("ARFF", path, partial(pd.read_csv, skiprows=len(kinds) + 2, names=list(kinds)))

    for suffix, share in (("xlsx", 40), ("ods", 400)):
        table.head(len(table) // share).to_excel(path := folder / f"table.{suffix}", index=False)
        yield Case(suffix, path, partial(pd.read_excel, engine="calamine"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100, help="size of the clean CSV")
    table = make_table(int(parser.parse_args().megabytes * ROWS_PER_MB))
    ratios = {}
    print(f"{'file':<30}{'MB':>7}{'rows':>10}{'ours s':>9}{'pandas s':>10}{'ratio':>7}")
    with TemporaryDirectory() as folder:
        for case in write_cases(table, Path(folder)):
            calls = case.calls()
            rows, expected = (call() for call in calls)
            pd.testing.assert_frame_equal(rows, expected.set_axis(rows.columns, axis=1))
            ours, theirs = best_seconds(*calls, repeats=9 if case.path.stem == "clean" else 2)
            ratio = ratios[case.name] = ours / theirs
            size = case.path.stat().st_size / 1e6
            print(f"{case.name:<30}{size:>7.1f}{len(rows):>10,}{ours:>9.2f}{theirs:>10.2f}{ratio:>7.2f}")
    (seconds,) = best_seconds(partial(guess_roles, table), repeats=2)
    print(f"Guessing roles for {len(table):,} rows: {seconds:.2f} s")
    met = ratios[CLEAN] <= TARGET_RATIO
    print(f"The clean CSV {'meets' if met else 'misses'} the target of {TARGET_RATIO} times pandas.read_csv.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
