"""In words: what a change was, and what it could not keep."""

from dashboard.state.inputs import Inputs
from dashboard.state.workspace import Workspace
from trepan_core.phrases import listed
from trepan_core.settings import SETTINGS

_PARTS = {
    "table": "the table",
    "model": "the model",
    "test": "the test table",
    "test_sheet": "the sheet of the test table",
    "hold_out_by": "the held-out rows",
    "reading": "the reading options",
    "not_label": "the label",
    "roles": "the roles of the columns",
    "options": "the model options",
}


def change_words(old: Inputs, new: Inputs) -> str:
    part = next((words for name, words in _PARTS.items() if getattr(old, name) != getattr(new, name)), None)
    return f"Changed {part or 'the files'}."


def inputs_dropped(given: Inputs, kept: Inputs) -> list[str]:
    return [_PARTS[name] for name in ("reading", "test") if getattr(given, name) != getattr(kept, name)]


def work_dropped(old: Workspace, new: Workspace) -> list[str]:
    before, after = old.run.settings, new.run.settings
    names = [name for name in SETTINGS if name != "exclude" and getattr(before, name) != getattr(after, name)]
    absent = [column for column in before.exclude if column in new.absent_exclusions]
    return [
        *(f"“{SETTINGS[name].label}”" for name in names if not new.run.as_saved),
        *[f"leaving out {listed(absent)}"] * bool(absent),
        *["the pins"] * (len(new.pins) < len(old.pins)),
        *["the sweep"] * bool(old.sweep and not new.sweep),
    ]
