"""Taking settings, or a finished tree, to another study."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from trepan_core.errors import ModelError, SettingsError, TableError
from trepan_core.growth.loop import refuse_excess
from trepan_core.phrases import listed
from trepan_core.result import Explanation, Provenance
from trepan_core.settings import DEFAULTS, SETTINGS, Settings
from trepan_core.study import Study
from trepan_core.tables.schema import UNSEEN
from trepan_core.targets.choice import target_for
from trepan_core.tree import Tree

OTHER_ROWS = (
    "This saved tree is judged with other files or options than it was grown with. If it grew from some of "
    "these rows, they flatter its figures."
)
_COLUMN_LISTS = [name for name, option in SETTINGS.items() if option.kind == "names"]


def fitting_settings(settings: Settings, study: Study) -> Settings:
    """Without the columns that the study lacks, and with as few as possible put back to their defaults."""
    features = study.check.features
    settings = replace(
        settings,
        **{name: [one for one in getattr(settings, name) if one in features] for name in _COLUMN_LISTS},  # type: ignore[arg-type]
    )
    given = [name for name in SETTINGS if getattr(settings, name) != getattr(DEFAULTS, name)]
    for count in range(len(given)):
        for names in combinations(given, count):
            try:
                fewer = replace(settings, **{name: getattr(DEFAULTS, name) for name in names})
                target_for(study.growth.answers, fewer)
                refuse_excess(fewer, len(features))
            except SettingsError:
                continue
            return fewer
    return DEFAULTS


def with_column_names(settings: Settings, names: Sequence[str]) -> Settings:
    """Python may give columns by position, which means nothing in another table."""
    by_name = {
        setting: [names[one] if isinstance(one, int) else one for one in getattr(settings, setting)]
        for setting in _COLUMN_LISTS
    }
    return settings.changed(**by_name)


def judged_again(saved: Explanation, study: Study) -> Explanation:
    """The same tree, held against this study's model on its held-out rows."""
    _require_columns(saved.tree, study)
    _require_answers(saved, study)
    judged = study.judge(saved.steps, with_column_names(saved.settings, saved.tree.schema.names))
    then, now = saved.provenance, judged.provenance
    if _origin(then) == _origin(now):
        return judged
    warnings = [*then.warnings, *now.warnings, OTHER_ROWS]
    if not has_same_model(saved, study):
        warnings.append("Nothing shows that this is the model that the saved tree was grown from.")
    # The tree still comes from where it did, and is unconfirmed if either feeding is.
    recipe = then.recipe if judged.is_confirmed else now.recipe
    both = replace(then, warnings=tuple(dict.fromkeys(warnings)), recipe=recipe, about_held_out=None)
    return replace(judged, provenance=both)


def has_same_model(saved: Explanation, study: Study) -> bool:
    """By the files' contents. Where a column stands for the model, the table is its file."""
    digests = set(study.check.model.files.values()) or _digests(study.provenance)
    return digests <= _digests(saved.provenance)


def _digests(provenance: Provenance) -> set[str]:
    return {digest for _, digest in provenance.files}


def _origin(provenance: Provenance) -> tuple[object, ...]:
    """All that decides which rows are held out, and what the model answers for them."""
    unnamed = replace(provenance, files=(), label=None, warnings=(), version="", recipe=None, model=None)
    return [digest for _, digest in provenance.files], unnamed


def _require_columns(tree: Tree, study: Study) -> None:
    features, names = study.check.features, tree.schema.names
    if absent := [name for name in names if name not in features]:
        raise TableError(
            f"The saved tree was grown with {listed(absent)}, which this model does not get. "
            "Give the tree's own table and model, or check the roles of the columns."
        )
    if extra := [name for name in features if name not in names]:
        raise TableError(
            f"This model gets {listed(extra)}, which the saved tree does not know. "
            "Give the tree's own table and model, or check the label and the roles of the columns."
        )
    for column in tree.schema.columns:
        values = tree.schema.encode(study.held_out.rows, [column.name])
        is_tested = column.name in tree.tested_columns
        if is_tested and column.kind == "category" and np.mean(values == UNSEEN) > 0.5:
            raise TableError(
                f"The saved tree knows {listed(column.categories)} in {listed([column.name])}, but most of "
                "these rows hold something else. Give a table that is spelt like the tree's own."
            )


def _require_answers(saved: Explanation, study: Study) -> None:
    answers, classes = study.held_out.answers, saved.tree.classes
    # A model that gives only labels may have shown further classes while the tree grew.
    if classes and (answers.are_numbers or answers.classes != classes[: len(answers.classes)]):
        raise ModelError(
            f"The saved tree answers {listed(classes)}, but this model answers "
            f"{listed(answers.classes) or 'with numbers'}. Give the tree's own model, and its label."
        )
    if not classes and saved.settings.probability_of is None and not answers.are_numbers:
        raise ModelError(
            f"The saved tree answers with numbers, but this model answers {listed(answers.classes)}. "
            "Give the tree's own model."
        )
    target_for(answers, saved.settings)
