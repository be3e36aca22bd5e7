"""Train the demo networks: `python assets/train_demos.py`."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from trepan_core import read_table
from trepan_core.models.training import train_network
from trepan_core.tables.roles import Role

TABLES = Path(__file__).parents[1] / "benchmarks" / "data"
DEMOS = Path(__file__).parent / "demos"


class Demo(NamedTuple):
    name: str
    title: str
    label: str
    description: str
    group: str | None = None
    """The column that the Audit page starts with."""
    new_column: str | None = None
    """A second network is trained without it, to compare with."""


ALL = (
    Demo(
        "heart",
        "Heart disease",
        "diagnosis",
        "A network tells from a patient's age, symptoms and test results whether they have heart disease.",
        "sex",
    ),
    Demo(
        "penguins",
        "Penguins",
        "species",
        "A network tells three species of penguin apart by their bills, flippers, weight and home island.",
        "sex",
    ),
    Demo(
        "credit",
        "Loan applications",
        "Status",
        "A network rates loan applicants as good or bad risks from their job, home, income and debts.",
        "Marital",
        "Records",
    ),
    Demo(
        "diamonds",
        "Diamond prices",
        "price",
        "A network prices a diamond in dollars by its weight, size, cut, colour and clarity.",
        "color",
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


def train(demo: Demo, name: str, roles: dict[str, Role]) -> str:
    network = train_network(read_table(DEMOS / f"{demo.name}.csv"), demo.label, roles)
    (DEMOS / name).write_bytes(network.content)
    print(f"{name}: {network}")
    return name


def main() -> None:
    index = []
    for demo in ALL:
        table = shutil.copyfile(TABLES / f"{demo.name}.csv", DEMOS / f"{demo.name}.csv")
        entry = demo._asdict() | {"table": table.name, "model": train(demo, f"{demo.name}.onnx", {})}
        if column := entry.pop("new_column"):
            entry["other_model"] = train(demo, f"{demo.name}-earlier.onnx", {column: Role.IGNORED})
        index.append(entry)
    (DEMOS / "demos.json").write_text(json.dumps(index, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
