"""From rows in the table's own columns and units to what a model takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.model_options import Fix, FixableError, ModelOptions
from trepan_core.models.messages import counted, listed
from trepan_core.models.one_hot import Input, indicator, is_text, layouts, levels_of, named_inputs
from trepan_core.models.predictor import Signature
from trepan_core.models.spelling import as_text, match_values
from trepan_core.tables.schema import Category, Rows, as_category, as_frame, column_names, has_names

ONE_HOT = Fix("One-hot encode the categories", {"one_hot": True})
FEWEST_ROWS_TO_SCALE = 10


@dataclass(frozen=True)
class Feed:
    columns: tuple[str, ...]
    """The columns of the table that this was made for, by which rows without names are read."""
    inputs: tuple[Input, ...]
    categories: Mapping[int, Sequence[Category]]
    """The model's own spellings, by input position."""
    scaling: Mapping[int, tuple[float, float]]
    """What to subtract and what to divide by, by input position."""
    layout: str = ""

    @property
    def features(self) -> list[str]:
        """The columns that reach the model, in the table's order."""
        used = {one.column for one in self.inputs}
        return [name for name in self.columns if name in used]

    def prepare(self, rows: Rows, signature: Signature) -> Any:
        untouched = not self.scaling and not any(one.is_indicator for one in self.inputs)
        if signature.takes == "table" and untouched and signature.names is None and not self.categories:
            return rows if self._in_order(rows) else self._named(rows)[self.features]
        table = self._named(rows)
        cells = [self._cells(table, position) for position in range(len(self.inputs))]
        if signature.takes == "table":
            return self._table(cells, signature, as_given=rows)
        text = set(signature.text_inputs or ())
        arrays = [
            as_texts(column, self.categories.get(position, ()))
            if position in text
            else _numbers(column, signature)
            for position, column in enumerate(cells)
        ]
        return arrays if signature.takes == "columns" else np.stack(arrays, axis=1)

    def _in_order(self, rows: Rows) -> bool:
        frame = as_frame(rows)
        if has_names(frame):
            return column_names(frame) == self.features
        return frame.shape[1] == len(self.columns) == len(self.inputs)

    def _named(self, rows: Rows) -> pd.DataFrame:
        frame = as_frame(rows)
        names = column_names(frame)
        if set(self.features) <= set(names) and has_names(frame):
            return frame.set_axis(names, axis=1)
        if not has_names(frame) and len(names) == len(self.columns):
            return frame.set_axis(self.columns, axis=1)
        raise ModelError(
            f"The rows have the columns {listed(names)}, but the model takes {listed(self.features)}. "
            "Pass the same columns as before."
        )

    def _cells(self, table: pd.DataFrame, position: int) -> pd.Series:
        one = self.inputs[position]
        cells = table[one.column]
        if one.is_indicator:
            cells = pd.Series(indicator(cells, one.category), index=table.index, name=one.column)
        if position in self.scaling:
            shift, scale = self.scaling[position]
            return pd.Series((as_floats(cells) - shift) / scale, index=table.index, name=one.column)
        if position in self.categories:
            return respelt(cells, match_values(levels_of(cells), self.categories[position]))
        return cells

    def _table(self, cells: list[pd.Series], signature: Signature, as_given: Rows) -> Rows:
        if signature.needs_category_dtype:
            for position, known in self.categories.items():
                codes = pd.Index(known).get_indexer(cells[position])
                cells[position] = pd.Series(
                    pd.Categorical.from_codes(codes, known), index=cells[position].index
                )
            text = set(signature.text_inputs or ())
            cells = [
                one if at in text else pd.Series(as_floats(one), index=one.index)
                for at, one in enumerate(cells)
            ]
        table = pd.DataFrame({at: one.reset_index(drop=True) for at, one in enumerate(cells)}, copy=False)
        if signature.names is not None:
            return table.set_axis(list(signature.names), axis=1)
        if isinstance(as_given, np.ndarray) or self.layout:
            return table.to_numpy()
        return table.set_axis(self.features, axis=1)


def possible_feeds(rows: pd.DataFrame, signature: Signature, options: ModelOptions) -> list[Feed]:
    """The ways to feed these rows that the options leave open, the commonest first."""
    table = rows.set_axis(column_names(rows), axis=1)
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
        problem = f"The model takes {counted(signature.width or 0, 'column')}, but the table has {len(inputs):,} to give it."
        advice = "Check which column is the label and which are ignored, and mark any codes that were one-hot encoded as categories."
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


def respelt(cells: pd.Series, spellings: Mapping[Any, Any]) -> pd.Series:
    if all(old == new for old, new in spellings.items()):
        return cells
    codes, found = pd.factorize(cells)
    values = pd.Series([spellings.get(as_category(cell), cell) for cell in found])
    return pd.Series(values.array.take(codes, allow_fill=True), index=cells.index, name=cells.name)


def as_floats(cells: pd.Series) -> np.ndarray:
    try:
        return cells.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        return cells.astype(object).to_numpy(na_value=np.nan).astype(float)


def _numbers(cells: pd.Series, signature: Signature) -> np.ndarray:
    values = as_floats(cells)
    if not signature.takes_missing and np.isnan(values).any():
        raise ModelError(
            f'The model cannot take missing values, and "{cells.name}" has some. '
            "Fill or remove those rows, or save an imputer inside the model."
        )
    return values


def as_texts(cells: pd.Series, known: Sequence[Category] = ()) -> np.ndarray:
    # ONNX has no missing text. skl2onnx lists it as "nan" if the encoder saw it, and its imputer fills in "".
    missing = "nan" if "nan" in known and "" not in known else ""
    codes, found = pd.factorize(cells)
    return np.array([*(as_text(as_category(cell)) for cell in found), missing], dtype=object)[codes]
