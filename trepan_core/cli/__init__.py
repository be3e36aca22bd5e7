"""trepan-extract. Results go to standard output, and everything else to standard error."""

import argparse
import json
import os
import sys
import warnings
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trepan_core.cli.arguments import argument_parser, given
from trepan_core.errors import FixableError, TrepanError, TrepanWarning
from trepan_core.export import FORMATS, Options
from trepan_core.export.formats import Format, format_of
from trepan_core.files import read_file, write_file
from trepan_core.models.options import MODEL_OPTIONS
from trepan_core.options import as_flags, flag, reworded
from trepan_core.phrases import joined, one_line
from trepan_core.settings import SETTINGS, Settings
from trepan_core.startup import collect_seldom
from trepan_core.tables.reading.options import READING_OPTIONS

if TYPE_CHECKING:
    from trepan_core.models import ModelCheck
    from trepan_core.result import Explanation
    from trepan_core.study import Study

_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = argument_parser().parse_args(argv)
    if argv is None:
        collect_seldom()
    try:
        (_give_reasons if arguments.reasons else _extract)(arguments)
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
    if stray := [name for name in ("rows", "to", "fixed", "rising", "falling") if getattr(arguments, name)]:
        raise TrepanError(f"{flag(stray[0])} is about single rows. Add --reasons, or leave it out.")
    settings = Settings(**given(arguments, SETTINGS))
    output_format, words = _output_format(arguments), _words(arguments.words)
    if (has_audits := _has_audits(arguments)) and output_format.name not in ("text", "html", "pptx"):
        raise TrepanError(
            "An audit is written as text, or into a report or slides. End -o in .txt, .html or .pptx."
        )
    from trepan_core.cli.audits import audits  # last, so that a slip is reported at once
    from trepan_core.evaluation.cases import example_rows

    study = _study(arguments)
    result = _explain(study, study.settings(**vars(settings)))
    result = result.with_words(**words) if words else result
    found = [*audits(study, arguments, result.tree, words=words, **vars(settings))]
    if has_audits and output_format.name == "text":
        _write("\n\n\n".join(audit.text for audit in found).encode() + b"\n", arguments.output)
        return
    rows = example_rows(study, result.tree) if arguments.with_rows else None
    stability = study.stability(first=result.tree, **vars(settings)) if arguments.stability else None
    options = Options(
        arguments.max_depth, arguments.highlight, rows, arguments.dialect, arguments.title, stability, found
    )
    content = output_format.render(result, options)
    is_plain = not (arguments.output or output_format.is_binary)
    _write(content.removesuffix(b"\n") + b"\n" if is_plain else content, arguments.output)
    if arguments.output or output_format.name != "text":
        _say(f"Held-out fidelity: {result.held_out.fidelity}")
        if not result.is_confirmed:
            _say(result.headline)
        if result.tree.target.note:
            _say(result.tree.target.note)


def _has_audits(arguments: argparse.Namespace) -> bool:
    asked = arguments.errors, arguments.groups, arguments.changes, arguments.other_predictions
    return any(asked) or arguments.other_threshold is not None


def _give_reasons(arguments: argparse.Namespace) -> None:
    if _has_audits(arguments):
        raise TrepanError("--reasons and an audit are two outputs. Ask for one at a time.")
    settings, words = Settings(**given(arguments, SETTINGS)), _words(arguments.words)
    if (arguments.format or arguments.output) and _output_format(arguments).name != "csv":
        raise TrepanError("--reasons writes CSV. Give -o a name that ends in .csv, or leave it out.")
    from trepan_core.cli.reasons import reasons_csv
    from trepan_core.questions.findings import ABOUT_THE_MODEL

    study = _study(arguments)
    # Excel needs the byte-order mark.
    _write(
        reasons_csv(study, arguments, settings, words).encode("utf-8-sig" if arguments.output else "utf-8"),
        arguments.output,
    )
    _say(ABOUT_THE_MODEL)


def _write(content: bytes, path: Path | None) -> None:
    if path:
        write_file(path, content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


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
    named = (
        arguments.data,
        arguments.test,
        arguments.words,
        arguments.reasons,
        *arguments.model,
        *arguments.changes,
    )
    inputs = [path for path in named if isinstance(path, Path)]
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

    reading = given(arguments, READING_OPTIONS)
    rows = read_table(arguments.data, **reading)
    test = read_test_table(arguments.test, arguments.test_sheet, reading) if arguments.test else None
    options = given(arguments, MODEL_OPTIONS)
    model = load_model(*arguments.model, **options) if arguments.model else None
    roles = dict.fromkeys(arguments.ignore, Role.IGNORED) | dict.fromkeys(arguments.numeric, Role.NUMBER)
    roles |= dict.fromkeys(filter(None, [arguments.other_predictions]), Role.IGNORED)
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
