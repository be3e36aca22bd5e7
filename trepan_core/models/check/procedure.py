"""The check from start to end: settle the columns, find the recipe, and judge the model's answers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError, TableError
from trepan_core.models.answers import Answers
from trepan_core.models.check import speed
from trepan_core.models.check.answers import judge_steadiness, judge_variety
from trepan_core.models.check.categories import Vocabulary
from trepan_core.models.check.classes import judge_classes, names_by_label
from trepan_core.models.check.columns import Columns, settle_columns
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.gaps import judge_fillings, without_gaps
from trepan_core.models.check.label import Label
from trepan_core.models.check.no_model import check_column
from trepan_core.models.check.numbers import is_in_units, judge_amounts, require_same_kind, with_label_in_mind
from trepan_core.models.check.predictions import PERHAPS_PREDICTIONS, SURELY_PREDICTIONS, Predictions
from trepan_core.models.check.result import ModelCheck
from trepan_core.models.check.search import first_that_works
from trepan_core.models.check.settling import Settled, by_guess, by_proof
from trepan_core.models.check.trials import Budget, Trials
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.drafting import drafted, way_of_options
from trepan_core.models.feeding.facts import Facts
from trepan_core.models.feeding.recipe import Recipe, Sourced
from trepan_core.models.model import as_model
from trepan_core.models.oracle import Oracle
from trepan_core.models.outputs import Decoder
from trepan_core.options import mention
from trepan_core.phrases import counted, listed
from trepan_core.tables.coding import refuse_too_large
from trepan_core.tables.roles import Role, apply_roles
from trepan_core.tables.schema import columns_of, named
from trepan_core.tables.subsets import sample_positions

ROWS_CHECKED = 2_000
CATEGORIES_CHECKED = 200
_FIRST_ROWS = 8
_MOST_DRAFTS, _MOST_INPUTS_DRAFTED, _MOST_ROWS_TRIED = 8_000, 300_000, 2_500_000


def check_model(
    rows: Any,
    model: Any = None,
    label: str | None = None,
    roles: Mapping[str, Role] | None = None,
    **options: Any,
) -> ModelCheck:
    """Try a loaded or Python model on some of the rows. `options` are those of `load_model`."""
    table = named(rows)
    refuse_too_large(table)
    if table.empty:
        raise TableError("The table is empty. Give one with at least one row and one column.")
    if model is None:
        return check_column(table, label, roles or {}, **options)
    model = as_model(model, **options).with_options()
    model = model.taking_arrays() if isinstance(rows, np.ndarray) else model
    counter = Oracle(model)

    def checked(predictions: str | None) -> ModelCheck:
        nonlocal counter
        oracle = Oracle(model.with_options(predictions=predictions))
        oracle.count(counter.n_queries)
        counter = oracle
        return _check(oracle, table, label, roles or {})

    check = checked(model.options.predictions)
    if model.options.predictions is None:
        for name in _possible_predictions(check, label, roles or {}):
            if table[name].nunique() > 1 and (other := checked(name)).passed:
                return other
            if check.passed and name not in check.features and SURELY_PREDICTIONS.search(name):
                said = (
                    f"{listed([name])} looks like a column of predictions, but the model does not reproduce "
                    f"it. If they are this model's, name the column under {mention('predictions')} to see "
                    "where it differs."
                )
                check = replace(check, findings=(*check.findings, Finding("warning", said)))
        check.oracle.count(counter.n_queries - check.oracle.n_queries)
    return check


def _possible_predictions(check: ModelCheck, label: str | None, roles: Mapping[str, Role]) -> list[str]:
    """By their names. A vague one, such as "score", is worth a search only where there is a doubt."""
    signature = check.model.signature
    is_in_doubt = not (check.passed and check.recipe and check.recipe.is_confirmed)
    patterns = [SURELY_PREDICTIONS, *[PERHAPS_PREDICTIONS] * is_in_doubt]
    is_label = [name for name, role in roles.items() if role == Role.LABEL]
    free = [name for name in check.rows if name not in (label, *is_label, *(signature.names or ()))]
    return list(dict.fromkeys(name for pattern in patterns for name in free if pattern.search(name)))[:2]


def _check(
    oracle: Oracle,
    table: pd.DataFrame,
    label: str | None,
    roles: Mapping[str, Role],
    infer_label: bool = True,
) -> ModelCheck:
    model = oracle.model
    columns = settle_columns(table, model, label, roles, infer_label)
    draft = drafted(columns.facts, way_of_options(columns.facts))
    features, findings = _features(draft), [Finding("warning", note) for note in model.signature.notes]
    check = ModelCheck(
        (),
        columns.label,
        features,
        columns.final_roles(features, draft.known),
        columns.rows,
        oracle,
        lacking=tuple(draft.lacking),
    )
    try:
        if columns.label in draft.taken_by_name:
            raise ModelError(
                f'The model takes "{label or columns.label}" as an input, so it cannot be the label. Choose '
                "another label column."
            )
        if model.options.gaps == "drop":
            rows, said = without_gaps(columns.rows, features)
            columns, findings = columns.with_rows(rows), findings + said
        trials, settled, truth = _settle(oracle, columns, features)
        if (
            columns.label_is_inferred
            and columns.fits_without_label
            and truth
            and not _bears_out(settled, truth)
        ):
            return _check(oracle, table, None, roles, infer_label=False)
        check = _with_recipe(check, columns, settled)
        ignored = tuple(name for name in check.features if roles.get(name) == Role.IGNORED)
        check = replace(check, kept_from_tree=ignored)
        findings += _judge_columns(check, columns, settled)
        findings += settled.findings
        if all(finding.level != "stop" for finding in findings):
            check, said = _adopted(check, trials, settled, truth)
            findings += said
    except ModelError as error:
        findings.append(with_label_in_mind(Finding.of(error), columns.rows.get(columns.label)))
    # Nothing that was seen through a guess is known to be well.
    is_sure = check.recipe is None or check.recipe.is_confirmed
    return replace(check, findings=tuple(one for one in findings if is_sure or one.level != "ok"))


def _settle(oracle: Oracle, columns: Columns, features: list[str]) -> tuple[Trials, Settled, Label | None]:
    facts = columns.facts
    rare, drawn = _positions_to_check(facts, features)
    n_drafts = min(_MOST_DRAFTS, _MOST_INPUTS_DRAFTED // max(facts.signature.width or 0, len(features), 1))
    trials = Trials(oracle, facts, np.union1d(rare, drawn), Budget(n_drafts, _MOST_ROWS_TRIED))
    with_gaps = np.unique([cells.isna().to_numpy().argmax() for _, cells in trials.rows[features].items()])
    some = np.union1d(with_gaps, sample_positions(len(trials.rows), _FIRST_ROWS - 1)).astype(int)
    first = first_that_works(trials.on(some), way_of_options(facts))
    if isinstance(first.result, ModelError):
        raise first.result
    oracle.affordable = speed.affordable_rows(trials, first)
    if affordable := oracle.affordable:
        fewer = sample_positions(len(trials.rows), speed.rows_to_check(affordable))
        trials = trials.on(np.union1d(some, fewer), Budget(n_drafts, affordable))

    truth = None if columns.label is None else Label.of(columns.rows[columns.label], trials.positions)
    if (name := facts.options.predictions) is None:
        return trials, by_guess(trials, first, truth), truth
    return (
        trials,
        by_proof(trials, first, Predictions.of(facts.table[name], trials.positions)),
        truth,
    )


def _positions_to_check(facts: Facts, features: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The first row with each category or a gap, as a model may fail on any; and random rows."""
    table = facts.table
    gaps = [int(table[name].isna().to_numpy().argmax()) for name in features if facts.contents[name].has_gaps]
    texts = (table[name] for name in features if not facts.contents[name].is_number)
    firsts = [np.flatnonzero(~cells.duplicated())[:CATEGORIES_CHECKED] for cells in texts]
    drawn = sample_positions(len(table), ROWS_CHECKED)
    if (name := facts.options.predictions) and facts.contents[name].has_gaps:
        known = np.flatnonzero(table[name].notna())
        drawn = np.union1d(drawn, known[sample_positions(len(known), ROWS_CHECKED)])
    return np.concatenate([gaps, *firsts]).astype(int), drawn


