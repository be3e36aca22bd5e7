"""Every Python snippet in the docs runs, page by page, beside the heart demo's files."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]}


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", filter(snippets, PAGES))
def test_the_snippets_run(page, demos, tmp_path, monkeypatch):
    for path in demos.glob("heart.*"):
        shutil.copy(path, tmp_path)
    (tmp_path / "page.py").write_text("\n".join(snippets(page)), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    runpy.run_path("page.py")  # The snippets hold their own assertions, and any error fails the test.


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)[)#]", PAGES[page].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
