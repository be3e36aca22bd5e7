"""Where pandas would see a column otherwise, the table says how."""

import io
import json

import pandas as pd
import pytest

from trepan_core import read_table
from trepan_core.tables.notes import table_notes
from trepan_core.tables.reading.frames import AS_WRITTEN


def csv(cells, foot=""):
    return io.BytesIO(("n,x\n" + "".join(f"1.5,{cell}\n" for cell in cells) + foot).encode())


@pytest.mark.parametrize("foot", ["", "\n1.5,{}\n"], ids=["at once", "row by row"])
@pytest.mark.parametrize(
    ("cells", "pairs"),
    [
        (["a", "?", "b"], [[None, "?"]]),
        (["a", "\\N"], [[None, "\\N"]]),
        ([" Private", " ?", "State"], [[None, " ?"], ["Private", " Private"]]),
        (["e\u0301", "b"], [["é", "e\u0301"]]),
        (["04124", "80331"], [[4124, "04124"], [80331, "80331"]]),
        (["007", ""], [[7, "007"]]),
        (["80331"] * 500 + ["04124"], [[80331, "80331"], [4124, "04124"]]),
    ],
)
def test_the_record_leads_back_to_what_pandas_reads(cells, pairs, foot):
    foot = foot.format(cells[0])
    rows = read_table(csv(cells, foot))
    assert json.loads(json.dumps(rows.attrs[AS_WRITTEN])) == [["x", pairs]]
    forms = dict(pairs)
    again = [forms.get(None, "") if pd.isna(cell) else forms.get(cell, cell) for cell in rows.x]
    assert again == pd.read_csv(csv(cells, foot), dtype=str).x.fillna("").tolist()


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        (["a", "", "b"], None),
        (["1", "?", "0"], None),
        (["0.5", "01.5"], None),
        (["a", " a"], None),
        (["7", "007"], None),
        ([f"{number:05}" for number in range(2_001)], None),
        (["a", "?"], "?"),
        (["a", "?", "unknown"], "unknown"),
    ],
)
def test_nothing_is_recorded_without_one_other_reading(cells, missing):
    assert AS_WRITTEN not in read_table(csv(cells), missing=missing).attrs


def test_a_question_mark_beside_an_empty_cell_is_a_category():
    rows = read_table(csv(["a", "?", ""]))
    pd.testing.assert_frame_equal(rows, pd.read_csv(csv(["a", "?", ""])))
    assert '"?" counts as a category' in table_notes(rows)[0]
    assert read_table(csv(["a", "?", ""]), missing="?").x.isna().sum() == 2
    assert read_table(csv(["1", "?", ""])).x.isna().sum() == 2


@pytest.mark.parametrize("other", ["b", "''"])
def test_in_arff_a_question_mark_is_always_missing(other):
    rows = read_table(io.BytesIO(f"@relation r\n@attribute x string\n@data\na\n?\n{other}\n".encode()))
    assert pd.isna(rows.x[1])
    assert AS_WRITTEN not in rows.attrs
