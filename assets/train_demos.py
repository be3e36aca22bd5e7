"""Train the demo networks: `python assets/train_demos.py`."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from trepan_core import read_table
from trepan_core.models.training import train_network

TABLES = Path(__file__).parents[1] / "benchmarks" / "data"
DEMOS = Path(__file__).parent / "demos"


class Demo(NamedTuple):
    name: str
    title: str
    label: str
    description: str


ALL = (
    Demo(
        "heart",
        "Heart disease",
        "diagnosis",
        "A network tells from a patient's age, symptoms and test results whether they have heart disease.",
    ),
    Demo(
        "penguins",
        "Penguins",
        "species",
        "A network tells three species of penguin apart by their bills, flippers, weight and home island.",
    ),
    Demo(
        "credit",
        "Loan applications",
        "Status",
        "A network rates loan applicants as good or bad risks from their job, home, income and debts.",
    ),
    Demo(
        "diamonds",
        "Diamond prices",
        "price",
        "A network prices a diamond in dollars by its weight, size, cut, colour and clarity.",
    ),
    Demo(
        "vehicle",
        "Vehicle outlines",
        "Class",
        "A network tells a bus, a van and two makes of car apart by measurements of their outlines.",
    ),
    Demo(
        "digits",
        "Handwritten digits",
        "digit",
        "A network reads a handwritten digit from a picture of 8 by 8 dots.",
    ),
)


def main() -> None:
    for demo in ALL:
        table = shutil.copyfile(TABLES / f"{demo.name}.csv", DEMOS / f"{demo.name}.csv")
        network = train_network(read_table(table), demo.label)
        (DEMOS / f"{demo.name}.onnx").write_bytes(network.content)
        print(f"{demo.name}: {network}")
    index = [{**demo._asdict(), "table": f"{demo.name}.csv", "model": f"{demo.name}.onnx"} for demo in ALL]
    (DEMOS / "demos.json").write_text(json.dumps(index, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
