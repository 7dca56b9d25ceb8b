"""Extract dates, weekdays, times of day and the dateline from a text."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import regex

from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.languages.cldr import get_month_names, get_past_time_templates, get_weekday_names
from crossclaim.domain.languages.word_lists import pool_entries
from crossclaim.domain.languages.word_patterns import WORD_START, build_word_pattern, join_alternatives
from crossclaim.domain.text.caches import cache_by_text

_MAX_DATELINE_OFFSET = 300
_MAX_DAYS_FROM_PUBLICATION = 7
_VALID_YEARS = range(1800, 2100)
_DIGIT = regex.compile(r"\d")
_YEAR = r"(?P<year>\d{4})(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[.º°])?"
_HOUR_SUFFIX = join_alternatives(pool_entries("hour_suffixes"))
_TIME_OF_DAY = regex.compile(
    rf"(?<!\d)[012]?\d(?:(?:: ?|h)[0-5]\d(?!\d)|(?:\.[0-5]\d)? ?(?:h\b|[ap]\.? ?m\b|{_HOUR_SUFFIX}))", regex.I
)
_DATE_LABEL = regex.compile(
    WORD_START + join_alternatives(pool_entries("date_labels")) + r"\w*[\s:]*(?:\w{2,3},? )?$", regex.I
)
_DATE_PREPOSITION = join_alternatives(pool_entries("date_prepositions"))
_MID_SENTENCE_PREFIX = regex.compile(
    rf"(?:\b(?:\p{{L}}\p{{Ll}}{{0,2}}|(?i:{_DATE_PREPOSITION}))[^\S\n]+|[\p{{Han}}(]|\d{{4}} ?[-–] ?)$"
)
_DATELINE_SUFFIX = regex.compile(
    r"(?: ?(?:г|року|р|r)\.?)?(?:[^\S\n]*(?:\n|\Z|\||[(（]\D|[电電讯訊]|[-–—]+\s*[^\s\d]|[:)]\s)|\s+\p{Lu}"
    r"|\W{0,3}(?:\w{1,3} )?\d\d? ?[:h.] ?\d\d(?!\d)(?! ?(?:[ap]\. ?m\.,|,)))"
)


class DateMention(NamedTuple):
    """A date at offsets `start:end` of a text. `year` is None if the text omits it."""

    start: int
    end: int
    year: int | None
    month: int
    day: int

    def resolve_date(self, published: date | None) -> date | None:
        """Return the mention as a date, or None if it is invalid or both `self.year` and `published` are None.

        A missing year is the one that puts the date nearest to `published`.
        """
        if self.year:
            return _try_create_date(self.year, self.month, self.day)
        if not published:
            return None
        years = range(published.year - 1, published.year + 2)
        candidates = [candidate for year in years if (candidate := _try_create_date(year, self.month, self.day))]
        return min(candidates, key=lambda candidate: abs(candidate - published), default=None)


def iter_date_mentions(text: str, language: str) -> Iterator[DateMention]:
    """Yield the dates in `text`, except those whose day and month are ambiguous, such as 03/04/2024.

    >>> list(iter_date_mentions("Cerrado desde el 4 de marzo.", "es"))
    [DateMention(start=17, end=27, year=None, month=3, day=4)]
    """
    if not _DIGIT.search(text):
        return
    for match in _compile_date_pattern(language).finditer(text):
        day = int(match["day"])
        month_name = (match["name"] or "").lower()
        month = get_month_names(language).get(month_name) or int(match["month"] or 0)
        if match["slash"] and month > 12:
            day, month = month, day
        elif match["slash"] and day <= 12 and day != month:
            continue
        if _try_create_date(2000, month, day) and int(match["year"] or 2000) in _VALID_YEARS:
            yield DateMention(*match.span(), int(match["year"] or 0) or None, month, day)


def extract_dateline(text: str, language: str) -> str | None:
    """Return, in ISO 8601, the first complete date near the start of `text` that is not part of a sentence.

    A date inside a sentence is ignored, because it may refer to anything, such as an earlier event.

    >>> extract_dateline("Updated: March 4, 2024. The bridge has reopened.", "en")
    '2024-03-04'
    >>> extract_dateline("The bridge closed on March 4, 2024 after a flood.", "en") is None
    True
    """
    head = text[: _MAX_DATELINE_OFFSET + 60]
    for mention in iter_date_mentions(head, language):
        prefix = _compile_trailing_weekday_pattern(language).sub("", head[: mention.start])
        label_match = _DATE_LABEL.search(prefix)
        next_character = head[mention.end : mention.end + 1]
        is_outside_sentence = not _MID_SENTENCE_PREFIX.search(prefix) or next_character in tuple("电電讯訊")
        is_dateline = label_match or (is_outside_sentence and _DATELINE_SUFFIX.match(head, mention.end))
        if is_dateline and mention.start < _MAX_DATELINE_OFFSET and (day := mention.resolve_date(None)):
            return day.isoformat()
    return None


def extract_weekdays(text: str, language: str) -> list[int]:
    """Return the weekdays that `text` mentions, in text order, with Monday as 0."""
    return [
        get_weekday_names(language).get(name.lower(), 0) for name in _compile_weekday_pattern(language).findall(text)
    ]


def find_time_offsets(text: str, language: str) -> list[Offsets]:
    """Return the offsets of each date and time of day in `text`."""
    return [
        match.span() for pattern in (_compile_date_pattern(language), _TIME_OF_DAY) for match in pattern.finditer(text)
    ]


def extract_date_parts(text: str, language: str) -> tuple[frozenset[object], ...]:
    """Return three sets: the (month, day) pairs, the weekdays and the months that `text` mentions."""
    days = frozenset((mention.month, mention.day) for mention in iter_date_mentions(text, language))
    month_numbers = (
        get_month_names(language)[name.lower()]
        for name in _compile_month_pattern(language).findall(text)
        if name.lower() in get_month_names(language)
    )
    return days, frozenset(extract_weekdays(text, language)), frozenset([*month_numbers, *(month for month, _ in days)])


def extract_clock_minutes(text: str) -> frozenset[object]:
    """Return the minutes modulo 30 of each time of day in `text`, which are equal in nearly every time zone."""
    clock_times = (regex.findall(r"\d+", match[0]) for match in _TIME_OF_DAY.finditer(text))
    return frozenset(int(parts[1]) % 30 if parts[1:] else 0 for parts in clock_times)


@cache_by_text(1 << 13)
def mentions_other_date(text: str, language: str, published: str | None) -> bool:
    """Return whether `text` refers to a time other than `published`.

    That is a date more than 7 days from `published`; another year or month, if `text` has no date; a decade; or a
    phrase such as "years ago". If `published` is None, any year or date counts.
    """
    publication_date = date.fromisoformat(published[:10]) if published else None
    years = regex.findall(r"(?<![\d.,])(?:19|20)\d\d(?!\d)", text)
    mentions = list(iter_date_mentions(text, language))
    if _compile_past_time_pattern(language).search(text):
        return True
    if not publication_date:
        return bool(years or mentions)
    if mentions:
        mentioned_dates = (mention.resolve_date(publication_date) or publication_date for mention in mentions)
        return any(abs(day - publication_date).days > _MAX_DAYS_FROM_PUBLICATION for day in mentioned_dates)
    if set(map(int, years)) - {publication_date.year}:
        return True
    _, _, months = extract_date_parts(text, language)
    return bool(months - {publication_date.month})


def is_after(timestamp: str, other_timestamp: str, margin: timedelta = timedelta()) -> bool:
    """Return whether `timestamp` is more than `margin` after `other_timestamp`.

    If either has no time, compare only the dates.

    >>> is_after("2024-03-04T12:00Z", "2024-03-04T08:00Z"), is_after("2024-03-04T12:00Z", "2024-03-04")
    (True, False)
    """
    if min(len(timestamp), len(other_timestamp)) == len("2024-03-04"):
        return timestamp[:10] > other_timestamp[:10]
    return parse_timestamp(timestamp) - parse_timestamp(other_timestamp) > margin


def parse_timestamp(timestamp: str) -> datetime:
    """Parse an ISO 8601 date or time into an aware datetime. The time zone defaults to UTC."""
    parsed_time = datetime.fromisoformat(timestamp)
    return parsed_time if parsed_time.tzinfo else parsed_time.replace(tzinfo=UTC)


def _try_create_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


@lru_cache(256)
def _compile_date_pattern(language: str) -> regex.Pattern[str]:
    month_names = [name for name in get_month_names(language) if not name[0].isdecimal()]
    month_name = rf"(?P<name>{build_word_pattern(month_names)})"
    month, day = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
    alternatives = (
        rf"{_YEAR}[-./]{month}[-./]{day}",
        rf"(?:{_YEAR} ?[年년] ?)?{month} ?[月월] ?{day} ?[日일]",
        rf"{day}\.{month}\.{_YEAR}",
        rf"{day} ?(?P<slash>/) ?{month} ?/ ?{_YEAR}",
        rf"{_DAY} (?:de |of )?{month_name}(?:\.?,? (?:del? |năm )?{_YEAR})?",
        rf"{month_name}\.? {_DAY}(?!\d)(?:(?: ?,)? {_YEAR})?",
    )
    return regex.compile(rf"(?<!\d)(?:{'|'.join(alternatives)})(?!\d)", regex.I | regex.V1)


@lru_cache(256)
def _compile_trailing_weekday_pattern(language: str) -> regex.Pattern[str]:
    names = [*get_weekday_names(language), *get_weekday_names("en"), *(name[:3] for name in get_weekday_names("en"))]
    return regex.compile(rf"{build_word_pattern(names)}\W*$", regex.I | regex.V1)


@lru_cache(256)
def _compile_weekday_pattern(language: str) -> regex.Pattern[str]:
    return regex.compile(build_word_pattern(get_weekday_names(language)), regex.I | regex.V1)


@lru_cache(256)
def _compile_month_pattern(language: str) -> regex.Pattern[str]:
    """Compile a pattern for month names of 5 or more characters. Shorter names are often also other words."""
    long_names = (name for name in get_month_names(language) if len(name) > 4)
    return regex.compile(build_word_pattern(long_names), regex.I | regex.V1)


@lru_cache(256)
def _compile_past_time_pattern(language: str) -> regex.Pattern[str]:
    """Compile a pattern for phrases such as "two years ago", and for decades such as "1990s"."""
    alternatives = (
        r"\w+".join(map(regex.escape, template.split("{0}"))) for template in get_past_time_templates(language)
    )
    return regex.compile("|".join([*alternatives, *pool_entries("decades")]), regex.I)
