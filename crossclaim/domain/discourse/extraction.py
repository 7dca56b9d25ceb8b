"""Extract attributions, reasons and timeline entries from a document's RST tree."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import EduRange, get_passage_by_edu, get_passages
from crossclaim.domain.discourse.rst_tree import Span
from crossclaim.domain.documents import Document
from crossclaim.domain.events.query_results import Attribution, Moment, Quote, Reason
from crossclaim.domain.text.caches import cache_by_text
from crossclaim.domain.text.dates import (
    DateMention,
    extract_dateline,
    extract_weekdays,
    find_time_offsets,
    iter_date_mentions,
)

_REASON_RELATIONS = ("causal", "purpose", "explanation")
_MAX_ARGUMENT_LENGTH = 600
"""In characters, for a relation's nucleus or satellite."""


class DiscourseExtractor:
    def __init__(self, document: Document, graph: DocumentGraph) -> None:
        self.document, self.graph = document, graph
        self.passages = get_passages(graph)
        self._passage_by_edu = get_passage_by_edu(graph)

    def iter_attributions(self) -> Iterator[Attribution]:
        for span in self.graph.tree:
            if span.relation == "attribution" and span.nuclearity != "NN":
                passage, statement, speaker = self._quote_relation(span)
                yield Attribution(passage, speaker, statement)

    def iter_reasons(self) -> Iterator[Reason]:
        for span in self.graph.tree:
            if span.relation in _REASON_RELATIONS:
                passage, nucleus, satellite = self._quote_relation(span)
                yield Reason(passage, span.relation, nucleus, satellite)

    def iter_moments(self) -> Iterator[Moment]:
        """Yield the passages for a timeline.

        These are the first passage of a dated document, and each passage that mentions a date, a weekday or a time of
        day, or contains a temporal relation.
        """
        language = self.document.language
        published = self.document.published and self.document.published[:10]
        publication_date = date.fromisoformat(published) if published else None
        dateline_date = extract_dateline(self.graph.text, language)
        temporal_passages = {
            self._passage_by_edu[span.first]
            for span in self.graph.tree
            if span.relation == "temporal" and self._passage_by_edu[span.first] == self._passage_by_edu[span.stop - 1]
        }
        for passage in self.passages:
            quote = self.get_quote(passage)
            mentions, has_time = _extract_times(quote.text, language)
            dates = [
                resolved_date.isoformat()
                for mention in mentions
                if (resolved_date := mention.resolve_date(publication_date))
            ]
            if dates and not (dates[0] == dateline_date == extract_dateline(quote.text, language)):
                yield Moment(quote, dates[0], stated=True)
            elif has_time or passage in temporal_passages or (published and passage[0] == 0):
                yield Moment(quote, published, stated=False)

    def compute_satellite_depths(self) -> list[int]:
        """Return, for each EDU, the number of satellites on its path to the root. The main nuclei have depth 0."""
        depth_by_range = {(0, len(self.graph.edus)): 0}
        for span in self.graph.tree:
            for child, role in zip(span.children, span.nuclearity, strict=True):
                depth_by_range[child] = depth_by_range[span.first, span.stop] + (role == "S")
        return [depth_by_range[index, index + 1] for index in range(len(self.graph.edus))]

    def get_quote(self, edus: EduRange) -> Quote:
        return Quote(self.document.id, *self.graph.get_offsets(*edus), self.graph.get_text(*edus))

    def _quote_relation(self, span: Span) -> tuple[Quote, Quote, Quote]:
        """Return quotes of the complete passages that contain the relation, of its nucleus and of its satellite."""
        left, right = (self._nucleus_by_long_span.get(child, child) for child in span.children)
        passage_edus = (self._passage_by_edu[left[0]][0], self._passage_by_edu[right[1] - 1][1])
        nucleus, satellite = (right, left) if span.nuclearity == "SN" else (left, right)
        return self.get_quote(passage_edus), self.get_quote(nucleus), self.get_quote(satellite)

    @cached_property
    def _nucleus_by_long_span(self) -> dict[EduRange, EduRange]:
        """For each span longer than `_MAX_ARGUMENT_LENGTH`, the descendant nucleus that is quoted in its place."""
        nuclei: dict[EduRange, EduRange] = {}
        for span in reversed(self.graph.tree):
            if len(range(*self.graph.get_offsets(span.first, span.stop))) > _MAX_ARGUMENT_LENGTH:
                nucleus = span.children[span.nuclearity == "SN"]
                nuclei[span.first, span.stop] = nuclei.get(nucleus, nucleus)
        return nuclei


@cache_by_text(1 << 14)
def _extract_times(text: str, language: str) -> tuple[tuple[DateMention, ...], bool]:
    """Return the dates in `text`, and whether it mentions any date, weekday or time of day.

    The result is cached because each page of a timeline repeats the call.
    """
    mentions = tuple(iter_date_mentions(text, language))
    has_time = bool(extract_weekdays(text, language) or find_time_offsets(text, language))
    return mentions, has_time
