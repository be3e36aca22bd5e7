"""A message names an option only through `mention`, so that each interface can put it in its own terms."""

import ast
import re
from pathlib import Path

import pandas as pd
import pytest

import trepan_core
from trepan_core.cli import main
from trepan_core.errors import SettingsError
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.phrases import in_reading_order
from trepan_core.settings import SETTINGS, Settings
from trepan_core.tables.reading.options import READING_OPTIONS

NAMES = [*SETTINGS, *MODEL_OPTIONS, *READING_OPTIONS]
ANY, COMPOUND = "|".join(NAMES), "|".join(name for name in NAMES if "_" in name)
OUTRIGHT = re.compile(rf"--[a-z]|\b({ANY})=|\b({COMPOUND})\b|\b([Ss]et|under) ({ANY})\b")
NEVER_ON_A_PAGE = ("estimator.py", "sql.py", "python.py", "markup.py")


def sentences(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return [text for text in texts if isinstance(text, str) and text.count(" ") > 1]


def test_no_message_names_a_flag_or_a_keyword_outright():
    bad = ["Then add --sheet.", "Pass it one_hot=True", "Or set outputs to 1", "The max_nodes is"]
    assert [text for text in sentences(repr(bad)) if OUTRIGHT.search(text)] == bad
    found = [
        (path.name, text)
        for path in Path(trepan_core.__file__).parent.rglob("*.py")
        if path.name not in NEVER_ON_A_PAGE and path.parent.name != "cli"
        for text in sentences(path.read_text("utf-8"))
        if OUTRIGHT.search(text.replace("(shape=", ""))  # scikit-learn's checks look for these words
    ]
    assert found == []


def test_python_gets_the_keyword_and_the_command_line_the_flag(capsys):
    with pytest.raises(SettingsError, match=r"^The option `max_nodes` is 0\."):
        Settings(max_nodes=0)
    assert main(["rows.csv", "--max-nodes", "0"]) == 2
    assert capsys.readouterr().err.startswith("error: --max-nodes is 0.")


def test_the_command_line_takes_a_sheet_for_each_table(capsys, demos, tmp_path):
    rows, book = pd.read_csv(demos / "heart.csv"), str(tmp_path / "book.xlsx")
    with pd.ExcelWriter(book) as writer:
        rows[:200].to_excel(writer, sheet_name="train", index=False)
        rows[200:].to_excel(writer, sheet_name="exam", index=False)
    command = [book, "--sheet", "train", "--test", book, "--predictions", "diagnosis", "--max-nodes", "1"]
    assert main(command) == 2
    assert "Choose one under --test-sheet." in capsys.readouterr().err
    assert main([*command, "--test-sheet", "exam"]) == 0
    assert " of 97" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("names", "listed"),
    [
        (["1", "10", "2"], ["1", "2", "10"]),
        (["-1", "-2", "0.15", "0.2", "a10", "a9"], ["-2", "-1", "0.15", "0.2", "a9", "a10"]),
        (["low", "medium", "high"], ["low", "medium", "high"]),
    ],
)
def test_names_that_were_sorted_as_text_are_listed_by_their_numbers(names, listed):
    assert in_reading_order(names) == listed
