"""Imports point one way: each part of the engine uses only those listed before it."""

import ast
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]
ORDER = [
    *(
        "lazy",
        "phrases",
        "errors",
        "limits",
        "files",
        "settings",
    ),
    *("tables", "models", "binning", "sampling", "tree", "growth", "evaluation", "estimator", "explanation"),
    *("export", "classtree", "lesson", "cli"),
]
# The `to_*` methods that users expect on a result are one-line calls into `export`.
CALLS_EXPORT = {"tree/tree.py", "explanation.py"}
MODULES = [
    path
    for path in sorted((PROJECT / "trepan_core").rglob("*.py"))
    if path.parent.name != "trepan_core" or path.stem != "__init__"
]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_the_engine_imports_only_leftwards():
    faults = []
    for path in MODULES:
        name = path.relative_to(PROJECT / "trepan_core")
        allowed = ORDER[: ORDER.index(name.parts[0].removesuffix(".py")) + 1]
        allowed += ["export"] * (name.as_posix() in CALLS_EXPORT)
        faults += [
            f"{name} imports {parts[1]}"
            for parts in imported(path)
            if parts[0] == "trepan_core" and parts[1] not in allowed
        ]
    assert faults == []


@pytest.mark.parametrize("package", ["dashboard", "streamlit", "plotly"])
def test_the_engine_knows_nothing_of_the_dashboard(package):
    assert [path.name for path in MODULES if any(parts[0] == package for parts in imported(path))] == []