def _features(draft: Draft) -> list[str]:
    """In the model's order, so that the file's order of columns cannot change the tree."""
    if draft.recipe:
        return draft.recipe.columns
    return [name for name in draft.facts.table if name in (*draft.taken_by_name, *draft.facts.usable)]


def _bears_out(settled: Settled, label: Label) -> bool:
    """Whether a column taken for the label is one: it has the model's words, or follows its answers."""
    try:
        decoder, answers = settled.trial.decoded(settled.recipe)
    except ModelError:
        return True
    if not answers.are_numbers:
        names = decoder.names
        if (label.pairing_by_name(names) >= 0).sum() == len(label.values) and isinstance(names[0], str):
            return True
        if isinstance(names[0], str) or not 0 < len(label.values) <= max(
            len(names), 2 + 999 * (decoder.kind == "labels")
        ):
            return False
    fit = label.fit(answers)
    return fit is not None and (fit.beats_chance or is_in_units(answers, label))


def _with_recipe(check: ModelCheck, columns: Columns, settled: Settled) -> ModelCheck:
    draft = settled.trial.draft
    features, vocabulary = _features(draft), Vocabulary.of(draft, settled.recipe)
    roles = columns.final_roles(features, vocabulary.spellings)
    return replace(
        check,
        features=features,
        roles=roles,
        rows=vocabulary.merged(apply_roles(columns.rows, roles)),
        recipe=settled.recipe,
        vocabulary=vocabulary,
        predictions=draft.facts.options.predictions,
        differing=settled.differing,
    )


