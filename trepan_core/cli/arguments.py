"""The flags of trepan-extract."""

import argparse
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from trepan_core.export import FORMATS
from trepan_core.export.code.dialects import DIALECTS, STANDARD
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.options import Option, british, flag
from trepan_core.settings import SETTINGS
from trepan_core.tables.reading.options import READING_OPTIONS, TEST_SHEET

_EXAMPLES = """examples:
  trepan-extract heart.csv heart.onnx --label diagnosis --max-nodes 15
  trepan-extract heart.csv heart.onnx -o report.html
  trepan-extract heart.csv heart.onnx --shape list -o deck.pptx
  trepan-extract heart.csv heart.onnx --reasons --fixed age sex -o reasons.csv
  trepan-extract credit.csv credit.onnx --changes credit-earlier.onnx --errors --groups Marital
"""
_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="trepan-extract",
        usage="%(prog)s DATA [MODEL...] [options]",
        description="Grow a small decision tree that imitates a model, and judge it on held-out rows.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "data", metavar="DATA", type=Path, help="A table: CSV, xlsx, ods, Parquet, ARFF or .npy."
    )
    parser.add_argument(
        "model",
        metavar="MODEL",
        type=Path,
        nargs="*",
        help="The model's files or folder, and any recipe. With none, give --predictions.",
    )

    _add_options(parser.add_argument_group("the tree").add_argument, SETTINGS)

    add = parser.add_argument_group("the output").add_argument
    add(
        "--format",
        choices=FORMATS,
        metavar="F",
        help=f"{', '.join(FORMATS)}. Default: by -o's extension, or text.",
    )
    add("-o", "--output", metavar="FILE", type=Path, help="Write here, and not to standard output.")
    add("--max-depth", metavar="N", type=int, help="Pictures: the levels to draw below the root.")
    add("--highlight", metavar="PATH", help="Pictures: the answers that lead to a node, such as yny.")
    add(
        "--dialect",
        choices=DIALECTS,
        default=STANDARD.name,
        metavar="D",
        help=f"SQL: the database to write for: {', '.join(DIALECTS)}. Default: {STANDARD.name}.",
    )
    add(
        "--save-recipe",
        metavar="FILE",
        type=Path,
        help="Write how the model is fed, as JSON to edit and give back.",
    )
    add(
        "--words",
        metavar="FILE",
        type=Path,
        help="The audience's names, units, categories and classes, as JSON.",
    )
    add("--with-rows", action="store_true", help="The report: show some rows where the tree differs.")
    add("--title", metavar="TEXT", help="The report and the slides: their title.")
    add("--stability", action="store_true", help="The report and the slides: compare with four other seeds.")

    add = parser.add_argument_group("reasons for single rows").add_argument
    add(
        "--reasons",
        metavar="TABLE",
        type=Path,
        nargs="?",
        const=True,
        help="In place of a tree, write CSV with each row's answer, its reason, and what would change it. "
        "Default: the rows of DATA.",
    )
    add("--rows", metavar="N", type=int, nargs="+", help="Only these rows, counting from 1 below the header.")
    add("--to", metavar="ANSWER", help="The class to change to, or a bound for a number.")
    add("--fixed", help="Columns that may not change.", **_COLUMNS)
    add("--rising", help="Columns that may only rise.", **_COLUMNS)
    add("--falling", help="Columns that may only fall.", **_COLUMNS)

    add = parser.add_argument_group(
        "audits, which are printed in place of the tree, or join a report or slides"
    ).add_argument
    add("--errors", action="store_true", help="Find where the model is wrong.")
    add("--groups", help="Find whom it treats differently, by each of these columns.", **_COLUMNS)
    add(
        "--changes",
        metavar="MODEL",
        type=Path,
        nargs="+",
        default=[],
        help="Compare with a second model: its files, and any recipe.",
    )
    add(
        "--other-predictions",
        metavar="COLUMN",
        help="Compare with this column, or prove the second model by it.",
    )
    add(
        "--other-threshold",
        metavar="P",
        type=float,
        help="The second model's cut-off, or alone another for this one.",
    )
    add(
        "--other-options",
        metavar="JSON",
        type=_json,
        default={},
        help='How to feed the second model, such as {"one_hot": true}.',
    )

    add = parser.add_argument_group("the table").add_argument
    add(
        "--label",
        metavar="COLUMN",
        help="The true answer. Default: the one column that the model does not take.",
    )
    add("--test", metavar="FILE", type=Path, help="Judge the tree on this table, and set no rows aside.")
    add(flag(TEST_SHEET.name), metavar="VALUE", help=TEST_SHEET.help)
    add(
        "--hold-out-by",
        metavar="COLUMN",
        help="Keep rows with one value here, such as a patient's, on one side.",
    )
    add(
        "--ignore", help="Columns to keep from the tree, and from the model unless it needs them.", **_COLUMNS
    )
    add("--numeric", help="Columns to use as numbers, whatever they look like.", **_COLUMNS)
    _add_options(add, READING_OPTIONS)
    _add_options(parser.add_argument_group("the model").add_argument, MODEL_OPTIONS)
    return parser


def _json(text: str) -> Any:
    """A mapping, or else a word that the option itself will check."""
    try:
        return json.loads(text) if text.lstrip().startswith("{") else text
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"not JSON ({error}). Put names in double quotes.") from None


_EXPLICIT: dict[tuple[str, str], dict[str, Any]] = {
    ("switch", "names"): {"nargs": "*", "metavar": "COLUMN"},
    ("switch", "mapping"): {"nargs": "?", "const": True, "type": _json, "metavar": "JSON"},
    ("choice", "mapping"): {"type": _json, "metavar": "HOW"},
}


def _add_options(add: Callable[..., object], options: Mapping[str, Option]) -> None:
    for name, option in options.items():
        shapes: dict[str, dict[str, Any]] = {
            "switch": {"action": "store_true"},
            "choice": {"choices": option.choices, "type": british},
            "count": {"type": int, "metavar": "N"},
            "fraction": {"type": float, "metavar": "P"},
            "text": {"metavar": "VALUE"},
            "mapping": {"type": _json, "metavar": "JSON"},
            "names": {"nargs": "+", "action": "extend", "metavar": "NAME"},
        }
        default = (
            "" if option.default in (None, ()) or option.kind == "switch" else f" Default: {option.default}."
        )
        add(
            flag(name),
            dest=name,
            help=f"{option.help} {option.explicit_help}".strip() + default,
            default=argparse.SUPPRESS,
            **(_EXPLICIT[option.kind, option.explicit] if option.explicit else shapes.get(option.kind, {})),
        )


def given(arguments: argparse.Namespace, options: Mapping[str, Option]) -> dict[str, Any]:
    """A switch that could have named columns, and names none, is simply on."""
    return {name: value == [] or value for name, value in vars(arguments).items() if name in options}
