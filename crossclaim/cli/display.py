"""Print verdicts, events and trees as human-readable terminal text."""

import shutil
import textwrap
from collections.abc import Callable
from functools import cache

import click

from crossclaim.domain.definitions.justifications import TRANSLATION_ROLE, Justification
from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.documents import Document, Event
from crossclaim.domain.events.query_results import Quote, Statement
from crossclaim.domain.text.control_characters import replace_controls
from crossclaim.domain.verdicts.verdict import Origins, Stance, Verdict, format_outcome

_COLOR_BY_OUTCOME = {"supported": "green", "left open": "yellow", "disputed": "magenta", "contradicted": "red"}
_MAX_INDENT_DEPTH = 30
_MAX_STANCE_COUNT = 4


def print_verdict(verdict: Verdict, describe_document: Callable[[str | int], str]) -> None:
    """Print `verdict` and its evidence. `describe_document` maps a document id or text index to a description."""
    outcome_name = format_outcome(verdict)
    print_wrapped(verdict.claim, bold=True)
    probabilities = ", ".join(f"{label} {probability:.0%}" for label, probability in verdict.probabilities.items())
    styled_outcome = click.style(outcome_name.upper(), fg=_COLOR_BY_OUTCOME[outcome_name], bold=True)
    click.echo(f"  {styled_outcome} ({probabilities})")
    clauses = verdict.sentences if len(verdict.sentences) > 1 else verdict.clauses
    if len(clauses) > 1 or any(clause.text.split() != verdict.claim.split() for clause in clauses):
        for clause in clauses:
            citations = "".join(f" [{index + 1}]" for index in clause.evidence)
            print_wrapped(f"- {format_outcome(clause)}{citations}: {clause.text}", 2, 4)
    if not verdict.evidence:
        print_wrapped("No passage was found that supports or contradicts it.", 2)
    elif outcome_name == "left open":
        print_wrapped("These passages bear on it, but do not settle it:", 2)
    for number, passage in enumerate(verdict.evidence, 1):
        print_wrapped(f"[{number}] {passage.text}", 2, 6)
        if passage.attributed_to:
            print_wrapped(f"Attributed: {passage.attributed_to}", 6)
        rst_role = f"; {passage.role} of {passage.relation}" if passage.relation else ""
        description = describe_document(passage.document)
        print_wrapped(f"{description}; characters {passage.start}-{passage.end}{rst_role}", 6, dim=True)
    _print_sources(verdict)
    if verdict.justification.paths:
        print_wrapped("Word knowledge:", 2)
    _print_paths(verdict.justification)


def format_attribution(document: str | int, statement: Statement | Stance) -> str:
    """Join the speaker, source and publication date of `statement` with `document`, an id or a text index.

    >>> quote = Quote("bbc-1", 0, 15, "The ferry sank.")
    >>> format_attribution("bbc-1", Statement(quote, speaker="police said,", source="BBC", published="2024-03-04"))
    'police said; BBC; 2024-03-04; bbc-1'
    """
    document_label = document if isinstance(document, str) else f"text {document + 1}"
    speaker = statement.speaker and statement.speaker.strip(' ,."”')
    return "; ".join(filter(None, (speaker, statement.source, statement.published, document_label)))


def _print_sources(verdict: Verdict) -> None:
    """Print the origin counts and each event's outcome. Print individual stances only if their labels differ."""
    if verdict.origins.reports:
        print_wrapped(f"Sources: {verdict.origins}", 2)
    has_mixed_labels = len({stance.label for stance in verdict.stances}) > 1
    for label in ("entailment", "contradiction") if has_mixed_labels else ():
        stances = [stance for stance in verdict.stances if stance.label == label]
        outcome_name = format_outcome(stances[0]).capitalize()
        superseded_note = " (superseded)" if stances[0].superseded else ""
        print_wrapped(f"{outcome_name} by {Origins.from_stances(stances)}{superseded_note}:", 2)
        first_by_origin = {stance.origin or stance.text: stance for stance in stances[::-1]}
        for stance in list(first_by_origin.values())[::-1][:_MAX_STANCE_COUNT]:
            print_wrapped(f"- {stance.text}", 4, 6)
            print_wrapped(format_attribution(stance.document, stance), 6, dim=True)
    for occurrence in verdict.events:
        print_wrapped(f"In {occurrence.event} ({occurrence.title}): {format_outcome(occurrence)}", 2, 4)


