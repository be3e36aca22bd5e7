"""Trees and explanations as versioned JSON. A change to any saved dataclass needs a new VERSION."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from trepan_core.errors import SavedFileError
from trepan_core.evaluation import Scorecard
from trepan_core.explanation import Explanation, Provenance
from trepan_core.export.changes import changed_nodes
from trepan_core.export.saved import validation
from trepan_core.files import read_file
from trepan_core.growth.steps import Step
from trepan_core.limits import MAX_FILE_BYTES
from trepan_core.settings import Settings
from trepan_core.tables.schema import Category
from trepan_core.tree import Node, Tree
from trepan_core.tree.nodes import NO, ROOT, YES

FORMAT, VERSION = "trepan-tree", 1


@dataclass(frozen=True)
class _Changes:
    """A step's tree, as the nodes that differ from the step before."""

    nodes: tuple[Node, ...]
    classes: tuple[Category, ...]
    class_weights: tuple[float, ...] | None


@dataclass(frozen=True)
class _SavedStep(Step):
    tree: _Changes  # type: ignore[assignment]


@dataclass(frozen=True)
class _SavedExplanation:
    settings: Settings
    held_out: Scorecard
    provenance: Provenance
    steps: tuple[_SavedStep, ...]


@dataclass(frozen=True)
class _File:
    format: str
    version: int
    tree: Tree
    explanation: _SavedExplanation | None


def tree_to_json(tree: Tree) -> str:
    return _encode(_File(FORMAT, VERSION, tree, None))


def explanation_to_json(result: Explanation) -> str:
    saved = _SavedExplanation(
        result.settings, result.held_out, result.provenance, tuple(_packed(result.steps))
    )
    return _encode(_File(FORMAT, VERSION, result.tree, saved))


def tree_from_json(text: str | bytes) -> Tree:
    with _refusing_damage():
        return _decode(text).tree


def explanation_from_json(text: str | bytes) -> Explanation:
    with _refusing_damage():
        file = _decode(text)
        if (saved := file.explanation) is None:
            raise SavedFileError(
                "This file holds a tree without its growth steps and held-out figures. Open it with "
                "Tree.load, or save the whole explanation instead."
            )
        steps = tuple(_unpacked(saved.steps, file.tree))
        validation.require(steps and steps[-1].tree == file.tree, "its steps do not lead to its tree")
        result = Explanation(steps, saved.settings, saved.held_out, saved.provenance)
        validation.validate_figures(result)
        return result


def read_saved(path: str | Path) -> bytes:
    return read_file(path, SavedFileError, "Choose a .json file that trepan-dashboard wrote.")


def _encode(file: _File) -> str:
    # msgspec's own encoder would write NaN as null, and leave out a field that took its default on loading.
    return json.dumps(file, default=_plain, ensure_ascii=False, allow_nan=False, separators=(",", ":")) + "\n"


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _decode(text: str | bytes) -> _File:
    validation.require(len(text) <= MAX_FILE_BYTES, f"it is over {MAX_FILE_BYTES:,} bytes long")
    # An editor on Windows may have added a byte-order mark.
    content = (text.encode() if isinstance(text, str) else text).removeprefix(b"\xef\xbb\xbf")
    plain = msgspec.json.decode(content) if content.lstrip().startswith(b"{") else {}
    _check_heading(plain)
    file = msgspec.convert(plain, _File)
    # Otherwise a lost or misspelt field would silently take its default: a threshold of 0, say.
    is_faithful = json.loads(_encode(file)) == plain
    validation.require(is_faithful, "a field is missing, misspelt or contradictory")
    validation.validate_tree(file.tree)
    return file


def _check_heading(plain: dict[str, Any]) -> None:
    if plain.get("format") != FORMAT:
        raise SavedFileError("This is not a saved tree. Choose a .json file that trepan-dashboard wrote.")
    version = plain.get("version")
    if isinstance(version, int) and version > VERSION:
        raise SavedFileError(
            f"This tree was saved in format version {version}, and this trepan-dashboard reads up to version "
            f"{VERSION}. Upgrade trepan-dashboard to open it."
        )
    validation.require(version == VERSION, "it has no valid format version")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (validation.Flaw, msgspec.DecodeError, UnicodeError, RecursionError) as flaw:
        raise SavedFileError(
            f"The saved tree is damaged: {str(flaw).rstrip('.')}. Save it again, or use an earlier copy."
        ) from None


def _packed(steps: Sequence[Step]) -> Iterator[_SavedStep]:
    before: dict[str, Node] = {}
    for step in steps:
        changes = _Changes(
            tuple(changed_nodes(before, step.tree)), step.tree.classes, step.tree.class_weights
        )
        yield _SavedStep(**_with_tree(step, changes))
        before = {node.path: node for node in step.tree.nodes}


def _unpacked(steps: Sequence[_SavedStep], final: Tree) -> Iterator[Step]:
    # A node is split or closed once at most, which leaves ample room for the few other steps.
    validation.require(len(steps) <= 2 * validation.MAX_NODES, f"it has {len(steps):,} steps")
    known: dict[str, Node] = {}
    for saved in steps:
        changes = saved.tree
        known |= {node.path: node for node in changes.nodes}
        nodes = tuple(_reachable(known))
        tree = replace(final, nodes=nodes, classes=changes.classes, class_weights=changes.class_weights)
        step = Step(**_with_tree(saved, tree))
        validation.validate_step(step, changes.nodes, final)
        yield step


def _with_tree(step: Step, tree: Tree | _Changes) -> dict[str, Any]:
    return {**_plain(step), "tree": tree}


def _reachable(known: dict[str, Node]) -> Iterator[Node]:
    pending = [ROOT]
    while pending:
        validation.require(pending[-1] in known, "a step lacks some of its nodes")
        yield (node := known[pending.pop()])
        if node.test:
            pending += node.path + NO, node.path + YES
