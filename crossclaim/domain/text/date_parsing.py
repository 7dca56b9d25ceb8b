"""Parse a record's date from any common format into ISO 8601, keeping its time zone. Reject ambiguous dates."""

import contextlib
import warnings
from datetime import UTC, date, datetime, timedelta
from typing import Literal

import regex
from dateutil import parser

from crossclaim.domain.languages.word_lists import pool_entries
from crossclaim.domain.languages.word_patterns import join_alternatives
from crossclaim.domain.text.dates import iter_date_mentions

DateOrder = Literal["dmy", "mdy"]

_NUMERIC_DATE = regex.compile(r"(?<![\d:./-])(\d\d?) ?([-./ ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d./:])")
_UTC_OFFSET_HOURS = {
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "MEZ": 1,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "JST": 9,
    "KST": 9,
    "HKT": 8,
    "SGT": 8,
    "AEST": 10,
    "AEDT": 11,
    "BRT": -3,
    "UT": 0,
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
}
"""CST and IST are omitted, because each abbreviates several time zones."""
_FALLBACK_LANGUAGES = ("de", "fr", "es", "pt", "it", "nl", "ru", "zh")
_TIME_PREPOSITION = join_alternatives(sorted(pool_entries("time_prepositions"), key=len, reverse=True))
_TIME_FILLER = regex.compile(rf"^(?:\s*г\.)?[\s,]*{_TIME_PREPOSITION}?|\s*Uhr")
"""The words around a time of day that dateutil cannot parse."""
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_SERIAL_RANGE = (18_000, 73_000)
"""A number in this range is interpreted as days since `_SPREADSHEET_EPOCH`."""


class AmbiguousDateError(ValueError):
    """The date is valid both as day/month and as month/day."""


def parse_date(value: str, order: DateOrder | None = None, language: str | None = None) -> str:
    """Return `value` in ISO 8601, or raise `ValueError`.

    `order` disambiguates a date such as 03/04/2024. `language` is the language of the month name.

    >>> parse_date("4. März 2024 um 18:30 MEZ")
    '2024-03-04T18:30:00+01:00'
    >>> parse_date("03/04/2024", order="dmy")
    '2024-04-03'
    """
    try:
        return _convert_to_iso(value.strip(), order, language)
    except AmbiguousDateError:
        raise
    except (ValueError, OverflowError, OSError, parser.UnknownTimezoneWarning) as error:
        is_unknown_zone = isinstance(error, parser.UnknownTimezoneWarning)
        problem = "names a time zone that is unclear; give its offset" if is_unknown_zone else "is not a whole date"
        raise ValueError(f"{value[:40]!r} {problem}, as in 2024-03-04 or 2024-03-04T18:30+01:00") from None


def infer_date_order(value: str) -> DateOrder | None:
    """Return the day/month order of a numeric date if it is unambiguous, as in 25/03/2024, else None."""
    match = _NUMERIC_DATE.search(value)
    first, second = (int(match[1]), int(match[3])) if match else (0, 0)
    if second <= 12 < first <= 31:
        return "dmy"
    if first <= 12 < second <= 31:
        return "mdy"
    return None


def _convert_to_iso(value: str, order: DateOrder | None, language: str | None) -> str:
    if regex.match(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}(?:T|$)", value):
        with contextlib.suppress(ValueError):
            return (date if len(value) <= 10 else datetime).fromisoformat(value).isoformat()
    elif (
        regex.fullmatch(r"\d{5}(?:\.\d+)?", value)
        and _SPREADSHEET_SERIAL_RANGE[0] < float(value) < _SPREADSHEET_SERIAL_RANGE[1]
    ):
        return format_spreadsheet_date(_SPREADSHEET_EPOCH + timedelta(seconds=round(float(value) * 86_400)))
    elif regex.fullmatch(r"\d{9,10}(?:\.\d+)?|\d{12,13}", value):
        return datetime.fromtimestamp(float(value) / (1000 if float(value) > 1e11 else 1), UTC).isoformat()
    value = _normalize_date_part(value, order, language)
    # dateutil interprets GMT+2 as POSIX does, two hours behind UTC, so remove the zone name before an offset.
    value = regex.sub(r"(?:GMT|UTC) ?(?=[-+]\d)", "", value)
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        zone_offsets = {name: 3600 * hours for name, hours in _UTC_OFFSET_HOURS.items()}
        # dateutil fills missing fields from `default`, so parse with two different defaults to detect them.
        first_result, second_result = (
            parser.parse(value, default=datetime(n, n - 3, n, n), tzinfos=zone_offsets) for n in (4, 8)
        )
    if first_result.date() != second_result.date():
        raise ValueError(value)
    return first_result.isoformat() if first_result == second_result else first_result.date().isoformat()


def format_spreadsheet_date(cell_value: date) -> str:
    """Return `cell_value` in ISO 8601, omitting midnight, which is how a spreadsheet stores a date with no time."""
    return cell_value.isoformat().removesuffix("T00:00:00")


def _normalize_date_part(value: str, order: DateOrder | None, language: str | None) -> str:
    """Rewrite the date part of `value` as YYYY-MM-DD. Return `value` unchanged if no date is recognized."""
    if match := _NUMERIC_DATE.search(value):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        order = infer_date_order(value) or ("dmy" if first == second else order) or ("dmy" if match[2] == "." else None)
        if not order:
            raise AmbiguousDateError(
                f"{value[:40]!r} could be day/month or month/day; write it as YYYY-MM-DD, or give --date-order"
            )
        if len(match[4]) == 2:
            year += 2000 if year < 69 else 1900
        day, month = (first, second) if order == "dmy" else (second, first)
        return f"{value[: match.start()]}{date(year, month, day)}{value[match.end() :]}"
    if regex.match(r"\d{4}[-/.]", value):
        return value
    for candidate_language in (language or "en", *_FALLBACK_LANGUAGES):
        for mention in iter_date_mentions(value, candidate_language):
            if mention.year:
                time_text = _TIME_FILLER.sub(" ", value[mention.end :])
                return f"{mention.resolve_date(None)} {time_text}"
    return value
