"""Score event clustering, lexical edges and duplicate detection by ingesting a news set into a temporary store."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from crossclaim.client.store import Store
from crossclaim.runtime.settings import Settings
from crossclaim.training.corpora import Record, has_clear_event, read_records, select_event_split
from crossclaim.training.scoring.temporary_store import open_temporary_store

NEWS_SETS = ("cstnews", "ecbplus", "ntrex", "wikinews")


def to_input_documents(records: list[Record]) -> list[Record]:
    """Return `records` with only their input fields, without the gold events that the store must predict."""
    return [{field: record.get(field) for field in ("id", "text", "language", "title", "source")} for record in records]


def score_events(data_directory: Path, set_name: str, split: str, settings: Settings) -> dict[str, object]:
    """Ingest the news set `set_name` in shuffled order, without its gold events, and score the result."""
    records = read_records(data_directory, f"news/{set_name}")
    if set_name != "wikinews":
        records = select_event_split(records, split)
    random.Random(0).shuffle(records)
    with open_temporary_store(to_input_documents(records), settings) as store:
        documents_by_id = {document.id: document for document in store.documents()}
        event_pairs = [
            (record["event"], documents_by_id[record["id"]].event) for record in records if has_clear_event(record)
        ]
        scores = score_clustering(event_pairs)
        scores["copies"] = sum(bool(document.copy_of) for document in documents_by_id.values())
        if set_name == "ntrex":
            article_by_id = {record["id"]: record["article"] for record in records}
            scores["wrong_copies"] = sum(
                article_by_id[document.copy_of or document.id] != article_by_id[document.id]
                for document in documents_by_id.values()
            )
            split_records = [record for record in records if record["split"] == split]
            scores["links"] = _score_lexical_edges(store, split_records)
    return {"reports": len(records), **scores}


def score_clustering(pairs: Sequence[tuple[str, str]]) -> dict[str, object]:
    """Return the B-cubed and pairwise F1 in percent, from one (gold event, predicted event) pair per document.

    >>> score_clustering([("flood", "e1"), ("flood", "e1"), ("fire", "e1"), ("fire", "e2")])
    {'b_cubed': 70.6, 'pairwise': 40.0, 'pairs': {'true': 2, 'found': 3, 'right': 1}}
    """
    pair_sizes = Counter(pairs)
    gold_sizes = Counter(event for event, _ in pairs)
    predicted_sizes = Counter(event for _, event in pairs)
    precision = fmean(pair_sizes[pair] / predicted_sizes[pair[1]] for pair in pairs)
    recall = fmean(pair_sizes[pair] / gold_sizes[pair[0]] for pair in pairs)
    correct_count, gold_count, predicted_count = (
        sum(size * (size - 1) // 2 for size in sizes.values()) for sizes in (pair_sizes, gold_sizes, predicted_sizes)
    )
    return {
        "b_cubed": round(200 * precision * recall / (precision + recall), 1),
        "pairwise": round(200 * correct_count / max(gold_count + predicted_count, 1), 1),
        "pairs": {"true": gold_count, "found": predicted_count, "right": correct_count},
    }


def _score_lexical_edges(store: Store, records: list[Record]) -> dict[str, tuple[float, float]]:
    """Return the recall and precision, in percent by language, of lexical edges to the English original.

    Recall is the share of lines that are linked to their English line. Precision is the share of edges between a
    translation and its original that link corresponding lines.
    """
    records_by_id = {record["id"]: record for record in records}
    edge_counts, correct_counts, linked_lines = Counter[str](), Counter[str](), defaultdict(set)
    for event in {document.event for document in store.documents() if document.id in records_by_id}:
        graph = store.event(event).subgraph()
        node_locations = {node["id"]: (records_by_id.get(node["document"]), node["start"]) for node in graph["nodes"]}
        for edge in graph["edges"]:
            endpoints = [
                (record, offset)
                for record, offset in (node_locations[edge["source"]], node_locations[edge["target"]])
                if record
            ]
            if edge["kind"] == "LEXICAL" and len(endpoints) == 2:
                endpoints.sort(key=lambda endpoint: endpoint[0]["language"] != "en")
                (original, original_offset), (translation, offset) = endpoints
                if original["language"] == "en" and original["article"] == translation["article"]:
                    edge_counts[translation["language"]] += 1
                    line_index = translation["text"].count("\n", 0, offset)
                    if line_index == original["text"].count("\n", 0, original_offset):
                        correct_counts[translation["language"]] += 1
                        linked_lines[translation["language"]].add((translation["id"], line_index))
    line_count = sum(record["text"].count("\n") + 1 for record in records if record["language"] == "en")
    return {
        language: (
            round(100 * len(linked_lines[language]) / line_count, 1),
            round(100 * correct_counts[language] / max(edge_counts[language], 1), 1),
        )
        for language in sorted({record["language"] for record in records} - {"en"})
    }