def _judge_columns(check: ModelCheck, columns: Columns, settled: Settled) -> Iterator[Finding]:
    if ignored := check.kept_from_tree:
        yield Finding("ok", f"The tree ignores {listed(ignored)}, which the model needs and still gets.")
    if settled.differing is not None or not settled.recipe.is_confirmed:
        return
    if unused := [
        name for name in check.rows if name not in (*check.features, check.label, check.predictions)
    ]:
        yield Finding("ok", f"The model is not given {listed(unused)}.")
    gets = f"The model gets {counted(len(check.features), 'column')} of the table"
    inferred = f' The label is taken to be "{check.label}".' if columns.label_is_inferred else ""
    sources = {
        settled.recipe.inputs.source,
        *(step.source for step in settled.recipe.steps if hasattr(step, "part")),
    }
    has_names = check.features != [f"x{at}" for at in range(len(check.features))]
    if settled.trial.draft.goes_by_position and "assumed" in sources and has_names:
        how = "It has no names for them, so they are taken to be in the table's order"
        yield Finding("warning", f"{gets}. {how}: {listed(check.features, 12)}.{inferred}")
    else:
        yield Finding(
            "ok", f"{gets}{', matched by name' * (not settled.trial.draft.goes_by_position)}.{inferred}"
        )


def _adopted(
    check: ModelCheck, trials: Trials, settled: Settled, label: Label | None
) -> tuple[ModelCheck, list[Finding]]:
    """With the outputs read and named, and what there is to say of the answers."""
    oracle, model = check.oracle, check.model
    recipe, decoder, answers = _read_outputs(check, settled, label)
    oracle.adopt(
        replace(model, recipe=recipe, columns=tuple(check.features), decoder=decoder),
        trials.positions,
        answers,
    )
    features = columns_of(check.rows, check.features)
    findings = [
        *judge_fillings(check.rows, recipe),
        *judge_steadiness(oracle, answers, features.iloc[trials.positions]),
        *judge_variety(oracle, answers, features, speed.real_rows(oracle.affordable)),
    ]
    if label and answers.are_numbers:
        findings += judge_amounts(answers, label)
    elif label:
        findings += judge_classes(
            decoder, answers, label, bool(recipe.class_names and recipe.class_names.source == "assumed")
        )
    if oracle.affordable:
        findings.append(speed.judge_speed(model.pace, oracle.affordable))
    return replace(check, recipe=recipe), findings


def _read_outputs(
    check: ModelCheck, settled: Settled, label: Label | None
) -> tuple[Recipe, Decoder, Answers]:
    trial, recipe, model = settled.trial, settled.recipe, check.model
    signature, options = model.signature, model.options
    decoder, answers = trial.decoded(recipe)
    if label:
        is_named = options.class_names or signature.class_names or recipe.class_names
        is_said = bool(
            options.outputs or signature.outputs or recipe.outputs or signature.classes or is_named
        )
        require_same_kind(decoder, is_said, check.rows[label.name])
    if decoder.kind != "number" and (options.class_names or signature.class_names):
        pairs = tuple(zip(decoder.classes, decoder.names, strict=True))
        recipe = recipe.changed(class_names=Sourced(pairs, "stated" if options.class_names else "read"))
    elif decoder.kind != "number" and label:
        by_label = names_by_label(decoder, bool(signature.classes), label)
        # Predictions name only the classes that occur in them.
        if not recipe.class_names or (by_label and set(recipe.class_names.value) < set(by_label.value)):
            recipe = recipe.changed(class_names=by_label)
    if not recipe.outputs or options.outputs:
        recipe = recipe.changed(outputs=Sourced(decoder.kind, "stated" if options.outputs else "read"))
    decoder, answers = trial.decoded(recipe)
    if label and is_in_units(answers, label):
        decoder, answers = replace(decoder, quantity=label.name), replace(answers, quantity=label.name)
    return recipe, decoder, answers
