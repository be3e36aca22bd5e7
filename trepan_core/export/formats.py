"""The table of output formats. It imports nothing heavy, so that `--help` can list them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trepan_core.errors import TrepanError
from trepan_core.export.code.dialects import STANDARD
from trepan_core.files import write_file

if TYPE_CHECKING:
    from trepan_core.evaluation import Stability
    from trepan_core.questions.audit import Audit
    from trepan_core.result import Explanation
    from trepan_core.tree import Tree


@dataclass(frozen=True)
class Options:
    """Each format takes the options that apply to it, and ignores the rest."""

    max_depth: int | None = None
    """Pictures: how many levels to draw below the root."""
    highlight: Any = None
    """Pictures: the way to pick out, as a node's path or as a row."""
    rows: Any = None
    """The report: a DataFrame to show in it. Without one, it holds no rows."""
    dialect: str = STANDARD.name
    """SQL: the database to write for; see `code.dialects.DIALECTS`."""
    title: str | None = None
    """The report and the slides: their title."""
    stability: "Stability | None" = None
    """The report and the slides: what `Study.stability` found."""
    audits: "Sequence[Audit]" = ()
    """The report and the slides: what `Study.changes`, `errors` and `groups` found."""

    @property
    def story(self) -> dict[str, Any]:
        return {"title": self.title, "stability": self.stability, "audits": self.audits}

    @property
    def picture(self) -> dict[str, Any]:
        return {"max_depth": self.max_depth, "highlight": self.highlight}


@dataclass(frozen=True)
class Format:
    name: str
    extension: str
    mime: str
    description: str
    _content: Callable[["Explanation | Tree", Options], str | bytes]
    is_binary: bool = False

    def render(self, explanation: "Explanation | Tree", options: Options | None = None) -> bytes:
        content = self._content(explanation, options or Options())
        return content.encode() if isinstance(content, str) else content


def _tree(result: "Explanation | Tree") -> "Tree":
    return result.tree if hasattr(result, "tree") else result


def _explanation(result: "Explanation | Tree") -> "Explanation":
    if not hasattr(result, "tree"):
        raise TrepanError(
            "A report or slides need held-out figures, which a tree alone lacks. Get them from explain()."
        )
    return result  # type: ignore[return-value]


# fmt: off
FORMATS = {entry.name: entry for entry in (
    Format("text", ".txt", "text/plain", "The tree as indented rules",
           lambda result, _: result.to_text()),
    Format("json", ".json", "application/json", "A saved tree, which opens without the model or the data",
           lambda result, _: result.to_json()),
    Format("dot", ".dot", "text/vnd.graphviz", "Graphviz source",
           lambda result, options: _tree(result).to_dot(**options.picture)),
    Format("svg", ".svg", "image/svg+xml", "A picture that stays sharp at any size",
           lambda result, options: _tree(result).to_svg(**options.picture)),
    Format("png", ".png", "image/png", "A picture for a slide",
           lambda result, options: _tree(result).to_png(**options.picture), is_binary=True),
    Format("pdf", ".pdf", "application/pdf", "A picture for print",
           lambda result, options: _tree(result).to_pdf(**options.picture), is_binary=True),
    Format("csv", ".csv", "text/csv", "A table of the rules, and how each fares on held-out rows",
           lambda result, _: result.to_csv().encode("utf-8-sig")),  # or Excel would garble "≤"
    Format("sql", ".sql", "application/sql", "One SQL CASE expression that gives the tree's answer",
           lambda result, options: _tree(result).to_sql(dialect=options.dialect)),
    Format("python", ".py", "text/x-python", "A Python function that gives the tree's answer",
           lambda result, _: _tree(result).to_python()),
    Format("html", ".html", "text/html", "A report that works offline and prints well",
           lambda result, options: _explanation(result).to_html(rows=options.rows, **options.story)),
    Format("pptx", ".pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation",
           "Slides that tell the story, with a tree that can be edited",
           lambda result, options: _explanation(result).to_pptx(**options.story), is_binary=True),
)}
# fmt: on


def format_of(path: str | Path) -> Format:
    """The format that a file's extension stands for."""
    by_extension = {entry.extension: entry for entry in FORMATS.values()}
    if found := by_extension.get(Path(path).suffix.lower()):
        return found
    raise TrepanError(
        f'The name "{Path(path).name}" does not say which format to write. '
        f"End it with one of {', '.join(by_extension)}."
    )


def save(result: "Explanation | Tree", path: str | Path, **options: Any) -> None:
    write_file(path, format_of(path).render(result, Options(**options)))
