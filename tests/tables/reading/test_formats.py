"""Each format is written by a real library, with no file name to go by."""

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from pyarrow import parquet
from scipy.io import arff

from trepan_core import read_table
from trepan_core.errors import TableError
from trepan_core.tables.notes import table_notes
from trepan_core.tables.roles import Role, guess_roles

TABLE = pd.DataFrame(
    {
        "age": [63, 41, 57],
        "dose": [1.234, np.nan, 2.125],
        "city": ["Köln", None, "None"],
        "smokes": [True, False, True],
    }
)
CSV = TABLE.to_csv(index=False).encode()


def saved(write, *args, **options):
    file = io.BytesIO()
    write(file, *args, **options)
    return file.getvalue()


def read(content, **options):
    return read_table(io.BytesIO(content), **options)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    return saved(book.save)


FILES = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zip": zipped({"data/": b"", "data/table.csv": CSV, "__MACOSX/data/._table.csv": b"\0"}),
    "xlsx": saved(TABLE.to_excel, index=False),
    "xlsx with an index, away from the corner": saved(TABLE.to_excel, startrow=120, startcol=2),
    "ods": saved(TABLE.to_excel, index=False, engine="odf"),
    "parquet": saved(TABLE.to_parquet),
    "parquet with an index": saved(TABLE.set_axis([7, 3, 5]).to_parquet),
    "parquet with other types": saved(
        TABLE.astype({"age": "Int8", "dose": "Float64", "city": "category", "smokes": "boolean"}).to_parquet
    ),
    "npy records": saved(np.save, TABLE.fillna({"city": ""}).to_records(False, {"city": "U4", "age": ">i2"})),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_table(kind):
    assert_frame_equal(read(FILES[kind]), TABLE)


@pytest.mark.parametrize("kind", FILES)
def test_a_file_that_was_cut_short_says_so(kind):
    with pytest.raises(TableError, match="damaged or cut short"):
        read(FILES[kind][:-30])


def test_a_zip_of_several_tables_lists_them():
    with pytest.raises(TableError, match=r'"train\.csv" and "test\.csv"'):
        read(zipped({"train.csv": CSV, "test.csv": CSV}))


def test_the_only_visible_table_in_a_workbook_is_found():
    content = workbook(
        cover=[["Read me"]], old=[["a", "b"], [0, 0]], new=[["a", "b"], [1, 2]], hidden=["old"]
    )
    assert read(content).to_dict("list") == {"a": [1], "b": [2]}


def test_a_choice_of_sheets_is_left_to_the_user():
    content = workbook(train=[["a", "b"], [1, 2]], test=[["a", "b"], [3, 4]])
    with pytest.raises(TableError, match=r'"train" and "test".*`sheet`'):
        read(content)
    with pytest.raises(TableError, match='no sheet "exam"'):
        read(content, sheet="exam")
    assert read(content, sheet="test")["a"].tolist() == [3]


def test_an_error_cell_is_named_by_its_row_in_the_sheet():
    with pytest.raises(TableError, match='"#DIV/0!" in row 5 of the column "a"'):
        read(workbook(data=[[], [], ["a", "b"], [1.5, 1], ["#DIV/0!", 2], [2.5, 3], [3.5, 4]]))


def test_decimal_commas_typed_as_text_do_not_turn_real_numbers_into_thousands():
    content = workbook(data=[["real", "typed"], [1.234, "2,5"], [5.678, "3,5"]])
    with pytest.raises(TableError, match="`decimal`"):
        read(content)
    assert read(content, decimal="comma").to_dict("list") == {"real": [1.234, 5.678], "typed": [2.5, 3.5]}


def test_dates_in_a_sheet_are_dates():
    rows = read(workbook(data=[["day", "n"], [date(2024, 1, 31), 1], [date(2024, 2, 1), 2]]))
    assert rows["day"].tolist() == ["2024-01-31", "2024-02-01"]
    assert guess_roles(rows)["day"] == Role.DATE


