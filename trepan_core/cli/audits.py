"""trepan-extract --changes, --errors and --groups"""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from trepan_core.errors import FixableError, ModelError, SettingsError
from trepan_core.models import load_model
from trepan_core.models.options import MODEL_OPTIONS, ModelOptions
from trepan_core.options import flag, reworded
from trepan_core.phrases import joined
from trepan_core.questions.audit import Audit
from trepan_core.study import Study
from trepan_core.tree import Tree


def audits(study: Study, arguments: argparse.Namespace, tree: Tree, **options: Any) -> Iterator[Audit]:
    """`options` are settings and words. What the tree may not test, an audit still may."""
    options["exclude"] = ()
    if arguments.changes or arguments.other_predictions or arguments.other_threshold is not None:
        yield _changes(study, arguments, options)
    if arguments.errors:
        yield study.errors(**options)
    for column in arguments.groups:
        yield study.groups(column, tree=tree, **options)


def _changes(study: Study, arguments: argparse.Namespace, options: dict[str, Any]) -> Audit:
    if not isinstance(given := arguments.other_options, dict):
        raise SettingsError(f'{flag("other_options")} must be JSON, such as {{"one_hot": true}}.')
    its_own = {"predictions": arguments.other_predictions, **given}
    ModelOptions().changed(**its_own)  # only for its error
    try:
        other = load_model(*arguments.changes, **its_own) if arguments.changes else None
        return study.changes(other, other_threshold=arguments.other_threshold, **its_own, **options)
    except ModelError as error:
        # The usual flags would go to the first model.
        problem = reworded(
            getattr(error, "problem", str(error)),
            lambda name: f'"{name}" in {flag("other_options")}' if name in MODEL_OPTIONS else flag(name),
        )
        fixes = error.fixes if isinstance(error, FixableError) else ()
        ways = [f"{flag('other_options')} '{json.dumps(given | dict(fix.options))}'" for fix in fixes]
        raise ModelError(
            f"The other model: {problem}" + f" Add {joined(ways, 'or')}." * bool(ways)
        ) from error
