"""The one way in which the engine asks a model anything."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trepan_core.models.model import as_model
from trepan_core.models.options import Fix, FixableError
from trepan_core.models.outputs import Decoder, checked, distinct_labels, refuse_too_many
from trepan_core.tables.schema import Category, Rows, in_order


@dataclass(frozen=True)
class Answers:
    labels: np.ndarray
    """Positions in `Oracle.classes`. The model's own decisions, which need not be the most probable."""
    probabilities: np.ndarray | None
    """One column a class, if the model gives any."""


class Oracle:
    """Ask about the real rows first: they settle how columns are fed and how outputs are read."""

    def __init__(self, model: Any) -> None:
        self.model = as_model(model)
        self.n_queries = 0

    @property
    def classes(self) -> tuple[Category, ...]:
        """Known after the first question. A model that gives only labels may add more later, at the end."""
        return self.model.decoder.names if self.model.decoder else ()

    def ask(self, rows: Rows) -> Answers:
        decoder = self.model.decoder
        if len(rows) == 0:
            none = np.empty((0, len(self.classes))) if decoder and decoder.has_probabilities else None
            return Answers(np.empty(0, dtype=np.intp), none)
        self.model = self.model.adapted_to(rows)
        output = self.model.run(rows)
        self.n_queries += len(rows)
        if decoder is None:
            decoder = Decoder.probe(
                output, self.model.signature, self.model.options.outputs, self.model.class_names
            )
            self.model = replace(self.model, decoder=decoder)

        if decoder.kind != "labels":
            scores = decoder.scores(checked(output.values))
            return Answers(scores.argmax(axis=1), scores if decoder.has_probabilities else None)
        labels = self._positions(checked(output.values), decoder)
        if output.probabilities is None or not decoder.has_probabilities:
            return Answers(labels, None)
        padding = len(self.classes) - output.probabilities.shape[1]
        return Answers(labels, np.pad(checked(output.probabilities).astype(float), [(0, 0), (0, padding)]))

    def _positions(self, values: np.ndarray, decoder: Decoder) -> np.ndarray:
        codes, found = distinct_labels(values)
        if new := in_order(set(found) - set(decoder.classes)):
            if any(isinstance(label, float) and not label.is_integer() for label in new):
                raise FixableError(
                    "The model's outputs were taken for labels, but some are fractions.",
                    [Fix("They are probabilities", {"outputs": "probabilities"})],
                )
            refuse_too_many(len(decoder.classes) + len(new))
            decoder = replace(decoder, classes=(*decoder.classes, *new), names=(*decoder.names, *new))
            self.model = replace(self.model, decoder=decoder)
        position = {label: index for index, label in enumerate(decoder.classes)}
        return np.array([position[label] for label in found], dtype=np.intp)[codes]
