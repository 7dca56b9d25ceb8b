"""Annotate a passage with its speaker and date, and decide when one passage supersedes another."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from crossclaim.domain.discourse.document_graph import Vectors
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.discourse.passages import EduRange
from crossclaim.domain.events.query_results import Quote, Statement
from crossclaim.domain.statements.speakers import Speaker, are_clearly_different, resolve_speaker
from crossclaim.domain.text.dates import is_after

_MIN_UPDATE_DELAY = timedelta(hours=3)


@dataclass(frozen=True)
class AnnotatedPassage:
    document: ParsedDocument
    edus: EduRange

    @property
    def text(self) -> str:
        return self.document.graph.get_text(*self.edus)

    @cached_property
    def vector(self) -> Vectors:
        return self.document.graph.compute_vector(*self.edus)

    @cached_property
    def speaker(self) -> Speaker | None:
        return resolve_speaker(self.document.graph, self.edus)

    @property
    def quote(self) -> Quote:
        return Quote(self.document.id, *self.document.graph.get_offsets(*self.edus), self.text)

    @property
    def statement(self) -> Statement:
        return Statement(
            self.quote, self.speaker.text if self.speaker else None, self.document.source, self.document.published
        )

    def supersedes(self, other: AnnotatedPassage, *, is_numeric: bool) -> bool:
        """Return whether this passage updates or corrects the conflicting passage `other`, rather than disputing it.

        It must be published later: on a later day if either has no time, by any interval if the source is the same, and
        otherwise by more than `_MIN_UPDATE_DELAY`. A passage does not supersede one by a clearly different speaker
        unless `is_numeric` is true, because any later count revises an earlier one.
        """
        published, other_published = self.document.first_published, other.document.first_published
        if not published or not other_published:
            return False
        if not is_numeric and are_clearly_different(self.speaker, other.speaker):
            return False
        is_same_source = self.document.source and self.document.source == other.document.source
        return is_after(published, other_published, timedelta() if is_same_source else _MIN_UPDATE_DELAY)

    def is_same_day_update(self, other: AnnotatedPassage) -> bool:
        """Return whether both passages have the same publication date and no clearly different speakers.

        If the count rises day by day and this passage has the higher value, it is then taken to be the later one.
        """
        dates = {(passage.document.first_published or "")[:10] for passage in (self, other)}
        return len(dates) == 1 and all(dates) and not are_clearly_different(self.speaker, other.speaker)


def is_rising(counts: Iterable[tuple[AnnotatedPassage, float]]) -> bool:
    """Return whether the daily maximum of `counts` never decreases, and increases at least once."""
    max_by_day: dict[str, float] = {}
    for passage, value in counts:
        if day := (passage.document.first_published or "")[:10]:
            max_by_day[day] = max(max_by_day.get(day, value), value)
    values = [max_by_day[day] for day in sorted(max_by_day)]
    return values == sorted(values) and len(set(values)) > 1
