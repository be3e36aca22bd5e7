"""Dates in every form that a table holds them in. A tree counts them in seconds since 1970, by the clock."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from trepan_core.errors import TableError
from trepan_core.phrases import quoted
from trepan_core.tables.date_text import format_of, parse, sort_as_text

MINUTE, HOUR, DAY = 60, 3_600, 86_400
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class DateStyle:
    """How a column holds its dates. A few rows alone may not show it: 03/04/2021, say."""

    has_times: bool = False
    zone: str | None = None
    """The clock that its times are read by, such as "Europe/Oslo" or "+01:00"."""
    text_format: str | None = None
    """For `strptime`, if the dates are text."""
    sorts_as_text: bool = True
    """Whether a database that compares its cells as text finds them in order."""

    @property
    def clock(self) -> tzinfo | None:
        return _clock_named(self.zone) if self.zone else None


def holds_dates(cells: pd.Series) -> bool:
    """Text counts only if one format reads every cell, and leaves no doubt which is day and which month."""
    return date_style(cells) is not None


def date_style(cells: pd.Series) -> DateStyle | None:
    """None unless every cell that is not missing is a date."""
    known = cells.dropna()
    if known.empty or known.dtype.kind in "biufcm":
        return None
    if known.dtype.kind == "M":
        style = DateStyle(zone=_zone_name(_native(known).dt.tz))
        return replace(style, has_times=bool((as_seconds(known, style) % DAY).any()))
    return _style_of_objects(known) if isinstance(known.iloc[0], str | date | np.datetime64) else None


def as_dates(cells: pd.Series, style: DateStyle | None = None) -> pd.Series:
    """As datetime64, in the column's time zone if it has one. For some of its rows, give its style too."""
    style = style or (DateStyle() if cells.isna().all() else date_style(cells))
    if style is None:
        raise TableError(
            f"The column {quoted(cells.name)} does not hold dates in one format, or does not show whether "
            "day or month comes first. Write its dates as 2021-04-03."
        )
    if cells.dtype.kind == "M":
        return _on_clock(_native(cells), style.clock)
    codes, found = pd.factorize(cells)
    clock = style.clock
    moments = [_on_own_clock(_moment(cell, style, cells.name), clock) for cell in found.tolist()]
    dates = pd.to_datetime(moments, utc=clock is not None).as_unit("us").array.take(codes, allow_fill=True)
    return _on_clock(pd.Series(dates, cells.index, name=cells.name), clock)


def as_seconds(cells: pd.Series, style: DateStyle) -> np.ndarray:
    """Whole seconds, and NaN for missing."""
    moments = as_dates(cells, style).dt.tz_localize(None).to_numpy().astype("datetime64[s]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64))


def moment_at(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def seconds_at(moment: datetime) -> float:
    return (moment - _EPOCH).total_seconds()


def as_cell(moment: datetime, like: pd.Series) -> Any:
    """In the form that the cells of a column of dates have."""
    style = date_style(like) or DateStyle()
    moment, example = _on_own_clock(moment, style.clock), like.dropna().iloc[0]
    if style.text_format:
        return moment.strftime(style.text_format)
    return moment.date() if type(example) is date else moment


def _style_of_objects(known: pd.Series) -> DateStyle | None:
    try:
        found = known.unique().tolist()
    except TypeError:  # lists, say
        return None
    if all(isinstance(cell, date | np.datetime64) for cell in found):
        style = DateStyle()
    elif all(isinstance(cell, str) for cell in found) and (text_format := format_of(found)):
        style = DateStyle(text_format=text_format, sorts_as_text=sort_as_text(found))
    else:
        return None
    may_have_zones = style.text_format is None or "%z" in style.text_format
    zones = {_moment(cell, style, known.name).tzinfo for cell in (found if may_have_zones else found[:1])}
    zone = _zone_name(zones.pop()) if len(zones) == 1 else "UTC"
    has_times = any(_moment(cell, style, known.name).time() != time() for cell in found)
    return replace(style, has_times=has_times, zone=zone)


def _zone_name(clock: tzinfo | None) -> str | None:
    """UTC stands in for a zone that has no name by which another machine would find it."""
    if clock is None:
        return None
    # Arrow names the zones of zoneinfo, pytz and dateutil alike.
    try:
        name = pa.scalar(_EPOCH.replace(tzinfo=clock)).type.tz
        _clock_named(name)
    except (ValueError, KeyError):
        return "UTC"
    return name


def _clock_named(zone: str) -> tzinfo | None:
    return datetime.strptime(zone, "%z").tzinfo if re.fullmatch(r"[+-]\d\d:\d\d", zone) else ZoneInfo(zone)


def _native(cells: pd.Series) -> pd.Series:
    if not isinstance(cells.dtype, pd.ArrowDtype):
        return cells
    return pa.array(cells).to_pandas(date_as_object=False).set_axis(cells.index).rename(cells.name)


def _moment(cell: Any, style: DateStyle, name: Any) -> datetime:
    if isinstance(cell, date | np.datetime64):
        return cell if isinstance(cell, datetime) else pd.Timestamp(cell)
    try:
        if isinstance(cell, str):
            return parse(cell, style.text_format)
    except ValueError:
        pass
    raise TableError(
        f"The column {quoted(name)} must hold dates, but has {quoted(cell)}. "
        "Write that cell as 2021-04-03, or leave it empty."
    )


def _on_own_clock(moment: datetime, clock: tzinfo | None) -> datetime:
    """A time without a zone is taken to be in the column's."""
    return moment if clock and moment.tzinfo else moment.replace(tzinfo=clock)


def _on_clock(dates: pd.Series, clock: tzinfo | None) -> pd.Series:
    """The same for a column."""
    if clock and dates.dt.tz:
        return dates.dt.tz_convert(clock)
    return dates.dt.tz_localize(clock, ambiguous=np.ones(len(dates), bool), nonexistent="shift_forward")
