"""Group an event's statement relations into distinct disagreements, and its changing numbers into series."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from crossclaim.domain.connected_components import find_connected_components
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.events.query_results import Count, Disagreement, Series
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage, is_rising
from crossclaim.domain.statements.relations import (
    CONFLICT_KINDS,
    CasualtyCount,
    RelationEndpoint,
    RelationKind,
    StatementRelation,
)
from crossclaim.domain.text.dates import parse_timestamp
from crossclaim.domain.text.numeric_mentions import Amount, extract_amounts

_Conflict = tuple[StatementRelation, AnnotatedPassage, AnnotatedPassage]
"""A relation, its target passage and its source passage."""

_MIN_STATEMENT_SIMILARITY = 0.8
_MIN_TOPIC_SIMILARITY = 0.5
_MAX_NAME_CONTEXT_LENGTH = 30


def group_disagreements(
    relations: Iterable[StatementRelation],
    casualty_counts: Iterable[CasualtyCount],
    documents: Mapping[str, ParsedDocument],
) -> list[Disagreement]:
    """Merge the conflicts that differ in the same way into one disagreement each, sorted by descending `pairs`."""
    counts_by_type = defaultdict(list)
    for count in casualty_counts:
        passage, value = _get_passage(count.endpoint, documents), _get_value(count.endpoint, documents)
        counts_by_type[count.casualty_type].append((passage, value))
    rising_types = {casualty_type for casualty_type, counts in counts_by_type.items() if is_rising(counts)}
    groups: defaultdict[object, list[list[_Conflict]]] = defaultdict(list)
    for relation in sorted((relation for relation in relations if relation.kind in CONFLICT_KINDS), key=repr):
        relation = _convert_to_update(relation, documents) if relation.conflict_type in rising_types else relation
        endpoints = relation.target, relation.source
        target, source = (_get_passage(endpoint, documents) for endpoint in endpoints)
        values = [_get_value(endpoint, documents) for endpoint in endpoints if endpoint.amount_offsets]
        # An update is keyed by the superseded value alone, so it is listed once however many values supersede it.
        key_values = frozenset(values[:1] if relation.kind is RelationKind.UPDATES else values)
        bucket = groups[relation.kind, relation.conflict_type, key_values]
        is_casualty_conflict = relation.conflict_type in counts_by_type
        matching_groups = (
            candidate
            for candidate in bucket
            if is_casualty_conflict or _are_similar_pairs(candidate[0][1:], (target, source), values)
        )
        group = next(matching_groups, None)
        if group is None:
            bucket.append(group := [])
        group.append((relation, target, source))
    disagreements = []
    for group in (group for bucket in groups.values() for group in bucket):
        relation, target, source = max(group, key=_get_representative_key)
        kind, conflict_type = str(relation.kind), relation.conflict_type or ""
        disagreements.append(Disagreement(kind, conflict_type, target.statement, source.statement, len(group)))
    return sorted(disagreements, key=lambda disagreement: -disagreement.pairs)


def iter_series(
    relations: Iterable[StatementRelation],
    casualty_counts: Iterable[CasualtyCount],
    documents: Mapping[str, ParsedDocument],
) -> Iterator[Series]:
    """Yield a series for each casualty type, and for each group of other numbers that conflicts connect.

    A series with only one distinct value is omitted.
    """
    endpoints_by_type = defaultdict(list)
    for count in casualty_counts:
        endpoints_by_type[count.casualty_type].append(count.endpoint)
    edges = [
        (relation.source, relation.target)
        for relation in relations
        if relation.kind in CONFLICT_KINDS and relation.conflict_type == "figure"
    ]
    components = find_connected_components(sorted({endpoint for edge in edges for endpoint in edge}, key=repr), edges)
    named_components = [(_format_series_name(endpoints[0], documents), endpoints) for endpoints in components]

    def get_speaker_first_key(endpoint: RelationEndpoint) -> tuple[bool, str]:
        return not _get_passage(endpoint, documents).speaker, repr(endpoint)

    for name, endpoints in (*sorted(endpoints_by_type.items()), *named_components):
        counts: dict[tuple[str, float], Count] = {}
        for endpoint in sorted(endpoints, key=get_speaker_first_key):
            if amount := _find_amount(endpoint, documents):
                bound = {1: "at least", -1: "at most"}.get(amount.bound, "about" if amount.is_approximate else None)
                statement = _get_passage(endpoint, documents).statement
                counts.setdefault((endpoint.document_id, amount.value), Count(amount.value, bound, statement))
        if len({value for _, value in counts}) > 1:
            yield Series(name, tuple(sorted(counts.values(), key=_get_chronological_key)))


def _get_chronological_key(count: Count) -> tuple[object, ...]:
    published = count.statement.published
    return not published, published and parse_timestamp(published), count.value


def _convert_to_update(relation: StatementRelation, documents: Mapping[str, ParsedDocument]) -> StatementRelation:
    """Return a contradiction between two documents' same-day counts as an update from the lower to the higher.

    Return any other `relation` unchanged. Call this only for a casualty type whose counts rise day by day.
    """
    low, high = sorted((relation.source, relation.target), key=lambda endpoint: _get_value(endpoint, documents))
    if low.document_id == high.document_id:
        return relation
    is_increase = _get_passage(high, documents).is_same_day_update(_get_passage(low, documents))
    if is_increase and relation.kind is RelationKind.CONTRADICTS:
        return StatementRelation(RelationKind.UPDATES, high, low, relation.conflict_type)
    return relation


def _get_representative_key(conflict: _Conflict) -> tuple[str, int]:
    """Return the key whose maximum selects the pair to display: latest publication, then most known speakers."""
    _, target, source = conflict
    return source.document.published or "", bool(target.speaker) + bool(source.speaker)


def _are_similar_pairs(
    pair: Sequence[AnnotatedPassage], other_pair: Sequence[AnnotatedPassage], values: Sequence[float]
) -> bool:
    """Return whether two pairs of passages match in either order. The threshold is lower if they have `values`."""
    min_similarity = _MIN_TOPIC_SIMILARITY if values else _MIN_STATEMENT_SIMILARITY
    return any(
        all(float(left.vector @ right.vector) >= min_similarity for left, right in zip(pair, permutation, strict=True))
        for permutation in (other_pair, other_pair[::-1])
    )


def _get_value(endpoint: RelationEndpoint, documents: Mapping[str, ParsedDocument]) -> float:
    return amount.value if (amount := _find_amount(endpoint, documents)) else 0


def _get_passage(endpoint: RelationEndpoint, documents: Mapping[str, ParsedDocument]) -> AnnotatedPassage:
    return AnnotatedPassage(documents[endpoint.document_id], endpoint.edus)


def _find_amount(endpoint: RelationEndpoint, documents: Mapping[str, ParsedDocument]) -> Amount | None:
    if not endpoint.amount_offsets:
        return None
    document = documents[endpoint.document_id]
    offset = endpoint.amount_offsets[0] - document.graph.get_offsets(*endpoint.edus)[0]
    candidates = extract_amounts(document.graph.get_text(*endpoint.edus), document.language)
    return next((amount for amount in candidates if amount.start == offset), None)


def _format_series_name(endpoint: RelationEndpoint, documents: Mapping[str, ParsedDocument]) -> str:
    """Return up to 4 words on each side of the endpoint's number, with an ellipsis in place of the number."""
    graph = documents[endpoint.document_id].graph
    passage_start, passage_end = graph.get_offsets(*endpoint.edus)
    start, end = endpoint.amount_offsets or (0, 0)
    words_before, words_after = graph.text[passage_start:start].split()[-4:], graph.text[end:passage_end].split()[:4]
    prefix, suffix = " ".join(words_before), " ".join(words_after)
    return f"{prefix[-_MAX_NAME_CONTEXT_LENGTH:]} … {suffix[:_MAX_NAME_CONTEXT_LENGTH]}".strip()
