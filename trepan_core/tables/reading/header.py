"""Where a table starts among the first rows of a file, and whether its first row names the columns."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest
from statistics import median_low

from trepan_core.errors import TableError
from trepan_core.phrases import listed, quoted
from trepan_core.tables.reading.hints import NO_HEADER
from trepan_core.tables.reading.numerals import WITH_UNIT
from trepan_core.tables.reading.options import HEADER
from trepan_core.tables.reading.text_column import NUMBER_GAPS, PADDING

Row = list[str]

HEAD_ROWS = 100


@dataclass(frozen=True)
class Layout:
    names: Row | None
    n_above: int
    """How many rows come before the data."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Likeness:
    """How the cells of one row compare with the columns that they stand in."""

    numbers: list[str]
    """Numbers in a column of numbers."""
    repeated: int
    """Words that occur again in their column."""
    misfits: int
    """Words in a column of numbers."""
    novel: int
    """Words that occur only here, in a column whose other words recur."""

    @property
    def as_data(self) -> int:
        return len(self.numbers) + self.repeated

    @property
    def as_names(self) -> int:
        return self.misfits + self.novel


class Head:
    """The rows at the top of a file that are not blank, by position."""

    def __init__(self, rows: list[Row]) -> None:
        tidied = ([cell.strip().strip(PADDING) for cell in row] for row in rows)
        self.rows = {position: row for position, row in enumerate(tidied) if any(row)}
        if not self.rows:
            raise TableError("It is empty. Check that it was saved or exported in full.")
        lower_half = list(self.rows.values())[len(self.rows) // 2 :]
        self.usual_fill = median_low(map(_fill, lower_half))
        self.holds_numbers = [_mostly_numbers(cells) for cells in zip_longest(*lower_half, fillvalue="")]
        # Files that were joined end to end repeat their header, which must not make it look like data.
        self.copies = Counter(map(tuple, self.rows.values()))
        self.counts = [Counter(cells) for cells in zip_longest(*self.rows.values(), fillvalue="")]

    def likeness(self, position: int) -> Likeness:
        row = self.rows[position]
        numbers, repeated, misfits, novel = [], 0, 0, 0
        for cell, numeric, counts in zip(row, self.holds_numbers, self.counts, strict=False):
            if cell in NUMBER_GAPS:
                continue
            if numeric and is_number(cell):
                numbers.append(cell)
            elif numeric:
                misfits += 1
            elif counts[cell] > self.copies[tuple(row)]:
                repeated += 1
            else:
                novel += 2 * (len(counts) - 1) <= len(self.rows)
        return Likeness(numbers, repeated, misfits, novel)

    def first_row(self) -> int:
        """The table's first row, below any title, export details or names for groups of columns."""
        full = [position for position, row in self.rows.items() if self._spans_table(row)]
        above_data = takewhile(lambda position: not self._is_data(position), full)
        rivals = [full[0], *filter(self._could_name, above_data)]
        return max(
            rivals, key=lambda at: (len(set(self.rows[at]) - {""}), at > 0 and at - 1 not in self.rows)
        )

    def _spans_table(self, row: Row) -> bool:
        lacks_only_corner = not row[0] and _fill(row) == self.usual_fill - 1
        return 2 * _fill(row) > self.usual_fill or lacks_only_corner

    def _is_data(self, position: int) -> bool:
        like = self.likeness(position)
        return _fill(self.rows[position]) >= self.usual_fill and like.as_data > like.as_names

    def _could_name(self, position: int) -> bool:
        like = self.likeness(position)
        return not like.as_data and 2 * like.as_names >= self.usual_fill

    def is_header(self, position: int) -> bool:
        like = self.likeness(position)
        if like.as_names > like.as_data or (not like.numbers and like.misfits >= like.repeated):
            return True
        if not like.repeated and _are_headings(like.numbers, like.as_names):
            return True
        if not like.as_names or like.repeated > like.as_names:
            return False
        raise TableError(
            f"Row {position + 1} ({listed(self.rows[position], 4)}) could be column names or data. "
            f"Set {HEADER} to {position + 1} or to none."
        )

    def is_units(self, position: int) -> bool:
        if position not in self.rows or position == max(self.rows):
            return False
        like = self.likeness(position)
        return not like.as_data and (like.misfits > 1 or like.misfits == _fill(self.rows[position]))


def find_layout(rows: list[Row], header: int | None) -> Layout:
    head = Head(rows)
    if header and header - 1 not in head.rows:
        raise TableError(f"Row {header:,} is empty, so it cannot name the columns. Correct {HEADER}.")
    first = header - 1 if header else head.first_row()
    notes = []
    if above := [row for position, row in head.rows.items() if position < first]:
        notes.append(f"The table starts in row {first + 1}. {left_out(above[0], 'What stands above it')}")
    if header == NO_HEADER or not (header or head.is_header(first)):
        notes.append(f"Row {first + 1} was read as data, so the columns are called x0, x1 and so on.")
        return Layout(None, first, tuple(notes))
    if not header and head.likeness(first).numbers:
        notes.append(f"Row {first + 1} was read as column names. If it is data, set {HEADER} to none.")
    names = list(rows[first])
    # numpy.savetxt writes the header as a comment.
    if names[0].startswith("# ") and all(head.holds_numbers) and " " not in names[0][2:]:
        names[0] = names[0][2:]
    if head.is_units(first + 1):
        notes.append(left_out(head.rows[first + 1], f"Row {first + 2}, which seems to hold units,"))
        return Layout(names, first + 2, tuple(notes))
    return Layout(names, first + 1, tuple(notes))


def left_out(row: Row, subject: str) -> str:
    return f"{subject} was left out: {quoted(' '.join(filter(None, row)))}."


def is_number(cell: str) -> bool:
    return WITH_UNIT.fullmatch(" ".join(cell.split())) is not None


def _fill(row: Row) -> int:
    return len(row) - row.count("")


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    given = [cell for cell in cells if cell not in NUMBER_GAPS]
    return 2 * sum(map(is_number, given)) > len(given)


def _are_headings(numbers: list[str], n_names: int) -> bool:
    """Whether numbers name columns: pandas' 0, 1, 2, or rising years or wavelengths beside real names."""
    if len(numbers) > 2 and numbers == [str(count) for count in range(len(numbers))]:
        return True
    try:
        rising = all(float(left) < float(right) for left, right in pairwise(numbers))
    except ValueError:
        return False
    return rising and len(numbers) > 1 and n_names > 0
