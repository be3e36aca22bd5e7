"""From rows in the table's own columns and units to what a model takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from trepan_core.errors import ModelError
from trepan_core.models.feeding.encodings import Input, levels_of
from trepan_core.models.feeding.spelling import as_text, match_values
from trepan_core.models.messages import cannot_take_missing
from trepan_core.models.predictor import Signature
from trepan_core.phrases import listed
from trepan_core.tables.schema import (
    Category,
    Rows,
    as_category,
    as_floats,
    as_frame,
    column_names,
    has_names,
)


@dataclass(frozen=True)
class Feed:
    columns: tuple[str, ...]
    """The columns of the table that this was made for, by which rows without names are read."""
    inputs: tuple[Input, ...]
    categories: Mapping[int, Sequence[Category]]
    """The model's own spellings, by input position."""
    fillings: Mapping[str, float]
    """What stands in for an empty cell, by column."""
    scaling: Mapping[int, tuple[float, float]]
    """What to subtract and what to divide by, by input position."""
    layout: str = ""
    """How the categories become numbers, in words; empty if they do not."""

    @property
    def features(self) -> list[str]:
        """The columns that reach the model, in the table's order."""
        used = {one.column for one in self.inputs}
        return [name for name in self.columns if name in used]

    def prepare(self, rows: Rows, signature: Signature) -> Any:
        untouched = not (self.fillings or self.scaling or self.layout)
        if signature.takes == "table" and untouched and signature.names is None:
            return rows if self._in_order(rows) else self._named(rows)[self.features]
        table = self.filled(self._named(rows))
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

    def filled(self, table: pd.DataFrame) -> pd.DataFrame:
        gaps = [name for name in self.fillings if name in table and table[name].hasnans]
        return (
            table.astype(dict.fromkeys(gaps, float)).fillna({name: self.fillings[name] for name in gaps})
            if gaps
            else table
        )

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
        if one.is_encoded or position in self.scaling:
            shift, scale = self.scaling.get(position, (0, 1))
            return pd.Series((one.numbers(cells) - shift) / scale, index=table.index, name=one.column)
        if position in self.categories:
            return respelt(cells, match_values(levels_of(cells), self.categories[position]))
        return cells

    def _table(self, cells: list[pd.Series], signature: Signature, as_given: Rows) -> Rows:
        if signature.needs_category_dtype:
            arrays = [_for_booster(one, self.categories.get(position)) for position, one in enumerate(cells)]
        else:
            arrays = [one.reset_index(drop=True) for one in cells]
        table = pd.DataFrame(dict(enumerate(arrays)), copy=False)
        if signature.names is not None:
            return table.set_axis(list(signature.names), axis=1)
        if isinstance(as_given, np.ndarray) or any(one.is_indicator for one in self.inputs):
            return table.to_numpy()
        return table.set_axis(self.features, axis=1)


def respelt(cells: pd.Series, spellings: Mapping[Any, Any]) -> pd.Series:
    if all(old == new for old, new in spellings.items()):
        return cells
    codes, found = pd.factorize(cells)
    values = pd.Series([spellings.get(as_category(cell), cell) for cell in found])
    return pd.Series(values.array.take(codes, allow_fill=True), index=cells.index, name=cells.name)


def _for_booster(cells: pd.Series, known: Sequence[Category] | None) -> pd.Categorical | np.ndarray:
    if known is None:
        return as_floats(cells)
    return pd.Categorical.from_codes(pd.Index(known).get_indexer(cells), known)


def _numbers(cells: pd.Series, signature: Signature) -> np.ndarray:
    values = as_floats(cells)
    if not signature.takes_missing and np.isnan(values).any():
        raise cannot_take_missing([cells.name])
    return values


def as_texts(cells: pd.Series, known: Sequence[Category] = ()) -> np.ndarray:
    # ONNX has no missing text. skl2onnx lists it as "nan" if the encoder saw it, and its imputer fills in "".
    missing = "nan" if "nan" in known and "" not in known else ""
    codes, found = pd.factorize(cells)
    return np.array([*(as_text(as_category(cell)) for cell in found), missing], dtype=object)[codes]
