"""Trees and explanations as versioned JSON.

A saved dataclass may gain a field whose default is None or (), and `_KINDS` may gain an entry: a file without
them still opens, and an older program refuses a file that uses them. Any other change needs a new VERSION,
with a migration.
"""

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
from trepan_core.export.changes import changed_nodes
from trepan_core.export.saved import validation
from trepan_core.export.saved.migration import MIGRATIONS
from trepan_core.files import read_file
from trepan_core.growth.steps import Step
from trepan_core.limits import MAX_FILE_BYTES
from trepan_core.phrases import quoted
from trepan_core.result import Explanation, Provenance
from trepan_core.settings import Settings
from trepan_core.targets import Classes, Numbers, Target
from trepan_core.targets.scores import Explained, Miss, Score, Share
from trepan_core.tree import Node, Tree
from trepan_core.tree.nodes import NO, ROOT, YES

FORMAT, VERSION = "trepan-tree", 2
_KINDS: dict[Any, list[Any]] = {Target: [Classes, Numbers], Score: [Share, Explained, Miss]}
"""What may stand for each of these, by the "kind" that is saved with it."""


@dataclass(frozen=True)
class _Changes:
    """A step's tree, as the nodes that differ from the step before."""

    nodes: tuple[Node, ...]
    target: Target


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
    # msgspec's own encoder would write NaN as null.
    return json.dumps(file, default=_plain, ensure_ascii=False, allow_nan=False, separators=(",", ":")) + "\n"


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, msgspec.Struct):
        return msgspec.to_builtins(value)
    kind = {"kind": value.kind} if isinstance(value, Target | Score) else {}
    return kind | {field.name: getattr(value, field.name) for field in fields(value)}


def _decode(text: str | bytes) -> _File:
    validation.require(len(text) <= MAX_FILE_BYTES, f"it is over {MAX_FILE_BYTES:,} bytes long")
    # An editor on Windows may have added a byte-order mark.
    content = (text.encode() if isinstance(text, str) else text).removeprefix(b"\xef\xbb\xbf")
    plain = msgspec.json.decode(content) if content.lstrip().startswith(b"{") else {}
    for version in range(_version_of(plain), VERSION):
        plain = MIGRATIONS[version](plain) | {"version": version + 1}
    file = msgspec.convert(plain, _File, dec_hook=_of_its_kind)
    _require_same(json.loads(_encode(file)), plain)
    validation.validate_tree(file.tree)
    return file


def _of_its_kind(base: type, plain: Any) -> Any:
    kinds = [one for one in _KINDS[base] if isinstance(plain, dict) and plain.get("kind") == one.kind]
    validation.require(kinds, f"a {base.__name__.lower()} is of an unknown kind")
    return msgspec.convert(plain, kinds[0])


def _require_same(loaded: Any, given: Any, name: str = "") -> None:
    """Otherwise a lost field would silently take its default, and an unknown one be dropped."""
    if loaded == given or (loaded in (None, []) and given in (None, [])):
        return
    if isinstance(loaded, dict) and isinstance(given, dict):
        parts = [(loaded.get(key), given.get(key), key) for key in loaded | given]
    elif isinstance(loaded, list) and isinstance(given, list) and len(loaded) == len(given):
        parts = [(*pair, name) for pair in zip(loaded, given, strict=True)]
    else:
        raise validation.Flaw(f"the field {quoted(name)} is missing, unknown or contradictory")
    for part in parts:
        _require_same(*part)


def _version_of(plain: dict[str, Any]) -> int:
    if plain.get("format") != FORMAT:
        raise SavedFileError("This is not a saved tree. Choose a .json file that trepan-dashboard wrote.")
    version = plain.get("version")
    if isinstance(version, int) and version > VERSION:
        raise SavedFileError(
            f"This tree was saved in format version {version}, and this trepan-dashboard reads up to version "
            f"{VERSION}. Upgrade trepan-dashboard to open it."
        )
    validation.require(type(version) is int and version > 0, "it has no valid format version")
    return plain["version"]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (validation.Flaw, msgspec.DecodeError, UnicodeError, RecursionError) as flaw:
        raise SavedFileError(
            f"The saved tree is damaged: {str(flaw).rstrip('.')}. Save it again, or use an earlier copy. "
            "If a newer trepan-dashboard wrote it, upgrade this one."
        ) from None


def _packed(steps: Sequence[Step]) -> Iterator[_SavedStep]:
    before: dict[str, Node] = {}
    for step in steps:
        changes = _Changes(tuple(changed_nodes(before, step.tree)), step.tree.target)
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
        tree = replace(final, nodes=nodes, target=changes.target)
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
