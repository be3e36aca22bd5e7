"""Any table survives any way of saving it, and a damaged file raises nothing but TableError."""

import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from trepan_core import read_table
from trepan_core.errors import TableError
from trepan_core.tables.notes import table_notes
from trepan_core.tables.roles import apply_roles, guess_roles

WORDS = st.text("abÄ年 ,;|\t\"'\n", max_size=5).map(lambda middle: f"w{middle}z")
ROWS = st.tuples(st.integers(-(2**63), 2**63 - 1), st.floats(allow_infinity=False), WORDS)


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(
    rows=st.lists(ROWS, max_size=6),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    footer=st.sampled_from(["", "The end"]),
)
def test_what_pandas_writes_is_read_back(rows, marks, line_end, encoding, footer):
    table = pd.DataFrame([*rows, (1, 0.5, "w")], columns=["count", "share", "word"])
    text = table.to_csv(index=False, sep=marks[0], decimal=marks[1], lineterminator=line_end) + footer
    assert_frame_equal(read_table(io.BytesIO(text.encode(encoding))), table, check_exact=True)


def sound_files():
    table = pd.DataFrame({"n": [1, 20, 300], "x": [1.5, None, 1234.125], "w": ["a", "b, c", "é"]})
    text = table.to_csv(index=False).encode()
    files = {
        "csv": text,
        "german": b"Titel\n\n" + table.to_csv(sep=";", decimal=",").encode("cp1252") + b"Summe;3;;\n",
        "gzip": gzip.compress(text, mtime=0),
        "arff": b"@relation r\n@attribute n real\n@attribute w {a,'b c'}\n@data\n1.5,a\n?,'b c'\n{0 2}\n",
    }
    writers = {
        "xlsx": table.to_excel,
        "parquet": table.to_parquet,
        "npy": lambda file: np.save(file, np.eye(3)),
    }
    for kind, write in writers.items():
        write(file := io.BytesIO())
        files[kind] = file.getvalue()
    return files


SPLINTERS = [
    b"",
    b"\0",
    b"\xff",
    b"\r\n",
    b"inf",
    b"1e999",
    b"9" * 25,
    b"NA",
    *(bytes([c]) for c in b"\n\r\t\"',;.-( {}%$0"),
]


def damage(content, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(content) + 1)
        splinter = chance.choice([*SPLINTERS, chance.randbytes(1)])
        content = (
            content[:at] + splinter + content[at + chance.choice([0, len(splinter), len(splinter), 9]) :]
        )
    return content


def use(content, **options):
    """The number of rows, after everything that the pipeline does with a table."""
    rows = read_table(io.BytesIO(content), **options)
    table_notes(rows)
    return len(apply_roles(rows, guess_roles(rows)))


@pytest.mark.parametrize("kind", ["csv", "german", "gzip", "arff", "xlsx", "parquet", "npy"])
def test_a_damaged_file_gives_rows_or_a_message(kind):
    chance, content = random.Random(0), sound_files()[kind]
    for _ in range(60):
        try:
            assert use(damage(content, chance)) > 0
        except TableError as error:
            assert str(error).endswith((".", "?"))
