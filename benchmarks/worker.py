"""What it costs to run a model file in a worker process: `python -m benchmarks.worker`."""

import io
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import torch

from benchmarks.timing import timed
from trepan_core import TrepanClassifier, load_model, read_table
from trepan_core.models import Model, check_model
from trepan_core.models.formats import open_files
from trepan_core.models.worker.process import ENVIRONMENT

DEMOS = Path(__file__).parents[1] / "assets" / "demos"
REPEATS = 7


def fit(model: Model, rows: pd.DataFrame) -> float:
    return timed(TrepanClassifier(model).fit, rows)[1]


def overhead(name: str) -> None:
    path = DEMOS / f"{name}.onnx"
    rows, in_worker = read_table(path.with_suffix(".csv")).iloc[:, :-1], load_model(path)
    in_process = Model(open_files({name: path.read_bytes()}, in_worker.options), in_worker.options)
    fit(in_process, rows)  # Compiles the kernels.
    # In turn, and the quickest of each, as a busy machine only ever adds time.
    pairs = [(fit(in_process, rows), fit(in_worker, rows)) for _ in range(REPEATS)]
    alone, apart = map(min, zip(*pairs, strict=True))
    print(f"{name}: {alone:.2f} s in process, {apart:.2f} s in a worker, {apart / alone - 1:+.0%} (aim: 20%)")


def one_row_at_a_time() -> None:
    rows = read_table(DEMOS / "vehicle.csv").iloc[:, :-1]
    rows = (rows - rows.mean()) / rows.std()
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(18, 64), torch.nn.ReLU(), torch.nn.Linear(64, 4)).eval()
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(network, (torch.zeros(1, 18),), verbose=False)
    assert program
    explainer = TrepanClassifier(load_model(io.BytesIO(program.model_proto.SerializeToString())))
    _, taken = timed(explainer.fit, rows)
    print(f"ONNX with batch size 1: {taken:.2f} s for {explainer.n_queries_:,} queries (aim: 5 s)")


def start(n_visitors: int) -> None:
    rows = read_table(DEMOS / "heart.csv")

    def visit(_: int) -> float:
        return timed(lambda: check_model(rows, load_model(DEMOS / "heart.onnx")))[1]

    with ThreadPoolExecutor(n_visitors) as pool:
        slowest = max(pool.map(visit, range(n_visitors)))
    print(f"Loading and checking a demo, {n_visitors} at once: the slowest takes {slowest:.2f} s")


def main() -> None:
    os.environ.update(ENVIRONMENT)  # The model in this process runs as it does in a worker.
    for name in ("heart", "credit", "vehicle", "digits"):
        overhead(name)
    one_row_at_a_time()
    start(1)
    start(20)


if __name__ == "__main__":
    main()
