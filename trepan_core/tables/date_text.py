"""Dates that are text: which format a column is written in, if its cells leave no doubt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/](?:\d\d){1,2}|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?\.?[- ]{_MONTH}[- ](?:\d\d){{1,2}}|{_MONTH} \d\d?,? \d{{4}}|\d{{4}}年\d\d?月\d\d?日"
)
_PARTS = re.compile(rf"({DAY})(?:(,?[T ])(\d\d?:\d\d.*))?", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(?::\d\d(?:\.\d+)?(Z|[+-]\d\d:\d\d)?)?)?")

_IN_DIGITS = [
    mark.join(order)
    for mark in "-/."
    for year in ("%Y", "%y")
    for order in ((year, "%m", "%d"), ("%d", "%m", year), ("%m", "%d", year))
]
_IN_WORDS = [
    form.format(month)
    for month in ("%b", "%B", "%b.")
    for form in ("%d {} %Y", "%d. {} %Y", "%d-{}-%Y", "%d {} %y", "%d-{}-%y", "{} %d, %Y", "{} %d %Y")
]
_DAY_FORMATS = [*_IN_DIGITS, *_IN_WORDS, "%Y年%m月%d日"]
_TIME_FORMATS = [
    clock + zone
    for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
    for zone in ("", "%z", " %z")
]


def parse(text: str, text_format: str | None) -> datetime:
    """ISO 8601 is read whatever the format, as it can mean only one thing."""
    text = text.strip()
    if text_format and not _ISO.fullmatch(text):
        with suppress(ValueError):
            return datetime.strptime(text, text_format)
    return datetime.fromisoformat(text)


def format_of(texts: Sequence[str]) -> str | None:
    """The `strptime` format that reads them all, unless it is in doubt which is day, month or year."""
    if not _PARTS.fullmatch(texts[0].strip()):
        return None
    fitting = [one for one in _formats_like(max(texts, key=len).strip()) if _reads_all(one, texts)]
    # Formats that differ only in "%b" and "%B", as for dates in May, are no rivals.
    orders = {tuple(re.findall("%[dmy]", one.lower())) for one in fitting}
    return fitting[0] if len(orders) == 1 else None


def sort_as_text(texts: Iterable[str]) -> bool:
    """Whether they are all ISO 8601, with one mark before the time and one offset from UTC."""
    endings = {match.groups() if (match := _ISO.fullmatch(text)) else None for text in texts}
    return None not in endings and len(endings - {(None, None)}) <= 1


def _formats_like(text: str) -> Iterator[str]:
    if parts := _PARTS.fullmatch(text):
        day, mark, time = parts.groups()
        times = [mark + one for one in _fitting(_TIME_FORMATS, time)][:1] if time else [""]
        yield from (start + end for start in _fitting(_DAY_FORMATS, day) for end in times)
        if time and not times and _ISO.fullmatch(text):  # strptime reads no nanoseconds
            yield f"%Y-%m-%d{mark}%H:%M:%S.%f" + "%z" * bool(parse(text, None).tzinfo)


def _fitting(formats: Iterable[str], text: str) -> Iterator[str]:
    for one in formats:
        with suppress(ValueError):
            datetime.strptime(text, one)
            yield one


def _reads_all(text_format: str, texts: Iterable[str]) -> bool:
    try:
        return all(parse(text, text_format) for text in texts)
    except ValueError:
        return False
