import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.export.explanations import explained
from tests.export.trees import HEART
from trepan_core import TrepanError
from trepan_core.cli import main
from trepan_core.export import FORMATS, Options
from trepan_core.files import write_file

BEGINNINGS = {
    "text": b"These 4 rules",
    "json": b'{"format":"trepan-tree","version":2,',
    "dot": b"digraph",
    "svg": b"<svg",
    "png": b"\x89PNG",
    "pdf": b"%PDF",
    "csv": b"\xef\xbb\xbfpath,rule,class",
    "sql": b"/*! For MySQL",
    "python": b'"""',
    "html": b"<!doctype html>",
    "pptx": b"PK",
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_extension_chooses_the_format(tmp_path, name):
    path = tmp_path / f"tree{FORMATS[name].extension.upper()}"
    explained(HEART).save(path)
    assert path.read_bytes().startswith(BEGINNINGS[name])


def test_options_reach_the_pictures():
    assert b"+4 more" in FORMATS["svg"].render(HEART, Options(max_depth=1))


def test_the_dialect_reaches_a_saved_file_and_the_command_line(tmp_path, demos, capsys):
    HEART.save(tmp_path / "tree.sql", dialect="mysql")
    assert "CAST(`age` AS DOUBLE) <= 54" in (tmp_path / "tree.sql").read_text()
    files = str(demos / "penguins.csv"), str(demos / "penguins.onnx")
    assert main([*files, "--max-nodes=3", "--format=sql", "--dialect=tsql"]) == 0
    assert "THEN N'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "message"), [("tree.docx", r"one of \.txt, \.json"), ("tree.html", "explain")]
)
def test_what_cannot_be_saved_says_why_and_leaves_no_file(tmp_path, name, message):
    with pytest.raises(TrepanError, match=message):
        HEART.save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_listing_the_formats_imports_nothing_heavy():
    heavy = {"numpy", "pandas", "graphviz", "sqlglot"}
    code = f"import sys; from trepan_core.export import FORMATS; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def write_half(path, content):
        path.write_text("ne")
        raise OSError(28, "No space left on device")

    (tmp_path / "tree.txt").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(TrepanError, match="No space left"):
        write_file(tmp_path / "tree.txt", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["absent/tree.txt", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(TrepanError, match="cannot be written"):
        write_file(tmp_path / name, b"new")


@pytest.mark.skipif(os.name == "nt", reason="needs links and Unix permissions")
def test_overwriting_keeps_links_and_permissions(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private)
    write_file(link, b"new")
    assert (link.is_symlink(), private.read_bytes(), private.stat().st_mode & 0o777) == (True, b"new", 0o600)
