"""Query an event's documents for findings. Most queries return (pagination key, finding) pairs in key order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.extraction import DiscourseExtractor
from crossclaim.domain.discourse.lexical_edges import compute_context_vectors, find_lexical_edges
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.discourse.passages import get_passage_by_edu
from crossclaim.domain.events.query_results import (
    Attribution,
    Disagreement,
    Moment,
    Point,
    Quote,
    Reason,
    Series,
    StatementEdge,
)
from crossclaim.domain.events.summarization import ExtractiveSummarizer
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage
from crossclaim.domain.statements.disagreements import group_disagreements, iter_series
from crossclaim.domain.statements.relations import CasualtyCount, RelationKind, StatementRelation
from crossclaim.graphdb.events.statement_relations import get_statement_relations
from crossclaim.graphdb.store import Transaction
from crossclaim.usecases.document_cache import DocumentCache

type KeyedFindings[Finding] = Iterable[tuple[str, Finding]]
ComparisonResults = tuple[list[StatementRelation], list[CasualtyCount], dict[str, ParsedDocument]]

MAX_QUERY_DOCUMENT_COUNT = 1000


def list_attributions(extractors: Sequence[DiscourseExtractor]) -> KeyedFindings[Attribution]:
    return _sort_by_key(
        {
            build_quote_key(attribution.speaker, attribution.statement): attribution
            for extractor in extractors
            for attribution in extractor.iter_attributions()
        }
    )


def list_reasons(extractors: Sequence[DiscourseExtractor]) -> KeyedFindings[Reason]:
    all_reasons = (reason for extractor in extractors for reason in extractor.iter_reasons())
    return _sort_by_key(
        {build_quote_key(reason.passage, reason.nucleus, reason.satellite): reason for reason in all_reasons}
    )


def build_timeline(extractors: Sequence[DiscourseExtractor]) -> KeyedFindings[Moment]:
    """Return the moments by date, with undated ones last."""
    return _sort_by_key(
        {
            f"{moment.date or '~'} {build_quote_key(moment.passage)}": moment
            for extractor in extractors
            for moment in extractor.iter_moments()
        }
    )


def summarize_event(extractors: Sequence[DiscourseExtractor]) -> KeyedFindings[Point]:
    return _key_by_rank(ExtractiveSummarizer(extractors).iter_summary_points())


def list_exclusives(extractors: Sequence[DiscourseExtractor]) -> KeyedFindings[Point]:
    """Return the points that only one source reports."""
    return _key_by_rank(ExtractiveSummarizer(extractors).iter_exclusive_points())


def list_disagreements(results: ComparisonResults) -> KeyedFindings[Disagreement]:
    return _key_by_rank(iter(group_disagreements(*results)))


def list_number_series(results: ComparisonResults) -> KeyedFindings[Series]:
    """Return a series for each number on which the documents differ."""
    return _key_by_rank(iter_series(*results))


def list_statement_edges(results: ComparisonResults) -> KeyedFindings[StatementEdge]:
    relations, _, documents = results
    quote_pairs = (
        [
            AnnotatedPassage(documents[endpoint.document_id], endpoint.edus).quote
            for endpoint in (relation.source, relation.target)
        ]
        for relation in relations
    )
    edges = (StatementEdge(str(relation.kind), *pair) for relation, pair in zip(relations, quote_pairs, strict=True))
    return _sort_by_key(
        {f"{build_quote_key(edge.source)} {build_quote_key(edge.target)} {edge.kind}": edge for edge in edges}
    )


def align_passages(graphs: Mapping[str, DocumentGraph]) -> list[StatementEdge]:
    """Return a SAME edge between the passages that contain the endpoints of each lexical edge.

    The lexical edges are computed for every pair of `graphs`, whether or not they are stored.
    """
    vectors = {document_id: compute_context_vectors(graph) for document_id, graph in graphs.items()}
    quotes = {
        document_id: [
            Quote(document_id, *graph.get_offsets(*edus), graph.get_text(*edus)) for edus in get_passage_by_edu(graph)
        ]
        for document_id, graph in graphs.items()
    }
    edges = (
        StatementEdge(str(RelationKind.SAME), quotes[left_id][edge.left_index], quotes[right_id][edge.right_index])
        for left_id, right_id in combinations(graphs, 2)
        for edge in find_lexical_edges(vectors[left_id], vectors[right_id])
    )
    return list(dict.fromkeys(edges))


def load_comparison_results(
    tx: Transaction, document_ids: Sequence[str], kinds: Sequence[RelationKind]
) -> ComparisonResults:
    """Return the stored relations of `kinds`, the casualty counts, and only the documents that they refer to."""
    relations, casualty_counts = get_statement_relations(tx, document_ids, kinds)
    endpoints = [
        *(endpoint for relation in relations for endpoint in (relation.source, relation.target)),
        *(count.endpoint for count in casualty_counts),
    ]
    referenced_ids = list({endpoint.document_id for endpoint in endpoints})
    documents = {document.id: document for document in DocumentCache().load_documents(tx, referenced_ids)}
    relations = [
        relation
        for relation in relations
        if relation.source.document_id in documents and relation.target.document_id in documents
    ]
    return relations, [count for count in casualty_counts if count.endpoint.document_id in documents], documents


def build_quote_key(*quotes: Quote) -> str:
    """Return a key that sorts by the first quote's document id, then by the offsets of `quotes`."""
    return f"{quotes[0].document}\t{' '.join(f'{quote.start:07} {quote.end:07}' for quote in quotes)}"


def _sort_by_key[Finding](findings: dict[str, Finding]) -> KeyedFindings[Finding]:
    return ((key, findings[key]) for key in sorted(findings))


def _key_by_rank[Finding](findings: Iterator[Finding]) -> KeyedFindings[Finding]:
    """Key `findings` by their index. This is lazy, since each finding costs a pass over the event."""
    return ((f"{rank:07}", finding) for rank, finding in enumerate(findings))
