"""What a release saved opens for good. The fixtures were written by the releases themselves."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from trepan_core import Explanation, Tree
from trepan_core.errors import SavedFileError
from trepan_core.export.saved import file as saved_file
from trepan_core.targets import Classes

FIXTURES = Path(__file__).parent / "fixtures"


def as_version_1(value):
    if not isinstance(value, dict):
        return [*map(as_version_1, value)] if isinstance(value, list) else value
    old = {key: as_version_1(item) for key, item in value.items()}
    if target := old.pop("target", None):
        assert target["kind"] == "classes"
        old |= {"classes": target["names"]} | (
            {"class_weights": target["weights"]} if "weights" in target else {}
        )
    return {
        key: item
        for key, item in old.items()
        if (key, item) not in (("kind", "share"), ("shape", "tree"), ("pairs", False))
    }


def filled(value):
    """Without the empty fields, which a later release may have added."""
    if not isinstance(value, dict):
        return [*map(filled, value)] if isinstance(value, list) else value
    return {key: filled(item) for key, item in value.items() if item not in (None, [])}


def reopened(path):
    file = json.loads(path.read_bytes())
    again = json.loads((Explanation if file["explanation"] else Tree).load(path).to_json())
    return filled(file), filled(again)


@pytest.mark.parametrize("name", ["explanation-v1.json", "late-class-v1.json", "tree-v1.json"])
def test_a_version_1_file_opens_with_every_value_that_it_held(name):
    file, again = reopened(FIXTURES / name)
    assert (file["version"], again["version"]) == (1, 2)
    assert as_version_1(again) | {"version": 1} == file
    assert "Cut-off" not in Tree.load(FIXTURES / name).to_text()


@pytest.mark.parametrize("name", ["numbers-v2.json", "cut-off-v2.json"])
def test_a_version_2_file_opens_with_every_value_that_it_held(name):
    file, again = reopened(FIXTURES / name)
    assert again == file


def test_a_later_release_can_add_a_field_without_a_new_version(monkeypatch):
    @dataclass(frozen=True)
    class Later(Classes):
        display_names: tuple[str, ...] = ()

    text = (FIXTURES / "cut-off-v2.json").read_text(encoding="utf-8")
    with monkeypatch.context() as later_release:
        later_release.setitem(saved_file._KINDS, saved_file.Target, [Later])
        unused = Tree.from_json(text).to_json()
    assert '"display_names":[]' in unused
    assert Tree.from_json(unused) == Tree.from_json(text)
    with pytest.raises(SavedFileError, match=r'"display_names" is missing, unknown.*upgrade'):
        Tree.from_json(unused.replace('"display_names":[]', '"display_names":["Yes","No"]'))
    with pytest.raises(SavedFileError, match=r"unknown kind.*upgrade"):
        Tree.from_json(text.replace('"kind":"classes"', '"kind":"dates"'))
