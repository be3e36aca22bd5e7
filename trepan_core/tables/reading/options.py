"""What the user can say about a table file where the file itself leaves a doubt.

The command line and the dashboard build their controls from `READING_OPTIONS`, so this imports nothing heavy.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadingOption:
    """A keyword of `read_table`. Each takes text as the user types it; None or "" leaves it to the file."""

    name: str
    label: str
    help: str
    choices: tuple[str, ...] = ()

    @property
    def flag(self) -> str:
        return f"--{self.name}"

    def __str__(self) -> str:
        return f'the reading option "{self.name}" ({self.flag})'


ENCODING = ReadingOption(
    "encoding",
    "Encoding",
    "How a text file is encoded, such as cp1250 or shift_jis. UTF-8, UTF-16 and cp1252 are recognised.",
)
SEPARATOR = ReadingOption(
    "separator", "Separator", "What stands between cells.", ("comma", "semicolon", "tab", "pipe", "space")
)
DECIMAL = ReadingOption(
    "decimal", "Decimal mark", "A point as in 1,234.5 or a comma as in 1.234,5.", ("point", "comma")
)
HEADER = ReadingOption("header", "Header row", "The row with the column names, counting from 1, or none.")
SHEET = ReadingOption("sheet", "Sheet", "The name of the sheet to read from a workbook.")
MISSING = ReadingOption(
    "missing", "Missing values", "More cells that mean missing, with commas between, such as unknown,-999."
)
TEXT = ReadingOption(
    "text", "Text columns", "Columns to keep as text though they look like numbers, with commas between."
)

READING_OPTIONS = (ENCODING, SEPARATOR, DECIMAL, HEADER, SHEET, MISSING, TEXT)
