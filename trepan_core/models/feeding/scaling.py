"""Scaling that was not saved with the model, estimated from the table."""

from collections.abc import Callable, Mapping, Sequence
from math import exp

from trepan_core.errors import ModelError
from trepan_core.models.feeding.draft import Draft
from trepan_core.models.feeding.steps import Scaling
from trepan_core.phrases import counted

FEWEST_ROWS = 10
SCALINGS: dict[str, Callable[[Mapping[str, float]], tuple[float, float]]] = {
    "standardised": lambda figures: (figures["mean"], figures["sd"]),
    "min-max": lambda figures: (figures["min"], figures["max"] - figures["min"]),
    "robust": lambda figures: (figures["median"], figures["q3"] - figures["q1"]),
    "max-abs": lambda figures: (0.0, max(figures["max"], -figures["min"])),
}
"""What each subtracts, and what it divides by."""
_USUAL = ("raw", "standardised", "min-max")
_DRIFT_OF_EXTREMES = 3.0
_FEW_LEVELS = 10


def scale(draft: Draft, names: Sequence[str]) -> None:
    facts, choose = draft.facts, draft.chooser.choose
    how = choose("inputs", ("raw", *SCALINGS) if facts.has_proof else _USUAL, "inputs")
    which = choose("scaled", ["all", "numbers", "amounts"], "inputs")
    if how == "raw":
        return
    if len(facts.table) < FEWEST_ROWS:
        raise ModelError(
            f"Scaling cannot be estimated from {counted(len(facts.table), 'row')}. "
            "Call model.adapted_to(rows) with the whole table, and use the model that it returns."
        )
    for name in dict.fromkeys(names):
        if (contents := draft[name]).is_text:
            continue
        is_number = name not in draft.encoded
        usual = which == "all" or (is_number and (which == "numbers" or contents.n_levels > _FEW_LEVELS))
        shift, size = SCALINGS[how](contents.figures)
        if (shift, size) != (0, 1) and choose(("scaled", name), [usual, not usual], "inputs"):
            drift = [] if how == "standardised" else [_DRIFT_OF_EXTREMES]
            shift += draft.estimate(("shift", name), *drift) * contents.figures["sd"]
            size = (size or 1.0) * exp(draft.estimate(("scale", name), *drift))
            source = draft.chooser.source("inputs", ("scaled", name))
            draft.steps.append(Scaling(name, shift, size, source=source))
