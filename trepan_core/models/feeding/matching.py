"""Fitting a table's columns to a model's inputs, or saying why they do not fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import Fix, FixableError, ModelError
from trepan_core.models.feeding.encodings import Input, codings, is_text, layouts, levels_of, named_inputs
from trepan_core.models.feeding.feed import Feed
from trepan_core.models.options import ModelOptions
from trepan_core.models.predictor import Signature
from trepan_core.phrases import counted, listed
from trepan_core.tables.schema import as_floats, named

ONE_HOT = Fix("One-hot encode the categories", {"one_hot": True})
CODES = Fix("Code the categories 0, 1, 2, …", {"codes": True})
FILLINGS: dict[str, Callable[[np.ndarray], Any]] = {"median": np.median, "mean": np.mean, "zero": lambda _: 0}
FEWEST_ROWS_TO_SCALE = 10


def possible_feeds(rows: pd.DataFrame, signature: Signature, options: ModelOptions) -> list[Feed]:
    """The ways to feed these rows that the options leave open, the commonest first."""
    table = named(rows)
    fillings, feeds = _fillings(table, options.gaps), []
    for inputs, layout in _arrangements(table, signature, options).items():
        categories = {
            position: signature.categories[name] or levels_of(table[inputs[position].column])
            for position, name in enumerate(signature.names or ())
            if name in signature.categories
        }
        feed = Feed(tuple(table), inputs, categories, fillings, {}, layout)
        feeds += (
            [feed]
            if options.inputs in (None, "raw")
            else _scaled(feed, feed.filled(table), str(options.inputs))
        )
    return feeds


def goes_by_name(table: pd.DataFrame, signature: Signature) -> bool:
    """Whether both sides have names. Those that we gave to a table without a header do not count."""
    unnamed = list(table) == [f"x{position}" for position in range(table.shape[1])]
    return signature.names is not None and (not unnamed or set(signature.names) <= set(table))


def _fillings(table: pd.DataFrame, gaps: str | None) -> dict[str, float]:
    if gaps not in FILLINGS:
        return {}
    known = {name: as_floats(cells.dropna()) for name, cells in table.items() if cells.dtype.kind in "iuf"}
    return {name: float(FILLINGS[gaps](values)) if len(values) else 0.0 for name, values in known.items()}


def _arrangements(
    table: pd.DataFrame, signature: Signature, options: ModelOptions
) -> dict[tuple[Input, ...], str]:
    by_name = goes_by_name(table, signature)
    spread = {} if by_name else layouts(table, signature.width)
    if options.one_hot and spread:
        return spread
    inputs = _by_name(table, signature.names or (), options.one_hot) if by_name else tuple(map(Input, table))
    if signature.width not in (None, len(inputs)):
        wanted = counted(signature.width or 0, "column")
        problem = f"The model takes {wanted}, but the table has {len(inputs):,} to give it."
        if spread:
            raise FixableError(f"{problem} With one column for each category, it would fit.", [ONE_HOT])
        if one_hot := next(iter(layouts(table, None)), None):
            problem += f" With one column for each category it would have {len(one_hot):,}."
        raise ModelError(
            f"{problem} Check which column is the label, which are ignored, and which codes are categories."
        )

    text = _text_for_numbers(table, inputs, signature)
    if text and options.codes:
        return codings(table, inputs, text)
    if text and signature.text_inputs is not None:
        raise FixableError(
            f"The model takes numbers where the table has text: {listed(text)}. If its codes were chosen by "
            "hand, put them in the table in place of the text.",
            [ONE_HOT, CODES] if spread else [CODES],
        )
    is_spread = any(one.is_indicator for one in inputs)
    return {inputs: "one-hot encoded, by the model's column names" if is_spread else ""}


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
    known = [position for position, name in enumerate(signature.names or ()) if name in signature.categories]
    text = {*(signature.text_inputs or ()), *known}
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
        if position in feed.categories or (not one.is_encoded and is_text(cells)):
            continue
        values = one.numbers(cells)
        if len(values := values[np.isfinite(values)]):
            shift, scale = (
                (values.min(), np.ptp(values)) if how == "min-max" else (values.mean(), values.std())
            )
            scaling[position] = (float(shift), float(scale) if np.ptp(values) else 1.0)
    numbers = {position: pair for position, pair in scaling.items() if not feed.inputs[position].is_encoded}
    if all(pair == (0, 1) for position, pair in scaling.items() if position not in numbers):
        return [replace(feed, scaling=numbers)]
    return [
        replace(feed, scaling=scaling, layout=f"{feed.layout}, and scaled like the other columns"),
        replace(feed, scaling=numbers, layout=f"{feed.layout}, and not scaled"),
    ]
