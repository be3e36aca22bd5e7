"""The methods of `Study` that ask about rows. Each also takes settings, and `words` as `with_words` does."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Protocol

import numpy as np
import pandas as pd
from tqdm import tqdm

from trepan_core.errors import SettingsError, TableError
from trepan_core.evaluation.parallel import StudyLike
from trepan_core.models import ModelCheck
from trepan_core.models.answers import Answers
from trepan_core.models.check.speed import share_of
from trepan_core.options import mention
from trepan_core.phrases import listed
from trepan_core.questions.findings import Curve, Reason, Ways
from trepan_core.questions.inquiry import Asked, Columns, Inquiry
from trepan_core.tables.conforming import conformed
from trepan_core.tables.schema import as_frame, has_names, named, one_row

_ROWS_AT_ONCE, _CELLS_AT_ONCE = 100, 4_000

Words = Mapping[str, Any] | None


class Inquirer(StudyLike, Protocol):
    check: ModelCheck

    def inquiry(self, **settings: Any) -> Inquiry: ...


def why(study: Inquirer, row: Any, *, words: Words = None, **settings: Any) -> Reason:
    """The widest rule of up to four conditions that the row meets and that keeps its answer 95 in 100."""
    inquiry = study.inquiry(**settings)
    return inquiry.reasons(_asked(study, inquiry, one_row(row), words))[0]


def what_would_change(
    study: Inquirer,
    row: Any,
    to: Any = None,
    fixed: Columns = (),
    rising: Columns = (),
    falling: Columns = (),
    *,
    most: int = 3,
    words: Words = None,
    **settings: Any,
) -> Ways:
    """Up to `most` sets of edits that change the model's answer, each tried on the model.

    Args:
        to: A class, or for a number a bound. By default any other class, or a move of half a
            standard deviation.
        fixed: Columns that may not change. Those that `exclude` names are fixed too.
        rising: Columns that may only rise, as `falling` ones may only fall.
    """
    if not isinstance(most, Integral) or most < 1:
        raise SettingsError(
            f"{mention('most').capitalize()} is {most!r}. Ask for a whole number of ways, from 1 up."
        )
    inquiry = study.inquiry(**settings)
    limits = inquiry.limits(fixed, rising, falling)
    return inquiry.ways(_asked(study, inquiry, one_row(row), words), to, limits, most)[0]


def curve(study: Inquirer, row: Any, column: str, *, words: Words = None, **settings: Any) -> Curve:
    """The model's answers for the row, as one column runs through its range."""
    inquiry = study.inquiry(**settings)
    return inquiry.curve(_asked(study, inquiry, one_row(row), words), column)


def reasons(
    study: Inquirer,
    rows: Any,
    to: Any = None,
    fixed: Columns = (),
    rising: Columns = (),
    falling: Columns = (),
    *,
    words: Words = None,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """For each row the answer, the reason and the first way, under the rows' own index."""
    inquiry, table, lines = study.inquiry(**settings), as_frame(rows), list[dict[str, Any]]()
    limits = inquiry.limits(fixed, rising, falling)
    size = max(
        1,
        min(
            _ROWS_AT_ONCE,
            _CELLS_AT_ONCE // len(study.check.features),
            share_of(study.oracle.affordable, 1_000),
        ),
    )
    with tqdm(total=len(table), unit="row", disable=not progress, delay=1) as bar:
        for start in range(0, len(table), size):
            asked = _asked(study, inquiry, table.iloc[start : start + size], words)
            ways = (
                inquiry.ways(asked, to, limits, 1, for_a_table=True)
                if study.oracle.can_ask
                else [None] * len(asked.rows)
            )
            lines += map(_line, inquiry.reasons(asked), ways)
            bar.update(len(asked.rows))
    return pd.DataFrame(lines, table.index)


def _line(reason: Reason, ways: Ways | None) -> dict[str, Any]:
    line = {
        "answer": reason.answer,
        "reason": reason.text,
        "holds": reason.holds,
        "agreement": reason.agreement.value,
        "held_out_rows": reason.agreement.count,
    }
    return line if ways is None else line | {"way": ways.text, "new_answer": ways[0].answer if ways else None}


def _asked(study: Inquirer, inquiry: Inquiry, given: pd.DataFrame, words: Words) -> Asked:
    check, own = study.check, as_frame(study.growth.rows)
    if not has_names(given) and given.shape[1] in (own.shape[1], check.rows.shape[1]):
        given = given.set_axis((own if given.shape[1] == own.shape[1] else check.rows).columns, axis=1)
    given = named(given)
    if absent := [name for name in check.features if name not in given]:
        raise TableError(
            f"The row lacks {listed(absent)}, which the model needs. Give a value for each column."
        )
    rows = conformed(given, own)
    if not study.oracle.can_ask:
        return inquiry.ask(rows, words, _recorded(study, given, rows))
    if check.model.options.gaps == "drop" and rows.isna().any(axis=None):
        raise TableError(
            "A row has an empty cell, and such rows were left out for this model. Fill it in, or omit it."
        )
    return inquiry.ask(rows if inquiry.knows(rows) else conformed(check.respelt(rows), own), words)


def _recorded(study: Inquirer, given: pd.DataFrame, rows: pd.DataFrame) -> Answers:
    """From the rows' own cells in the column of predictions, or else from the same rows in the table."""
    name, table = str(study.check.predictions), study.check.rows
    if name not in given:
        known = table[[*rows, name]].drop_duplicates()
        known = known[~known.duplicated([*rows], keep=False)]
        keys, theirs = (pd.util.hash_pandas_object(one[[*rows]], index=False) for one in (rows, known))
        given = pd.DataFrame({name: known[name].set_axis(theirs).reindex(keys)})
    if np.any(given[name].isna()):
        raise TableError(
            f"There is no model to ask, and {listed([name])} does not say what it answers for this row. "
            "Choose a row of the table as it stands, or give its answer in that column."
        )
    return study.oracle.other_rows(given[[name]], rows).answers
