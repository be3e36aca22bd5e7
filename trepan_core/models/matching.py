"""Fitting a table's columns to a model's inputs, or saying why they do not fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.model_options import Fix, FixableError, ModelOptions
from trepan_core.models.feed import Feed
from trepan_core.models.one_hot import Input, indicator, is_text, layouts, levels_of, named_inputs
from trepan_core.models.predictor import Signature
from trepan_core.phrases import counted, listed
from trepan_core.tables.schema import as_floats, named

ONE_HOT = Fix("One-hot encode the categories", {"one_hot": True})
FEWEST_ROWS_TO_SCALE = 10


def possible_feeds(rows: pd.DataFrame, signature: Signature, options: ModelOptions) -> list[Feed]:
    """The ways to feed these rows that the options leave open, the commonest first."""
    table = named(rows)
    feeds = []
    for inputs, layout in _arrangements(table, signature, options.one_hot).items():
        categories = {
            position: signature.categories[name] or levels_of(table[inputs[position].column])
            for position, name in enumerate(signature.names or ())
            if name in signature.categories
        }
        feed = Feed(tuple(table), inputs, categories, {}, layout)
        feeds += [feed] if options.inputs in (None, "raw") else _scaled(feed, table, str(options.inputs))
    return feeds


def goes_by_name(table: pd.DataFrame, signature: Signature) -> bool:
    """Whether both sides have names. Those that we gave to a table without a header do not count."""
    unnamed = list(table) == [f"x{position}" for position in range(table.shape[1])]
    return signature.names is not None and (not unnamed or set(signature.names) <= set(table))


def _arrangements(table: pd.DataFrame, signature: Signature, one_hot: bool) -> dict[tuple[Input, ...], str]:
    if goes_by_name(table, signature):
        inputs = _by_name(table, signature.names or (), one_hot)
        layout = "by the model's column names" if any(one.is_indicator for one in inputs) else ""
    elif one_hot and (found := layouts(table, signature.width)):
        return found
    else:
        inputs, layout = tuple(map(Input, table)), ""

    if signature.width not in (None, len(inputs)):
        wanted = counted(signature.width or 0, "column")
        problem = f"The model takes {wanted}, but the table has {len(inputs):,} to give it."
        advice = "Check which column is the label, which are ignored, and which codes are categories."
    elif words := _text_for_numbers(table, inputs, signature):
        problem = f"The model takes numbers where the table has text: {listed(words)}."
        advice = "Replace the text by the codes used in training, or save the encoder inside the model."
    else:
        return {inputs: layout}
    if not goes_by_name(table, signature) and layouts(table, signature.width):
        raise FixableError(f"{problem} With one column for each category, it would fit.", [ONE_HOT])
    raise ModelError(f"{problem} {advice}")


def _by_name(table: pd.DataFrame, names: Sequence[str], one_hot: bool) -> tuple[Input, ...]:
    inputs = named_inputs(table, names, one_hot)
    if len(inputs) == len(names):
        return tuple(inputs[name] for name in names)
    spread = named_inputs(table, names, one_hot=True)
    if len(spread) == len(names):
        indicators = [name for name in names if name not in inputs]
        raise FixableError(f"The model takes one column for each category: {listed(indicators)}.", [ONE_HOT])
    used = {one.column for one in spread.values()}
    spare = [name for name in table if name not in used]
    raise ModelError(
        f"The model takes {listed(name for name in names if name not in spread)}, which the table lacks"
        + (f"; it does not take {listed(spare)}" if spare else "")
        + ". Add or rename those columns."
    )


def _text_for_numbers(table: pd.DataFrame, inputs: Sequence[Input], signature: Signature) -> list[str]:
    if signature.text_inputs is None:
        return []
    text = set(signature.text_inputs)
    return [
        one.column
        for position, one in enumerate(inputs)
        if position not in text and not one.is_indicator and is_text(table[one.column])
    ]


def _scaled(feed: Feed, table: pd.DataFrame, how: str) -> list[Feed]:
    if len(table) < FEWEST_ROWS_TO_SCALE:
        raise ModelError(
            f"Scaling cannot be estimated from {counted(len(table), 'row')}. "
            "Call model.adapted_to(rows) with the whole table, and use the model that it returns."
        )
    scaling = {}
    for position, one in enumerate(feed.inputs):
        cells = table[one.column]
        if position in feed.categories or (not one.is_indicator and is_text(cells)):
            continue
        values = indicator(cells, one.category) if one.is_indicator else as_floats(cells)
        if len(values := values[np.isfinite(values)]):
            shift, scale = (
                (values.min(), np.ptp(values)) if how == "min-max" else (values.mean(), values.std())
            )
            scaling[position] = (float(shift), float(scale) if np.ptp(values) else 1.0)
    numbers = {position: pair for position, pair in scaling.items() if not feed.inputs[position].is_indicator}
    if how == "min-max" or numbers == scaling:
        return [replace(feed, scaling=numbers)]
    return [
        replace(feed, scaling=scaling, layout=f"{feed.layout}, with the 0/1 columns standardised too"),
        replace(feed, scaling=numbers, layout=f"{feed.layout}, with the 0/1 columns left as they are"),
    ]
