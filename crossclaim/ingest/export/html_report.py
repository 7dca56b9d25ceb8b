"""Render verdicts as a self-contained HTML page that an editor can audit."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import jinja2

from crossclaim.domain.documents import Document
from crossclaim.domain.text.control_characters import replace_controls
from crossclaim.domain.text.sentences import find_breaks
from crossclaim.domain.verdicts.verdict import Evidence, Origins, Stance, Verdict, format_outcome

CitedDocuments = Mapping[str | int, "Document | SuppliedText"]
"""Keyed by the id of a stored document, or by the index of a supplied text."""


@dataclass(frozen=True)
class SuppliedText:
    """A text that was supplied with a check and is not stored."""

    title: str
    text: str


def render_audit_page(checks: Sequence[tuple[Verdict, CitedDocuments]]) -> str:
    """Render a complete HTML page.

    Each item of `checks` is a verdict and the documents that it cites, keyed by `Evidence.document`.
    """
    timestamp = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    return _render_template(checks=checks, created_at=timestamp, is_full_page=True)


def render_audit_fragment(verdict: Verdict) -> str:
    """Render `verdict` as an HTML fragment for a notebook, where the cited documents are not available."""
    return _render_template(checks=[(verdict, {})], is_full_page=False)


def _render_template(**variables: object) -> str:
    return replace_controls(_create_jinja_environment().get_template("html_report.html").render(variables))


def get_cited_document_ids(verdict: Verdict) -> list[str]:
    """Return the sorted ids of the stored documents that the evidence and stances of `verdict` cite."""
    stances = (stance for sentence in verdict.sentences for stance in sentence.stances)
    citations: list[Evidence | Stance] = [*verdict.evidence, *stances]
    return sorted({citation.document for citation in citations if isinstance(citation.document, str)})


def _get_sentence_context(citation: Evidence | Stance, document: Document | SuppliedText | None) -> tuple[str, str]:
    """Return the text before and after `citation` within its sentences.

    Both strings are empty if `document` is None or no longer has the cited text at the cited offsets.
    """
    if not document or document.text[citation.start : citation.end] != citation.text:
        return "", ""
    boundaries = [0, *find_breaks(document.text), len(document.text)]
    start = boundaries[bisect_right(boundaries, citation.start) - 1]
    end = boundaries[bisect_left(boundaries, citation.end)]
    return document.text[start : citation.start], document.text[citation.end : end].rstrip()


@cache
def _create_jinja_environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals |= {
        "get_sentence_context": _get_sentence_context,
        "format_outcome": format_outcome,
        "count_origins": Origins.from_stances,
    }
    return environment
