"""A model of any origin, with what has been said or settled about how to use it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from trepan_core.errors import ModelError
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.feed import Feed
from trepan_core.models.feeding.matching import possible_feeds
from trepan_core.models.libraries import predictor_of
from trepan_core.models.messages import answering, several_targets
from trepan_core.models.options import MODEL_OPTIONS, ModelOptions
from trepan_core.models.outputs import Decoder
from trepan_core.models.predictor import Output, Predictor, Signature
from trepan_core.models.worker.process import Worker
from trepan_core.phrases import counted, listed
from trepan_core.tables.schema import Rows, as_frame

# Small enough for a slow model to meet the time limit, and a wide one the memory cap.
BATCH_ROWS = 16_384
BATCH_CELLS = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    predictor: Predictor | Worker
    options: ModelOptions
    feed: Feed | None = None
    decoder: Decoder | None = None

    @property
    def signature(self) -> Signature:
        return self.predictor.signature

    @property
    def class_names(self) -> tuple[Any, ...] | None:
        """Those that the user gave, or else those that were saved beside the model."""
        return self.options.class_names or tuple(self.signature.class_names or ()) or None

    @property
    def files(self) -> Mapping[str, str]:
        """The SHA-256 of each file, by name. Empty for a model passed from Python."""
        return self.predictor.hashes if isinstance(self.predictor, Worker) else {}

    def with_options(self, **options: Any) -> "Model":
        """The same model, read another way. It shares the worker, unless the activation changes."""
        if unknown := options.keys() - MODEL_OPTIONS.keys():
            raise ModelError(f"There is no model option {listed(unknown)}. Give {', '.join(MODEL_OPTIONS)}.")
        changed, predictor = replace(self.options, **options), self.predictor
        if isinstance(predictor, Worker) and changed.activation != self.options.activation:
            predictor = Worker(predictor.files, changed)
        return Model(predictor, changed)

    def adapted_to(self, rows: Rows) -> Self:
        """Match the columns and estimate any scaling from these rows, unless that is done already."""
        if self.feed:
            return self
        return replace(self, feed=possible_feeds(as_frame(rows), self.signature, self.options)[0])

    def taking_arrays(self) -> Self:
        """For a function that was written for arrays, and might run on a DataFrame with another meaning."""
        if isinstance(self.predictor, Worker) or self.signature.takes != "table" or self.signature.names:
            return self
        return replace(self, predictor=Predictor(self.signature, partial(_on_array, self.predictor.run)))

    def run(self, rows: Rows) -> Output:
        """What the model returns, as two-dimensional arrays."""
        feed = self.adapted_to(rows).feed
        assert feed is not None
        size = min(BATCH_ROWS, BATCH_CELLS // max(len(feed.inputs), 1) + 1)
        values, probabilities = [], []
        with answering():
            for start in range(0, len(rows), size):
                batch = (rows if isinstance(rows, np.ndarray) else rows.iloc)[start : start + size]
                output = self.predictor.run(feed.prepare(batch, self.signature))
                values.append(_one_row_each(output.values, len(batch)))
                if output.probabilities is not None:
                    probabilities.append(_one_row_each(output.probabilities, len(batch)))
            return Output(np.concatenate(values), np.concatenate(probabilities) if probabilities else None)

    def answer(self, rows: Rows) -> tuple[Self, Answers]:
        """The answers, and the model with what they settled: how it is fed, and how its outputs are read."""
        if not len(rows):
            return self, Answers(np.empty(0, np.intp), None, self.decoder.names if self.decoder else ())
        model = self.adapted_to(rows)
        output = model.run(rows)
        decoder = self.decoder or Decoder.probe(
            output, self.signature, self.options.outputs, self.class_names
        )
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


def as_model(model: Any, **options: Any) -> Model:
    """Wrap a Python object, or pass a loaded model on. An option that is None or False changes nothing."""
    if not isinstance(model, Model):
        with answering():
            model = Model(predictor_of(model), ModelOptions())
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return model.with_options(**given) if given else model


def _on_array(run: Callable[[np.ndarray], Output], rows: Rows) -> Output:
    return run(np.asarray(rows))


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
