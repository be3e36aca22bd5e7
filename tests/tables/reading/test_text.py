"""A delimited file as people save it gives the same table as a clean one, or says what is in doubt."""

import io
import subprocess
import sys
from inspect import signature
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from trepan_core import read_table
from trepan_core.errors import TableError
from trepan_core.tables.notes import table_notes
from trepan_core.tables.reading.options import READING_OPTIONS

PUBLIC_TABLES = sorted((Path(__file__).parents[3] / "benchmarks" / "data").glob("*.csv"))

CLEAN = """\
año,city,price,sold
2001,Köln,1234.5,yes
2002,São Paulo,-0.25,no
2003,Köln,,yes
2004,,7.0,no
"""
HEADER, BODY = CLEAN.split("\n", 1)
TABLE = pd.DataFrame(
    {
        "año": [2001, 2002, 2003, 2004],
        "city": ["Köln", "São Paulo", "Köln", None],
        "price": [1234.5, -0.25, np.nan, 7.0],
        "sold": ["yes", "no", "yes", "no"],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(content, **options):
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def column(*cells, separator=";", **options):
    return read(f"value{separator}other\n" + "".join(f"{cell}{separator}x\n" for cell in cells), **options)[
        "value"
    ]


def each_line(change):
    return "".join(f"{change(line)}\n" for line in CLEAN.splitlines())


@pytest.mark.parametrize("path", PUBLIC_TABLES, ids=lambda path: path.stem)
def test_a_clean_file_reads_as_it_does_in_pandas(path):
    rows = read_table(path)
    assert_frame_equal(rows, pd.read_csv(path))
    assert table_notes(rows) == []


@pytest.mark.parametrize("path", PUBLIC_TABLES, ids=lambda path: path.stem)
def test_a_public_table_without_its_header_loses_no_row(path):
    body = "\n".join(path.read_text().splitlines()[1:120])
    assert_frame_equal(read(body), pd.read_csv(io.StringIO(body), header=None).add_prefix("x"))


HARMLESS_HABITS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "accents stored apart": CLEAN.replace("ö", "o\u0308", 1).replace("ñ", "n\u0303"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r", 2),
    "no last line end": CLEAN.rstrip(),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands apostrophes": CLEAN.replace("1234", "1'234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "minus in brackets": CLEAN.replace("-0.25", "(0.25)"),
    "minus behind": CLEAN.replace("-0.25", "0.25-"),
    "exponent": CLEAN.replace("1234.5", "+1.2345E+03"),
    "full-width digits": CLEAN.replace("7.0", "７．０"),
    "padding": CLEAN.replace(",", " ,\xa0"),
    "all quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "quoted after a space": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "blank rows": "\n" + CLEAN.replace("no\n", "no\n\n,,,\n"),
    "a line of spaces": CLEAN.replace("no\n", "no\n  \n"),
    "empty margins": each_line(lambda line: f",{line},,"),
    "separator after the header only": f"{HEADER},\n{BODY}",
    "separator after the rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "question marks": CLEAN.replace(",,", ",?,"),
    "NA among numbers": CLEAN.replace("Köln,,", "Köln,NA,"),
}


@pytest.mark.parametrize("habit", HARMLESS_HABITS)
def test_a_harmless_habit_changes_nothing(habit):
    rows = read(HARMLESS_HABITS[habit])
    assert_frame_equal(rows, TABLE)
    assert ["cp1252" in note for note in table_notes(rows)] == [True] * (habit == "cp1252")


EXTRAS = {
    "title": (f"Sales, by year\n\n{CLEAN}", "starts in row 3"),
    "padded title": (f"Sales,,,\n{CLEAN}", "starts in row 2"),
    "export details": (f"Exported,2024-01-31,by Ann\nRows,4\n{CLEAN}", "starts in row 3"),
    "group names": (f"When,Where,What,What\n{CLEAN}", "starts in row 2"),
    "excel's hint": (f"sep=;\n{GERMAN}", "starts in row 2"),
    "code fence": (f"```csv\n{CLEAN}```\n", "Row 7 was left out"),
    "units": (f"{HEADER}\n,,EUR,\n{BODY}", "Row 2, which seems to hold units"),
    "totals": (f"{CLEAN}Total,,1241.25,\n", 'Row 6 was left out: "Total 1241.25"'),
    "source": (f"{CLEAN}\nSource: our shop,,,\n", "Row 7 was left out"),
    "repeated header": (CLEAN.replace("2003", f"{HEADER}\n2003"), "from row 4"),
    "pandas index": (TABLE.to_csv(), "numbers the rows"),
    "R row names": (TABLE.to_csv(sep=" ", index_label=False, na_rep="?"), "numbers the rows"),
    "currency": (
        CLEAN.replace("1234", "$1234").replace("-0", "-$0").replace("7.", "$7."),
        'without their "$"',
    ),
    "unit": (CLEAN.replace("5,", "5 kg,").replace("7.0", "7 kg"), 'without their "kg"'),
}


@pytest.mark.parametrize("extra", EXTRAS)
def test_what_is_not_data_is_left_out_with_a_note(extra):
    content, note = EXTRAS[extra]
    rows = read(content)
    assert_frame_equal(rows, TABLE)
    assert note in " ".join(table_notes(rows))


@pytest.mark.parametrize("word", ["≥5", "€", "Ж", "Œuvre", "年齢"])
def test_utf8_is_never_taken_for_a_windows_code_page(word):
    text = (PUBLIC_TABLES[0].parent / "heart.csv").read_text()[:582].rpartition("\n")[0].replace("male", word)
    assert read(text)["sex"][0] == word


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-16-le"])
def test_other_encodings_are_asked_for(encoding):
    content = "id,город\n1,Москва\n2,Казань\n".encode(encoding)
    try:
        said = table_notes(read(content))[0]
    except TableError as error:
        said = str(error)
    assert "`encoding`" in said
    assert read(content, encoding=encoding)["город"].tolist() == ["Москва", "Казань"]


def test_columns_lined_up_with_spaces():
    assert read("a   b\n 1   2.5 \n10\t3\n").to_dict("list") == {"a": [1, 10], "b": [2.5, 3]}


def test_one_column_of_words_is_not_split_at_spaces():
    assert read("city\nNew York\nSão Paulo\nOslo\n")["city"].tolist() == ["New York", "São Paulo", "Oslo"]


@pytest.mark.parametrize(
    ("content", "names", "n_rows"),
    [
        ("0,1,2\n5,3,4\n", ["0", "1", "2"], 1),
        ("400,402,kind\n0.5,0.7,a\n0.1,0.2,a\n0.3,0.3,b\n0.4,0.3,b\n", ["400", "402", "kind"], 4),
        ("Exported,today\n\nage,sex\n1,m\n2,f\n3,m\n", ["age", "sex"], 3),
        ("# a,b\n1,2\n3,4\n", ["a", "b"], 2),
        ("a,,a,年齢\n1,2,3,4\n", ["a", "x1", "a (2)", "年齢"], 1),
        ("smoker,age\nsmoker,30\nnever,40\nsmoker,41\nnever,4\n", ["smoker", "age"], 4),
        ("1,5;2,5\n3,5;4,5\n", ["x0", "x1"], 2),
        (",size\nAnn,1\nBob,2\n", ["x0", "size"], 2),
    ],
)
def test_the_first_row_is_told_from_data(content, names, n_rows):
    rows = read(content)
    assert (list(rows), len(rows)) == (names, n_rows)


def test_a_first_row_that_could_be_either_is_asked_about():
    content = "2020,size\n1,2\n3,4\n5,6\n"
    with pytest.raises(TableError, match=r"Row 1 .* could be column names or data.*`header`"):
        read(content)
    assert read(content, header="1").to_dict("list") == {"2020": [1, 3, 5], "size": [2, 4, 6]}
    assert read(content, header="none")["x0"].tolist() == [2020, 1, 3, 5]


def test_numbers_taken_for_names_get_a_note():
    assert "Row 1 was read as column names" in table_notes(read("0,1,2\n5,3,4\n"))[0]


def test_decimal_commas_between_commas_get_a_note_as_they_could_be_lists():
    content = 'a,b\n"1,2",x\n"2,3",y\n'
    assert read(content)["a"].tolist() == [1.2, 2.3]
    assert "If they are lists" in table_notes(read(content))[0]
    assert read(content, decimal="point")["a"].tolist() == ["1,2", "2,3"]


def test_a_last_row_that_only_resembles_totals_is_kept():
    assert len(read("firm,country,staff\nShell,UK,9\nEni,Italy,3\nTotal,France,8\n")) == 3


@pytest.mark.parametrize(("separator", "cell"), [(";", "1.234"), (";", "1,234"), ("\t", "1.234")])
def test_decimals_or_thousands_is_asked(separator, cell):
    with pytest.raises(TableError, match=f'"{cell}" in row 3 of the column "value".*`decimal`'):
        column("5", cell, separator=separator)
    readings = [column("5", cell, separator=separator, decimal=mark)[1] for mark in ("point", "comma")]
    assert readings == ([1.234, 1234] if "." in cell else [1234, 1.234])


def test_one_cell_settles_the_decimal_mark_for_the_file_however_far_down():
    rows = read("a;b\n" + "1.234;2\n" * 300 + "5;2,5\n")
    assert (rows["a"][0], rows["b"][300]) == (1234, 2.5)


def test_a_fraction_far_below_whole_numbers_obeys_the_same_rules():
    with pytest.raises(TableError, match=r'"1\.234" in row 302'):
        column(*range(300), "1.234")
    assert column(*range(300), "1.234", separator=",")[300] == 1.234


def test_two_decimal_marks_in_one_file_are_both_shown():
    with pytest.raises(TableError, match=r'"1.5" in row 2 of the column "a", and "2,5" in row 302'):
        read("a;b\n" + "1.5;2\n" * 300 + "1.5;2,5\n")


def test_a_stray_word_is_named_with_its_row_and_both_ways_out_work():
    cells = [*range(500), "unknown", 7]
    with pytest.raises(TableError, match=r'"unknown" in row 502 of the column "value".*`missing`.*`text`'):
        column(*cells)
    np.testing.assert_array_equal(column(*cells, missing="unknown"), [*range(500), np.nan, 7])
    assert column(*cells, text="value").tolist() == list(map(str, cells))


def test_numbers_among_many_different_words_stay_text_with_a_note():
    tickets = [*map(str, range(30)), *(f"PC {number}" for number in range(10))]
    rows = read("ticket,deck\n" + "".join(f"{ticket},A\n" for ticket in tickets))
    assert rows["ticket"].tolist() == tickets
    assert '"PC 0" in row 32' in table_notes(rows)[0]


def test_rows_are_counted_as_a_spreadsheet_shows_them():
    with pytest.raises(TableError, match='"x" in row 6'):
        read('Title\n\na,b\n1.5,"two\nlines"\n\nx,c\n2.5,c\n3.5,d\n4.5,d\n')


def test_a_number_on_another_scale_is_not_stripped_of_its_unit():
    with pytest.raises(TableError, match='"500" in row 5'):
        column("1.5 M", "2.5 M", "3 M", "500")


@pytest.mark.parametrize(
    "cells",
    [
        ["2", "3", "4", "5more"] * 5,
        ["36 months", "60 months"],
        ["1st", "2nd"],
        ["NA", "None", "EU"],
        ["1-2", "3-4"],
    ],
)
def test_categories_stay_text(cells):
    assert column(*cells).tolist() == cells


def test_infinity_is_named_and_can_be_called_missing():
    with pytest.raises(TableError, match='Row 3 of the column "value" is infinite'):
        column("1.5", "-Infinity")
    np.testing.assert_array_equal(column("1.5", "-Infinity", missing="inf,-inf"), [1.5, np.nan])


def test_missing_codes_match_as_numbers_and_as_words():
    rows = read("a,b\n-999.0,NA\n2.5,x\n", missing=[-999, "NA"])
    assert rows.isna().to_dict("list") == {"a": [True, False], "b": [True, False]}


def test_truth_values_and_leading_zeros_read_as_in_pandas():
    content = "flag,patchy,zip,empty\nTrue,TRUE,01234,\nfalse,,00042,\nTrue,FALSE,99999,\n"
    assert_frame_equal(read(content), pd.read_csv(io.StringIO(content)))
    assert read(content, text=["zip"])["zip"].tolist() == ["01234", "00042", "99999"]


def test_long_whole_numbers_keep_every_digit():
    assert column("9007199254740993", "1 000").tolist() == [9007199254740993, 1000]


def test_text_stays_text():
    names = ["R&D <b>", 'a"b\\', "it's", "$x$ *y*", "=1+1", "年齢", "two\nlines", "a,b;c"]
    table = pd.DataFrame([names[1:] + names[:1], names[2:] + names[:2]], columns=names)
    assert_frame_equal(read(table.to_csv(index=False)), table)


def test_the_table_can_be_edited():
    rows = read(CLEAN)
    rows.loc[0, ["año", "price"]] = [1, 2]
    assert rows.loc[0].tolist() == [1, "Köln", 2, "yes"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "It is empty"),
        ("a,b\n", {}, "no rows of data"),
        (CLEAN.replace("São Paulo", "São, Paulo"), {}, "Row 3 has 5 cells, but the table has 4"),
        (CLEAN + "2005,Os", {}, "Row 6 has 2 cells, but the table has 4"),
        (CLEAN.replace("2003", "Later years\n2003"), {}, "Row 4 has 1 cell,"),
        ("id,price\n1,2,5\n2,3,5\n", {}, "Row 2 has 3 cells"),
        (CLEAN.replace("no", '"no', 1), {}, "Row 3 has a quote that is never closed"),
        ("a,b\n" + "1,x\n" * 200 + '2,"x\n3,x\n4,"y\n', {}, "Row 202 has a quote"),
        ('[{"a": 1}]', {}, "It is JSON"),
        ('"a,b,c"\n"1,2,3"\n', {}, "Each row is one cell"),
        ("<html><table>", {}, "It is HTML"),
        (b"\x08\x07\x12\x07pytorch", {}, "not plain text"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding"),
        (CLEAN, {"encoding": "ascii"}, 'cannot be read as "ascii"'),
        (CLEAN, {"decimal": "dot"}, "Choose from point, comma"),
        (CLEAN, {"header": 0}, "counting from 1"),
        (CLEAN, {"header": 99}, "Row 99 is empty"),
        (CLEAN, {"text": "town"}, 'no column "town"'),
    ],
)
def test_a_refusal_names_its_cause(content, options, message):
    with pytest.raises(TableError, match=message):
        read(content, **options)


def test_a_path_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(TableError, match=r"Cannot read .*absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(TableError, match="binary mode"):
        read_table(io.StringIO(CLEAN))


def test_an_upload_can_be_read_again_and_is_named_in_messages():
    upload = io.BytesIO(CLEAN.encode())
    upload.name = "sales.xlsx"
    read_table(upload)
    assert_frame_equal(read_table(upload), TABLE)
    with pytest.raises(TableError, match=r"Cannot read sales\.xlsx\."):
        read_table(upload, text="town")


def test_every_option_has_a_control_and_takes_an_empty_field():
    names = list(READING_OPTIONS)
    assert names == list(signature(read_table).parameters)[1:]
    assert_frame_equal(read(CLEAN, **dict.fromkeys(names, "")), TABLE)


def test_the_options_are_known_without_pandas():
    script = "import sys, trepan_core.tables.reading.options; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "城市,年龄\n北京,31\n上海,45\n广州,27\n深圳,52\n"),
        ("cp949", "도시,나이\n서울,31\n부산,45\n대구,27\n인천,52\n"),
        ("cp1252", "cidade,idade\nSão Paulo,31\ninformações,45\nBelém,27\nação,52\n"),
    ],
)
def test_chinese_korean_and_western_text_need_no_option(encoding, text):
    rows = read(text.encode(encoding))
    assert rows.to_csv(index=False, lineterminator="\n") == text
    assert "`encoding`" in table_notes(rows)[0]
