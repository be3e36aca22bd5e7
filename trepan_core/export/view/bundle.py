"""The view's JavaScript and CSS as text, ready to be put inline."""

import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


@cache
def script() -> str:
    """One module that defines `TreeView`. An inline module cannot import files, so they are joined."""
    return "\n".join(_sources("view.js").values())


@cache
def style_sheet() -> str:
    return _read("view.css")


def _sources(name: str) -> dict[str, str]:
    """A file after all that it imports, by name."""
    source = _read(name)
    imported = {key: text for other in _IMPORT.findall(source) for key, text in _sources(other).items()}
    return imported | {name: _IMPORT.sub("", source)}


def _read(name: str) -> str:
    return files("trepan_core.export.view").joinpath(name).read_text(encoding="utf-8")
