from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from trepan_core.errors import TableError
from trepan_core.tables.dates import as_dates, date_style, holds_dates

MARCH_4, APRIL_13 = pd.Timestamp("2021-03-04"), pd.Timestamp("2021-04-13")


@pytest.mark.parametrize(
    "cells",
    [
        ["2021-03-04", "2021-04-13"],
        ["2021-03-04", "2021-04-13 00:00:00"],
        ["2021-03-04T00:00:00.000000000", "2021-04-13T00:00:00.000000000"],
        ["2021/3/4", "2021/4/13"],
        ["3/4/2021", "4/13/2021"],
        ["3/4/21", "4/13/21"],
        ["3/4/2021 12:00 AM", "4/13/2021 12:00 AM"],
        ["04/03/2021", "13/04/2021"],
        ["04.03.2021 00:00", "13.04.2021 00:00"],
        ["4-Mar-21", "13-Apr-21"],
        ["March 4, 2021", "April 13, 2021"],
        ["2021年3月4日", "2021年4月13日"],
        [date(2021, 3, 4), datetime(2021, 4, 13)],
        [np.datetime64("2021-03-04"), APRIL_13],
    ],
)
def test_every_form_gives_the_same_dates(cells):
    dates = as_dates(pd.Series([*cells, None], index=[7, 7, 3], dtype=object))
    assert (dates.tolist(), list(dates.index)) == ([MARCH_4, APRIL_13, pd.NaT], [7, 7, 3])


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2021", "05/06/2021"],
        ["21/03/15", "21/04/16"],
        ["13/04/2021", "04/13/2021"],
        ["2021-03-04", "soon"],
        ["2021-02-30"],
        ["10:30:00"],
        ["1.2.3"],
        [20210304],
        [[1], [2]],
    ],
)
def test_what_leaves_a_doubt_is_not_a_date(cells):
    assert not holds_dates(pd.Series(cells))
    with pytest.raises(TableError, match='"day" does not hold dates'):
        as_dates(pd.Series(cells, name="day"))


def test_a_few_rows_are_read_in_the_style_of_their_column():
    cells = pd.Series(["04/03/2021", "13/04/2021"])
    assert as_dates(cells[:1], date_style(cells)).item() == MARCH_4


def test_text_with_several_offsets_is_read_in_utc():
    dates = as_dates(pd.Series(["2021-03-04 01:00:00+01:00", "2021-04-13 02:00:00+02:00"]))
    assert [*map(str, dates)] == ["2021-03-04 00:00:00+00:00", "2021-04-13 00:00:00+00:00"]