def print_justification(justification: Justification) -> None:
    print_wrapped(justification.label, bold=True)
    _print_paths(justification)
    sentences = () if justification.paths else justification.sentences
    for line in filter(None, (*sentences, justification.reason)):
        print_wrapped(line, 2)


def _print_paths(justification: Justification) -> None:
    """Print the definition paths.

    Single-step translations share a line, because a cross-lingual claim has one for nearly every word.
    """
    translation_paths = [
        path for path in justification.paths if [step.role for step in path.steps] == [TRANSLATION_ROLE]
    ]
    for path in justification.paths:
        if path not in translation_paths:
            symbol = "≠" if path.contradicts else "→"
            print_wrapped(f"{path.source.text} {symbol} {path.target.text}: {' '.join(path.sentences)}", 4, 6)
    for is_approximate, title in ((False, "Translations"), (True, "Approximate translations")):
        pairs = [
            f"{path.source.text} → {path.target.text}"
            for path in translation_paths
            if path.steps[0].approximate is is_approximate
        ]
        if pairs:
            print_wrapped(f"{title}: {', '.join(pairs)}", 4, 6)
    if justification.unexplained:
        words = ", ".join(word.text for word in justification.unexplained)
        print_wrapped(f"Not explained by the dictionary: {words}", 2, 4, dim=True)


def describe_document(document: Document) -> str:
    published = document.published and document.published + " by its dateline" * document.published_inferred
    copy_note = document.copy_of and f"copy of {document.copy_of}"
    return f"{document.id} ({', '.join(filter(None, (document.source, document.language, published, copy_note)))})"


def print_event(event: Event) -> None:
    print_wrapped(event.title, bold=True)
    count_text = f"{event.document_count} report{'s' * (event.document_count != 1)}"
    date_range = f", {' to '.join(dict.fromkeys((event.start, event.end)))}" if event.start and event.end else ""
    print_wrapped(f"{event.id}: {count_text} in {', '.join(event.languages)}{date_range}", 2)


def print_quote(quote: Quote, heading: str | None = None) -> None:
    if heading:
        print_wrapped(heading, bold=True)
    print_wrapped(quote.text, 2 if heading else 0)
    print_wrapped(f"{quote.document}; characters {quote.start}-{quote.end}", 4, dim=True)


def print_tree(graph: DocumentGraph) -> None:
    """Print the RST tree in pre-order: each relation above its children, marked N (nucleus) or S (satellite)."""
    span_by_range = {(span.first, span.stop): span for span in graph.tree}
    stack = [((0, len(graph.edus)), "", 0)]
    while stack:
        edu_range, role, depth = stack.pop()
        indent = "  " * min(depth, _MAX_INDENT_DEPTH)
        if span := span_by_range.get(edu_range):
            click.echo(f"{indent}{role}{click.style(span.relation, bold=True)}")
            children = zip(span.children, span.nuclearity, strict=True)
            stack += reversed([(child, f"{nuclearity} ", depth + 1) for child, nuclearity in children])
        else:
            click.echo(f"{indent}{role}[{edu_range[0] + 1}] {sanitize_text(graph.get_text(*edu_range))}")


def print_wrapped(
    text: str, indent: int = 0, hanging_indent: int | None = None, *, bold: bool = False, dim: bool = False
) -> None:
    """Print `text`, sanitized and wrapped to the terminal's width. `hanging_indent` defaults to `indent`."""
    sanitized_text = sanitize_text(text)
    wrapped_text = " " * indent + sanitized_text
    if not sanitized_text or len(wrapped_text) > _get_line_width():
        first_prefix, later_prefix = " " * indent, " " * (hanging_indent or indent)
        wrapper = textwrap.TextWrapper(
            _get_line_width(), first_prefix, later_prefix, break_on_hyphens=False, break_long_words=False
        )
        wrapped_text = wrapper.fill(sanitized_text)
    click.secho(wrapped_text, bold=bold, dim=dim)


@cache
def _get_line_width() -> int:
    return min(shutil.get_terminal_size((110, 24)).columns, 110)


def sanitize_text(text: str) -> str:
    """Replace control characters, which the terminal would interpret, and collapse whitespace.

    >>> sanitize_text("The ferry\\n\\tran   aground. ")
    'The ferry ran aground.'
    """
    return " ".join(replace_controls(text).split())
