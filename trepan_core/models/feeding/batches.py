"""Following a recipe, and putting the columns that it makes in the form that the model takes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.feeding.spelling import as_text
from trepan_core.models.feeding.steps import AnyStep, OneHot, Transformer
from trepan_core.models.messages import answering, cannot_take_missing, several_targets
from trepan_core.models.pace import Pace
from trepan_core.models.predictor import Output, Runs, Signature
from trepan_core.phrases import counted, listed
from trepan_core.tables.schema import Category, as_category, as_floats


class Follower:
    """Follows recipes on the same rows. A step that several share is taken once."""

    def __init__(self, table: pd.DataFrame, predictor: Runs) -> None:
        self._table, self._predictor = table.reset_index(drop=True), predictor
        self._own: dict[str, pd.Series] = {}
        self._done: dict[tuple[Any, ...], list[pd.Series]] = {}

    def columns(self, steps: Iterable[AnyStep], names: Iterable[str]) -> list[pd.Series]:
        made: dict[str, pd.Series] = {}

        def column(name: str) -> pd.Series:
            if name not in made and name not in self._own:
                self._own[name] = self._table[name]
            return made[name] if name in made else self._own[name]

        for step in steps:
            taken = [column(name) for name in step.takes]
            if (key := (step, *map(id, taken))) not in self._done:
                with answering():
                    self._done[key] = self._taken(step, taken)
            made.update(zip(step.gives, self._done[key], strict=True))
        return [column(name) for name in names]

    def _taken(self, step: AnyStep, columns: list[pd.Series]) -> list[pd.Series]:
        if not isinstance(step, Transformer):
            return step.apply(*columns)
        part = next(one for one in self._predictor.signature.parts if one.name == step.part)
        made = self._predictor.transform(part.name, as_batch(columns, step.takes, part.signature))
        if len(made) != len(step.gives):
            raise ModelError(
                f"{listed([part.name])} gave {len(made):,} columns, where {len(step.gives):,} were expected. "
                "Join it to the model in one pipeline."
            )
        return [pd.Series(values).infer_objects() for values in made]


def batch_for(recipe: Recipe, columns: Sequence[pd.Series], signature: Signature) -> Any:
    batch = as_batch(columns, recipe.inputs.value, signature)
    # A function cannot know what we call its one-hot columns.
    is_spread = signature.names is None and any(isinstance(step, OneHot) for step in recipe.steps)
    return batch.to_numpy() if is_spread and isinstance(batch, pd.DataFrame) else batch


def as_batch(columns: Sequence[pd.Series], names: Sequence[str], signature: Signature) -> Any:
    if signature.takes == "table":
        arrays = [
            as_floats(cells) if signature.needs_category_dtype and cells.dtype != "category" else cells
            for cells in columns
        ]
        labels = signature.labels if signature.names or signature.categories else list(names)
        table = pd.DataFrame(dict(enumerate(arrays)), copy=False)
        table.columns = labels
        return table
    text, labels = set(signature.text_inputs or ()), signature.labels
    arrays = [
        as_texts(cells, signature.categories.get(labels[position], ()))
        if position in text
        else as_floats(cells)
        for position, cells in enumerate(columns)
    ]
    if not signature.takes_missing and (
        gaps := [name for name, values in zip(names, arrays, strict=True) if pd.isna(values).any()]
    ):
        raise cannot_take_missing(gaps)
    return arrays if signature.takes == "columns" else np.stack(arrays, axis=1)


def as_texts(cells: pd.Series, known: Sequence[Category] = ()) -> np.ndarray:
    # ONNX has no missing text. skl2onnx lists it as "nan" if the encoder saw it, and its imputer fills in "".
    missing = "nan" if "nan" in known and "" not in known else ""
    codes, found = pd.factorize(cells)
    return np.array([*(as_text(as_category(cell)) for cell in found), missing], dtype=object)[codes]


def outputs_of(
    predictor: Runs, pace: Pace, recipe: Recipe, n_rows: int, batch_at: Callable[[slice], Any]
) -> Output:
    """What the model returns, as two-dimensional arrays."""
    variant = [dict(choice.value for choice in recipe.network)] if predictor.signature.variants else []
    values, probabilities = [], []
    for rows in pace.batches(n_rows, len(recipe.inputs.value)):
        with answering():
            output = predictor.run(batch_at(rows), *variant)
            values.append(_one_row_each(output.values, rows.stop - rows.start))
            if output.probabilities is not None:
                probabilities.append(_one_row_each(output.probabilities, rows.stop - rows.start))
    with answering():
        return Output(np.concatenate(values), np.concatenate(probabilities) if probabilities else None)


def _one_row_each(values: np.ndarray, n_rows: int) -> np.ndarray:
    # A squeeze() in the model drops the batch dimension when there is one row.
    if n_rows == 1 and values.ndim < 2:
        values = values.reshape(1, -1)
    # skl2onnx stacks the targets of a network in one column.
    if values.shape[1:] == (1,) and len(values) > n_rows and len(values) % n_rows == 0:
        raise several_targets(f"it returned {len(values) // n_rows}")
    if values.shape[:1] != (n_rows,) or values.size == 0 or sum(size > 1 for size in values.shape[1:]) > 1:
        raise ModelError(
            f"Asked about {counted(n_rows, 'row')}, the model returned an array of shape {values.shape}. "
            "Make it return one label or number for each row, or one score for each row and class."
        )
    return values.reshape(n_rows, -1)
