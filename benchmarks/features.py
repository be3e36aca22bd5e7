"""Every feature through Python, on a made-up table and on ones with ten times its rows, columns or classes.

python -m benchmarks.features                 all the shapes
python -m benchmarks.features 5000x40x3x31    rows, columns, classes and MAX_NODES of your own
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from typing import Any

import pandas as pd

from benchmarks.made_up import made_up
from benchmarks.timing import timed
from trepan_core import Explanation, load_model, read_table
from trepan_core.classtree.answers import confusions_of_model
from trepan_core.classtree.distinctions import distinctions
from trepan_core.classtree.question import explain_branch
from trepan_core.evaluation.cases import Cases, model_answer
from trepan_core.models.training import train_network
from trepan_core.settings import Settings
from trepan_core.study import Study
from trepan_core.tables.notes import table_notes
from trepan_core.tables.roles import guess_roles

SHAPES = [
    "2000x20x4x31",
    "20000x20x4x31",
    "200000x20x4x31",
    "2000000x20x4x31",
    "20000x200x4x31",
    "20000x2000x4x31",
    "20000x20x40x31",
    "20000x20x400x31",
    "20000x20x4x311",
]


def measure(shape: str) -> dict[str, float]:
    *size, max_nodes = map(int, shape.split("x"))
    content, settings = made_up(*size).to_csv(index=False).encode(), Settings(max_nodes)
    seconds = {}

    def lap(feature: str, call: Callable[[], Any]) -> Any:
        result, seconds[feature] = timed(call)
        return result

    rows = lap("read a CSV", lambda: read_table(BytesIO(content)))
    lap("roles and notes", lambda: (guess_roles(rows), table_notes(rows)))
    network = lap("train a network", lambda: train_network(rows, "label"))
    with lap("load it", lambda: load_model(BytesIO(network.content))) as model:
        study = lap("check it", lambda: Study(rows, model))
        steps = lap("grow", lambda: list(study.grow(settings)))
        lap("grow, paper method", lambda: list(study.grow(replace(settings, method="paper"))))
        result = lap("judge, with CART", lambda: study.judge(steps, settings))
        tree = result.tree
        lap("predict every row", lambda: tree.predict(rows))
        cases = lap("rows at the nodes", lambda: Cases.of(study, tree))
        lap("what if", lambda: model_answer(study, tree, cases.row(0)))
        lap("stability", lambda: study.stability(max_nodes=max_nodes))
        lap("sweep", lambda: study.sweep())
        classes = lap("class tree", lambda: confusions_of_model(study, list(tree.classes)))
        lap("missed distinctions", lambda: distinctions(classes, study, tree))
        lap("explain a branch", lambda: explain_branch(study, classes, 0))
    lap("report", result.to_html)
    lap("save and reopen", lambda: Explanation.from_json(result.to_json()))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    shapes = parser.parse_args().shapes
    measure("200x8x3x5")  # imports, and loads the kernels
    print(pd.DataFrame({shape: measure(shape) for shape in shapes}).round(2).to_string())


if __name__ == "__main__":
    main()
