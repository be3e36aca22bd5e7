"""Files past the real limits are refused by a process that has too little memory to hold them."""

import gzip
import json
import struct
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from pyarrow import parquet

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The memory cap relies on Linux.")

CAPPED_READER = """
import json, resource, sys
from pathlib import Path
import psutil
from trepan_core import TrepanError, read_table

warm_up, *paths = map(Path, sys.argv[1:])
read_table(warm_up)
cap = psutil.Process().memory_info().data + 300_000_000
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
messages = {}
for path in paths:
    try:
        read_table(path)
    except TrepanError as error:
        messages[path.name] = str(error)
print(json.dumps(messages))
"""


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(500_000_001)


def workbook(path, cell="A1"):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = 1
    book.save(path)


def ods_with_a_far_cell(path):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="data")
    first, gap, last = TableRow(), TableRow(numberrowsrepeated=999_998), TableRow()
    gap.addElement(TableCell())
    last.addElement(TableCell(numbercolumnsrepeated=89))
    for row in first, last:
        row.addElement(TableCell(valuetype="float", value=1))
    for row in first, gap, last:
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(path)


def workbook_that_claims(size):
    def write(path):
        workbook(path)
        with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/sharedStrings2.xml", b" " * 100_000)
        content = bytearray(path.read_bytes())
        struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, size)
        path.write_bytes(content)

    return write


def array_that_claims(shape):
    def write(path):
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f8", "fortran_order": False, "shape": shape}
            )

    return write


def parquet_of(column):
    return lambda path: parquet.write_table(pa.table({"a": column()}), path, store_schema=False)


def holding(content):
    return lambda path: path.write_bytes(content())


CASES = {
    "huge.csv": (huge_file, "limit of 500 MB"),
    "long.csv": (holding(lambda: b"a,b\n" + b"1,2\n" * 5_000_001), "limit of 5,000,000 rows"),
    "wide.csv": (holding(lambda: (b"1," * 5_000 + b"1\n") * 3), "limit of 5,000 columns"),
    "one line.csv": (holding(lambda: b"10," * 10_000_000), "characters long"),
    "blank lines.csv": (holding(lambda: b"a," * 999 + b"a\n" + b"\n" * 1_000_000), "limit of 2 GB"),
    "bomb.gz": (holding(lambda: gzip.compress(b"0" * 10_000_000) * 201), "limit of 2 GB"),
    "long.gz": (holding(lambda: gzip.compress(b"1\n" * 1_000_000) * 900), "limit of 5,000,000 rows"),
    "bomb.xlsx": (workbook_that_claims(2_000_000_001), "limit of 2 GB"),
    "understated.xlsx": (workbook_that_claims(10), "damaged"),
    "far corner.xlsx": (lambda path: workbook(path, "XFD1048576"), "too many cells"),
    "far cell.xlsx": (lambda path: workbook(path, "CL1000000"), "row 1,000,000 and column 90"),
    "far cell.ods": (ods_with_a_far_cell, "row 1,000,000 and column 90"),
    "wide.xlsx": (lambda path: workbook(path, "XFD2"), "limit of 5,000 columns"),
    "long.parquet": (parquet_of(lambda: pa.nulls(5_000_001, pa.int8())), "limit of 5,000,000 rows"),
    "one word.parquet": (
        parquet_of(lambda: pa.DictionaryArray.from_arrays(np.zeros(30_000, np.int32), ["a" * 100_000])),
        "limit of 2 GB",
    ),
    "long.npy": (array_that_claims((10**9, 2)), "limit of 5,000,000 rows"),
    "large.npy": (array_that_claims((1_000_000, 1_000)), "limit of 2 GB"),
    "wide.arff": (
        holding(lambda: b"@relation r\n" + b"@attribute a real\n" * 5_001),
        "limit of 5,000 columns",
    ),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    parquet_of(lambda: [1])(folder / "warm up")
    for name, (write, _) in CASES.items():
        write(folder / name)
    paths = [folder / name for name in ("warm up", *CASES)]
    return json.loads(subprocess.check_output([sys.executable, "-c", CAPPED_READER, *paths]))


@pytest.mark.parametrize("name", CASES)
def test_a_limit_is_named_before_memory_is_spent(messages, name):
    assert CASES[name][1] in messages[name]
