"""What the user can say about a table file where the file itself leaves a doubt.

Each is a keyword of `read_table`, and takes text as the user types it. None or "" leaves it to the file.
"""

from trepan_core.options import Option

ENCODING = Option(
    "encoding",
    "Encoding",
    "How a text file is encoded, such as cp1250 or shift_jis. Unicode, Western, Chinese and Korean text is "
    "recognised.",
)
SEPARATOR = Option(
    "separator",
    "Separator",
    "What stands between cells.",
    "choice",
    choices=("comma", "semicolon", "tab", "pipe", "space"),
)
DECIMAL = Option(
    "decimal",
    "Decimal mark",
    "A point as in 1,234.5 or a comma as in 1.234,5.",
    "choice",
    choices=("point", "comma"),
)
HEADER = Option("header", "Header row", "The row with the column names, counting from 1, or none.")
SHEET = Option("sheet", "Sheet", "The name of the sheet to read from a workbook.")
TEST_SHEET = Option("test_sheet", "Sheet of the test table", "The sheet to read from the test workbook.")
MISSING = Option(
    "missing", "Missing values", "More cells that mean missing, with commas between, such as unknown,-999."
)
TEXT = Option(
    "text", "Text columns", "Columns to keep as text though they look like numbers, with commas between."
)

READING_OPTIONS = {one.name: one for one in (ENCODING, SEPARATOR, DECIMAL, HEADER, SHEET, MISSING, TEXT)}
