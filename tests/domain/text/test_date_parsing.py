from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.text.date_parsing import parse_date


@pytest.mark.parametrize(
    ("date_text", "expected"),
    [
        ("2024-03-04", "2024-03-04"),
        ("20240304", "2024-03-04"),
        ("2024/3/4", "2024-03-04"),
        ("4.3.2024", "2024-03-04"),
        ("4-Mar-24", "2024-03-04"),
        ("March 4th, 2024", "2024-03-04"),
        ("4 de marzo de 2024", "2024-03-04"),
        ("2024年3月4日", "2024-03-04"),
        ("45355", "2024-03-04"),
        ("3/25/24 6:30 PM", "2024-03-25T18:30:00"),
        ("4. März 2024 um 18:30 Uhr", "2024-03-04T18:30:00"),
        ("2024-03-04 18:30:00 UTC", "2024-03-04T18:30:00+00:00"),
        ("2024-03-04 18:30 GMT+2", "2024-03-04T18:30:00+02:00"),
        ("Mon, 04 Mar 2024 18:30:00 -0500", "2024-03-04T18:30:00-05:00"),
        ("Mon, 04 Mar 2024 18:30:00 CET", "2024-03-04T18:30:00+01:00"),
        ("Mon Mar 04 18:30:00 +0000 2024", "2024-03-04T18:30:00+00:00"),
        ("1709577000", "2024-03-04T18:30:00+00:00"),
        ("1709577000000", "2024-03-04T18:30:00+00:00"),
    ],
)
def test_date_is_parsed_in_any_format_with_utc_offset(date_text, expected):
    assert parse_date(date_text) == expected


@pytest.mark.parametrize(
    ("date_text", "expected_message"),
    [
        ("03/04/2024", "day/month or month/day"),
        ("03-04-24", "day/month or month/day"),
        ("03 04 2024", "day/month or month/day"),
        ("March 2024", "not a whole date"),
        ("4 March", "not a whole date"),
        ("2024-02-30", "not a whole date"),
        ("2024-13-01", "not a whole date"),
        ("4 March 2024 18:30 IST", "time zone"),
    ],
)
def test_ambiguous_or_invalid_date_is_rejected_with_cause(date_text, expected_message):
    with pytest.raises(ValueError, match=f"{date_text}.*{expected_message}"):
        parse_date(date_text)


@given(st.dates(date(1970, 1, 1), date(2060, 1, 1)))
def test_date_round_trips_in_dmy_and_mdy_order(day):
    assert parse_date(f"{day:%d/%m/%Y}", "dmy") == parse_date(f"{day:%m/%d/%y}", "mdy") == day.isoformat()
