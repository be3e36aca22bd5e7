"""The demo tables and networks. They are ordinary files, and load as uploads do."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from dashboard.state.inputs import File, Inputs, Training

_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


@dataclass(frozen=True)
class Demo:
    name: str
    title: str
    description: str
    table: str
    model: str
    label: str
    group: str | None = None
    other_model: str | None = None
    """What the Audit page starts with: a column to form groups by, and a model to compare with."""

    @cached_property
    def files(self) -> tuple[File, File]:
        return File.read(ASSETS / "demos" / self.table), File.read(ASSETS / "demos" / self.model)

    @cached_property
    def other_files(self) -> tuple[File, ...]:
        return (File.read(ASSETS / "demos" / self.other_model),) if self.other_model else ()

    @property
    def inputs(self) -> Inputs:
        table, model = self.files
        inputs = Inputs(table, (model,), roles={self.label: "label"}, shared_as=self.title)
        return replace(inputs, training=Training(inputs.split))


DEMOS = [Demo(**entry) for entry in json.loads((ASSETS / "demos" / "demos.json").read_text("utf-8"))]


def demo_of(inputs: Inputs) -> Demo | None:
    return next((demo for demo in DEMOS if inputs.training and inputs.model == demo.files[1:]), None)
