"""A model of any origin, with what has been said or settled about how to use it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.batches import Follower, batch_for, outputs_of
from trepan_core.models.feeding.drafting import drafted, way_of_options
from trepan_core.models.feeding.facts import Facts
from trepan_core.models.feeding.guesses import doubts_of, is_accepted, needs_blanket_acceptance, stop_for
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.models.libraries import predictor_of
from trepan_core.models.messages import answering
from trepan_core.models.options import ModelOptions
from trepan_core.models.outputs import Decoder
from trepan_core.models.pace import Pace
from trepan_core.models.predictor import Output, Predictor, Signature
from trepan_core.models.worker.process import Worker
from trepan_core.phrases import listed
from trepan_core.tables.schema import Rows, as_frame, column_names, has_names, named


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    predictor: Predictor | Worker
    options: ModelOptions
    given: Recipe | None = None
    """The recipe that came with the model's parts."""
    pace: Pace = field(default_factory=Pace)
    recipe: Recipe | None = None
    """The one in use, once the model has met a table."""
    columns: tuple[str, ...] = ()
    """Those of that table, by which rows without names are read."""
    decoder: Decoder | None = None

    @property
    def signature(self) -> Signature:
        return self.predictor.signature

    @property
    def files(self) -> Mapping[str, str]:
        """The SHA-256 of each file, by name. Empty for a model passed from Python."""
        return self.predictor.hashes if isinstance(self.predictor, Worker) else {}

    @property
    def name(self) -> str | None:
        return listed(self.files, 3) if isinstance(self.predictor, Worker) else self.predictor.name

    def with_options(self, **options: Any) -> "Model":
        """The same model, to be fed or read another way. It shares the worker."""
        return Model(self.predictor, self.options.changed(**options), self.given, self.pace)

    def adapted_to(self, rows: Rows) -> Self:
        """With the usual recipe for these rows, unless it has one. Only the model check tries others."""
        if self.recipe:
            return self
        facts = Facts.of(named(rows), self.predictor, self.options, self.given)
        draft = drafted(facts, way_of_options(facts))
        if draft.recipe is None:
            assert draft.error
            raise draft.error
        # Whether another reading of a cell would matter, only the model check can tell.
        guesses = [one for one in draft.chooser.made.values() if one.is_open and not one.concerns_cells]
        unaccepted = [one for one in guesses if not is_accepted(one, self.options)]
        sources = {key: "assumed" for key, one in draft.chooser.made.items() if one.concerns_cells}
        recipe = drafted(facts, draft.chooser.way, sources).recipe or draft.recipe  # type: ignore[arg-type]
        recipe = recipe.changed(doubts=(*recipe.doubts, *doubts_of(draft, guesses)))
        if unaccepted or needs_blanket_acceptance(draft):
            raise stop_for(draft, recipe, unaccepted)
        return replace(self, recipe=recipe, columns=tuple(facts.table))

    def taking_arrays(self) -> Self:
        """For a function that was written for arrays, and might run on a DataFrame with another meaning."""
        if isinstance(self.predictor, Worker) or not self.signature.is_function:
            return self
        return replace(self, predictor=replace(self.predictor, run=partial(_on_array, self.predictor.run)))

    def answer(self, rows: Rows) -> tuple[Self, Answers]:
        """The answers, and the model with what they settled: how it is fed, and how its outputs are read."""
        if not len(rows):
            return self, Answers(np.empty(0, np.intp), None, self.decoder.names if self.decoder else ())
        model = self.adapted_to(rows)
        assert model.recipe
        output = outputs_of(self.predictor, self.pace, model.recipe, len(rows), model._batches(rows))
        decoder = self.decoder or Decoder.of(output, self.signature, self.options, model.recipe)
        decoder, answers = decoder.decode(output)
        return replace(model, decoder=decoder), answers

    def predict(self, rows: Any) -> np.ndarray:
        """The class or the number of each row."""
        return self.answer(rows if isinstance(rows, np.ndarray) else as_frame(rows))[1].predictions

    def predict_proba(self, rows: Any) -> np.ndarray:
        """One column a class, in the model's order."""
        probabilities = self.answer(rows if isinstance(rows, np.ndarray) else as_frame(rows))[1].probabilities
        if probabilities is None:
            raise ModelError("The model gives no probabilities. Use predict.")
        return probabilities

    def close(self) -> None:
        """End the worker process now. A later question starts another."""
        if isinstance(self.predictor, Worker):
            self.predictor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Model({', '.join(map(repr, self.files))})"

    def _batches(self, rows: Rows) -> Callable[[slice], Any]:
        recipe, signature, table = self.recipe, self.signature, self._named(rows)
        assert recipe
        takes_them = signature.takes == "table" and signature.names is None and not signature.categories
        if takes_them and not recipe.steps and tuple(table) == recipe.inputs.value:
            return lambda part: rows[part] if isinstance(rows, np.ndarray) else rows.iloc[part]

        def batch(part: slice) -> Any:
            columns = Follower(table.iloc[part], self.predictor).columns(recipe.steps, recipe.inputs.value)
            made = batch_for(recipe, columns, signature)
            return np.asarray(made) if takes_them and isinstance(rows, np.ndarray) else made

        return batch

    def _named(self, rows: Rows) -> pd.DataFrame:
        assert self.recipe
        frame, needed = as_frame(rows), self.recipe.columns
        names = column_names(frame)
        if has_names(frame) and set(needed) <= set(names):
            return frame.set_axis(names, axis=1)
        if not has_names(frame) and len(names) == len(self.columns):
            return frame.set_axis(self.columns, axis=1)
        raise ModelError(
            f"The rows have the columns {listed(names)}, but the model takes {listed(needed)}. "
            "Pass the same columns as before."
        )


def as_model(model: Any, **options: Any) -> Model:
    """Wrap a Python object, or pass a loaded model on. An option that is None or False changes nothing."""
    model, recipe = _without_recipe(model)
    if not isinstance(model, Model):
        with answering():
            model = Model(replace(predictor_of(model), name=_name_of(model)), ModelOptions())
    model = replace(model, given=recipe).with_options() if recipe else model
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return model.with_options(**given) if given else model


def _name_of(model: Any) -> str | None:
    """That of a function, or of an object's class. Parts in a dict have none, and nor has a lambda."""
    name = getattr(model, "__name__", type(model).__name__)
    return None if isinstance(model, dict | list | tuple) or not str(name).isidentifier() else name


def _without_recipe(model: Any) -> tuple[Any, Recipe | None]:
    parts = (
        model
        if isinstance(model, dict)
        else dict(enumerate(model))
        if isinstance(model, list | tuple)
        else {}
    )
    others = {key: part for key, part in parts.items() if not isinstance(part, Recipe)}
    if len(others) == len(parts):
        return model, None
    recipe = next(part for part in parts.values() if isinstance(part, Recipe))
    return next(iter(others.values())) if len(others) == 1 else others, recipe


def _on_array(run: Callable[[np.ndarray], Output], rows: Rows) -> Output:
    return run(np.asarray(rows))