def test_parquet_keeps_its_declared_types_and_notes_what_it_cannot_use():
    table = pa.table(
        {
            "code": ["007", "1.5"],
            "price": [Decimal("1.25"), None],
            "day": [date(2024, 1, 31), None],
            "tags": [[1], [2, 3]],
            "photo": [b"\xff", b"\xfe"],
        }
    )
    rows = read(saved(lambda file: parquet.write_table(table, file)))
    assert rows.iloc[0].tolist() == ["007", 1.25, pd.Timestamp("2024-01-31")]
    assert guess_roles(rows) == {"code": Role.CATEGORY, "price": Role.NUMBER, "day": Role.DATE}
    assert table_notes(rows) == ['Columns of lists, records or bytes were left out: "tags" and "photo".']


@pytest.mark.parametrize("order", "CF")
def test_an_array_keeps_every_row(order):
    array = np.array([[0, 1, 2], [3.5, np.nan, 5]], np.float32, order=order)
    assert_frame_equal(read(saved(np.save, array)), pd.DataFrame(array, dtype=float).add_prefix("x"))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[{}, 1]]), "can run code"),
        (np.zeros((2, 3, 4)), r"shape \(2, 3, 4\)"),
        (np.zeros((2, 2), complex), "complex128"),
        (np.zeros((0, 2)), "no rows"),
        (np.array([[b"\xff"]]), "damaged"),
        (np.array([[1, 2], [3, np.inf]]), 'Row 2 of the column "x1" is infinite'),
    ],
)
def test_an_array_that_is_no_table_is_refused(array, message):
    with pytest.raises(TableError, match=message):
        read(saved(np.save, array))


ARFF = """\
% A comment
@RELATION weather
@ATTRIBUTE 'wind speed' REAL
@attribute outlook {sunny,'light, rain'}
@attribute play {0,1}

@DATA
1.234,sunny,1
% Another
?,'light, rain',0
"""


def test_arff_agrees_with_scipy():
    content = ARFF.replace("'light, rain'", "rainy")
    records, _ = arff.loadarff(io.StringIO(content))
    expected = pd.DataFrame(records).map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)
    assert_frame_equal(read(content.encode()), expected)


def test_a_sparse_arff_row_means_zero_or_the_first_category():
    rows = read(f"{ARFF}{{}}\n{{0 2.5, 1 'light, rain'}}\n".encode())
    assert rows.iloc[2:].to_numpy().tolist() == [[0, "sunny", "0"], [2.5, "light, rain", "0"]]


def test_arff_strings_may_hold_quotes_and_accents():
    content = (
        "@relation r\n@attribute é string\n@attribute n integer\n@data\n'it\\'s 5%', 1 % so\n\"a,b\",2\n"
    )
    assert read(content.encode()).to_dict("list") == {"é": ["it's 5%", "a,b"], "n": [1, 2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,sunny\n", "Line 11 does not fit the 3 attributes"),
        (ARFF + "{3 1}\n", "Line 11 does not fit"),
        (ARFF.replace("REAL", "relational"), "Line 3 declares no"),
        (ARFF.partition("@DATA")[0], "no @data line"),
    ],
)
def test_a_faulty_arff_line_is_named(content, message):
    with pytest.raises(TableError, match=message):
        read(content.encode())


@pytest.mark.parametrize(
    ("line", "is_weighted"),
    [
        ("2.5\t'light, rain'\t1", False),
        ("2.5 \t\t'light, rain',\t1\t% so", False),
        ("{0 2.5\t1 'light, rain'\t2\t1}", False),
        ("2.5,'light, rain',1, {5}", True),
        ("2.5\t'light, rain'\t1\t{0.5} % so", True),
        ("{0 2.5, 1 'light, rain', 2 1},{5}", True),
    ],
)
def test_arff_rows_may_have_tabs_and_weights(line, is_weighted):
    rows = read(f"{ARFF}{line}\n".encode())
    assert rows.iloc[-1].tolist() == [2.5, "light, rain", "1"]
    assert any("weights" in note for note in table_notes(rows)) == is_weighted


def test_a_stray_cell_stops_only_the_xlsx_sheet_that_holds_it():
    book = openpyxl.Workbook()
    for row in ("a", "b"), (1, 2):
        book.active.append(row)
    book.active["CA1000000"].number_format = "0.0"
    notes = book.create_sheet("notes")
    notes["A1"] = notes["CA1000000"] = "x"
    book.save(file := io.BytesIO())
    assert read(file.getvalue(), sheet="Sheet").to_dict("list") == {"a": [1], "b": [2]}
    with pytest.raises(TableError, match="row 1,000,000 and column 79"):
        read(file.getvalue(), sheet="notes")
