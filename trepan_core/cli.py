"""trepan-extract. Results go to standard output, and everything else to standard error."""

import argparse
import json
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trepan_core.errors import FixableError, TrepanError, TrepanWarning
from trepan_core.export import FORMATS, Options
from trepan_core.export.code.dialects import DIALECTS, STANDARD
from trepan_core.export.formats import Format, format_of
from trepan_core.files import read_file, write_file
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.options import Option, as_flags, british, flag, reworded
from trepan_core.phrases import joined, one_line
from trepan_core.settings import SETTINGS, Settings
from trepan_core.startup import collect_seldom
from trepan_core.tables.reading.options import READING_OPTIONS, TEST_SHEET

if TYPE_CHECKING:
    from trepan_core.models import ModelCheck
    from trepan_core.result import Explanation
    from trepan_core.study import Study

_EXAMPLES = """examples:
  trepan-extract heart.csv heart.onnx --label diagnosis --max-nodes 15
  trepan-extract heart.csv heart.onnx -o report.html
  trepan-extract heart.csv heart.onnx --shape list -o deck.pptx
"""
_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141
_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if argv is None:
        collect_seldom()
    try:
        _extract(arguments)
    except FixableError as error:
        _say(
            f"error: {error.problem} Add {joined([as_flags(fix.options) for fix in error.fixes], 'or')}."
            if error.fixes
            else f"error: {error}"
        )
        return _BAD_INPUT
    except TrepanError as error:
        _say(f"error: {error}")
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Otherwise Python complains again when it flushes on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    return 0


def _extract(arguments: argparse.Namespace) -> None:
    settings = Settings(**_given(arguments, SETTINGS))
    output_format, words = _output_format(arguments), _words(arguments.words)
    from trepan_core.evaluation.cases import example_rows  # last, so that a slip is reported at once

    study = _study(arguments)
    result = _explain(study, study.settings(**vars(settings)))
    result = result.with_words(**words) if words else result
    rows = example_rows(study, result.tree) if arguments.with_rows else None
    stability = study.stability(first=result.tree, **vars(settings)) if arguments.stability else None
    options = Options(
        arguments.max_depth, arguments.highlight, rows, arguments.dialect, arguments.title, stability
    )
    content = output_format.render(result, options)
    if arguments.output:
        write_file(arguments.output, content)
    else:
        sys.stdout.buffer.write(content if output_format.is_binary else content.removesuffix(b"\n") + b"\n")
        sys.stdout.buffer.flush()
    if arguments.output or output_format.name != "text":
        _say(f"Held-out fidelity: {result.held_out.fidelity}")
        if not result.is_confirmed:
            _say(result.headline)
        if result.tree.target.note:
            _say(result.tree.target.note)


def _output_format(arguments: argparse.Namespace) -> Format:
    """Settled before any work, so that no run is wasted on an output that cannot be written."""
    output = arguments.output
    chosen = FORMATS[arguments.format or "text"] if arguments.format or not output else format_of(output)
    if not output and chosen.is_binary and sys.stdout.isatty():
        raise TrepanError(
            f"A {chosen.name.upper()} cannot be shown in a terminal. Add -o tree{chosen.extension}."
        )
    if output and not output.absolute().parent.is_dir():
        raise TrepanError(f'The folder "{output.parent}" does not exist. Create it, or give -o another path.')
    inputs = filter(None, [arguments.data, arguments.test, arguments.words, *arguments.model])
    for path, written in product(inputs, filter(None, [output, arguments.save_recipe])):
        if path.exists() and written.exists() and path.samefile(written):
            raise TrepanError(
                f'"{written}" is one of the inputs, and would be overwritten. Give another name.'
            )
    return chosen


def _words(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    example = 'Write it as {"names": {"age": "Age"}, "units": {"age": "years"}}.'
    content = read_file(path, TrepanError, example)
    try:
        words = json.loads(content)
    except ValueError as error:
        raise TrepanError(f'"{path}" is not JSON ({error}). {example}') from None
    if not isinstance(words, dict):
        raise TrepanError(f'"{path}" holds no words. {example}')
    return words


def _study(arguments: argparse.Namespace) -> "Study":
    from trepan_core.models import load_model
    from trepan_core.models.check import CheckError
    from trepan_core.study import Study
    from trepan_core.tables import read_table
    from trepan_core.tables.notes import table_notes
    from trepan_core.tables.reading.recognition import read_test_table
    from trepan_core.tables.roles import Role

    reading = _given(arguments, READING_OPTIONS)
    rows = read_table(arguments.data, **reading)
    test = read_test_table(arguments.test, arguments.test_sheet, reading) if arguments.test else None
    options = _given(arguments, MODEL_OPTIONS)
    model = load_model(*arguments.model, **options) if arguments.model else None
    roles = dict.fromkeys(arguments.ignore, Role.IGNORED) | dict.fromkeys(arguments.numeric, Role.NUMBER)
    try:
        with warnings.catch_warnings(action="ignore", category=TrepanWarning):
            study = Study(rows, model, arguments.label, test, roles, arguments.hold_out_by, **options)
    except CheckError as error:
        _save_recipe(error.check, arguments.save_recipe)
        raise
    _save_recipe(study.check, arguments.save_recipe)
    for note in table_notes(rows):
        _say(f"note: {note}")
    for finding in (finding for finding in study.check.findings if finding.level == "ok"):
        _say(f"ok: {finding.message}")
    for warning in study.provenance.warnings:
        _say(f"warning: {warning}")
    if study.provenance.about_held_out:
        _say(f"note: {study.provenance.about_held_out}")
    return study


def _save_recipe(check: "ModelCheck | None", path: Path | None) -> None:
    """Also after a stop, as the guess is then there to be edited."""
    if path and check and check.recipe:
        check.recipe.save(path)


def _explain(study: "Study", settings: Settings) -> "Explanation":
    from trepan_core.growth.search.compiling import on_first_compile

    steps = []
    with on_first_compile(
        lambda: _say("Compiling the search. This takes a few seconds, and only happens once.")
    ):
        for step in study.grow(settings):
            steps.append(step)
            _show_progress(f"Growing: {step.tree.n_nodes} of at most {settings.max_nodes} nodes")
    _show_progress("")
    return study.judge(steps, settings)


def _say(message: str) -> None:
    _show_progress("")
    # A name in a file must not reach the terminal as a control code.
    print(one_line(reworded(message, flag)), file=sys.stderr)


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{line:<50}\r", end="", file=sys.stderr, flush=True)


def _parser() -> argparse.ArgumentParser:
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


def _given(arguments: argparse.Namespace, options: Mapping[str, Option]) -> dict[str, Any]:
    """A switch that could have named columns, and names none, is simply on."""
    return {name: value == [] or value for name, value in vars(arguments).items() if name in options}
