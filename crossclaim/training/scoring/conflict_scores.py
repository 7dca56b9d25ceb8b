"""Score conflict detection on labelled conflicts in real reports, and on changes injected into translations."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.events.query_results import Disagreement, Statement
from crossclaim.domain.statements.disagreements import group_disagreements
from crossclaim.domain.statements.relations import CONFLICT_KINDS
from crossclaim.models.loader import Models
from crossclaim.training.corpora import CASES_DIRECTORY, Record, read_records, select_event_split


def score_conflicts(data_directory: Path, split: str, models: Models) -> dict[str, object]:
    """Return the precision and recall of disagreements. A correct one quotes two sides of a labelled conflict."""
    records = select_event_split(read_records(data_directory, "news/cstnews"), split)
    events = {record["event"] for record in records}
    gold_conflicts = [conflict for conflict in _read_case_records("conflicts") if conflict["event"] in events]
    predictions = [
        prediction
        for event_records in tqdm(_group_by_event(records), "Comparing", disable=None)
        for prediction in detect_disagreements(event_records, models)
    ]
    correct_count = sum(
        any(matches_conflict(prediction, conflict) for conflict in gold_conflicts) for prediction in predictions
    )
    recalled_count = sum(
        any(matches_conflict(prediction, conflict) for prediction in predictions) for conflict in gold_conflicts
    )
    return {
        "listed": len(predictions),
        "precision": round(100 * correct_count / max(len(predictions), 1), 1),
        "labelled": len(gold_conflicts),
        "recall": round(100 * recalled_count / len(gold_conflicts), 1),
    }


def score_changes(data_directory: Path, split: str, models: Models) -> dict[str, object]:
    """Inject changes into translations, compare each with its English original, and count the flagged lines."""
    records = {(record["article"], record["language"]): record for record in read_records(data_directory, "news/ntrex")}
    changes_by_translation = defaultdict(list)
    for change in _read_case_records(f"changes.{split}"):
        changes_by_translation[change["article"], change["language"]].append(change)
    injected_counts, detected_counts = Counter[str](), Counter[str]()
    unchanged_count = false_alarm_count = 0
    for (article, language), changes in tqdm(changes_by_translation.items(), "Comparing", disable=None):
        lines = records[article, language]["text"].split("\n")
        for change in changes:
            line = lines[change["line"]]
            lines[change["line"]] = line[: change["start"]] + change["put"] + line[change["end"] :]
        changed_document = _parse_record(records[article, language] | {"text": "\n".join(lines)}, models)
        original_document = _parse_record(records[article, "en"], models)
        relations, _ = models.relation_classifier.compare_documents(changed_document, [original_document])
        conflicts = (
            relation
            for relation in relations
            if relation.kind in CONFLICT_KINDS and relation.source.document_id != relation.target.document_id
        )
        endpoints = (
            endpoint
            for relation in conflicts
            for endpoint in (relation.source, relation.target)
            if endpoint.document_id == changed_document.id
        )
        graph = changed_document.graph
        flagged_lines = {graph.text.count("\n", 0, graph.get_offsets(*endpoint.edus)[0]) for endpoint in endpoints}
        injected_counts.update(change["kind"] for change in changes)
        detected_counts.update(change["kind"] for change in changes if change["line"] in flagged_lines)
        unchanged_count += len(lines) - len(changes)
        false_alarm_count += len(flagged_lines - {change["line"] for change in changes})
    counts_by_kind = {kind: [detected_counts[kind], injected_counts[kind]] for kind in sorted(injected_counts)}
    return {
        "changes": injected_counts.total(),
        "found": detected_counts.total(),
        "kinds": counts_by_kind,
        "untouched": unchanged_count,
        "flagged": false_alarm_count,
    }


def detect_disagreements(records: Sequence[Record], models: Models) -> list[Disagreement]:
    """Return the disagreements in `records`, comparing each with earlier ones, as a worker does for a small event."""
    documents = [_parse_record(record, models) for record in records]
    comparisons = (
        models.relation_classifier.compare_documents(document, documents[:index])
        for index, document in enumerate(documents)
    )
    relations, casualty_counts = zip(*comparisons, strict=True)
    documents_by_id = {document.id: document for document in documents}
    return group_disagreements(chain(*relations), chain(*casualty_counts), documents_by_id)


def matches_conflict(disagreement: Disagreement, conflict: Record) -> bool:
    """Return whether the two statements of `disagreement` overlap different sides of the labelled `conflict`."""

    def find_sides(statement: Statement) -> set[int]:
        quote = statement.passage
        return {
            side_index
            for side_index, spans in enumerate(conflict["sides"])
            for document_id, start, end in spans
            if document_id == quote.document and start < quote.end and quote.start < end
        }

    return any(left != right for left in find_sides(disagreement.one) for right in find_sides(disagreement.other))


def _parse_record(record: Record, models: Models) -> ParsedDocument:
    return ParsedDocument(
        record["id"], models.analyze_text(record["text"]), record["language"], source=record.get("source")
    )


def _group_by_event(records: Sequence[Record]) -> list[list[Record]]:
    return [
        [record for record in records if record["event"] == event]
        for event in sorted({record["event"] for record in records})
    ]


def _read_case_records(name: str) -> list[Record]:
    return [json.loads(line) for line in (CASES_DIRECTORY / f"{name}.jsonl").read_text("utf-8").splitlines()]
