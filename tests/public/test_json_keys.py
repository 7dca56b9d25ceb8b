"""Field names of these dataclasses are JSON keys, CSV columns and attributes of the Python API."""

from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints

from crossclaim.client.ingestion import IngestResult
from crossclaim.domain.definitions.synsets import Addition
from crossclaim.domain.documents import Document, Event, Version
from crossclaim.domain.events.query_results import (
    Attribution,
    Disagreement,
    Moment,
    Point,
    Reason,
    Series,
    StatementEdge,
)
from crossclaim.domain.jobs import Job
from crossclaim.domain.store_status import Change, Feed, Status
from crossclaim.domain.verdicts.verdict import Verdict

EVENT_QUERY_TYPES = (Attribution, Disagreement, Moment, Point, Reason, Series, StatementEdge)
RESULT_TYPES = (Addition, Change, Document, Event, Feed, IngestResult, Job, Status, Verdict, Version)
EXPECTED_KEYS = {
    "Addition": "kind name size credit",
    "Attribution": "passage speaker statement",
    "Change": "cursor kind at event document other",
    "Clause": "start end text label evidence",
    "Count": "value bound statement",
    "DefinitionPath": "source target steps contradicts",
    "Disagreement": "kind about one other pairs",
    "Document": "id event language title text published source url copy_of edu_count published_inferred fetched",
    "Event": "id title document_count languages sources start end",
    "Evidence": "document start end text score relation role attributed_to",
    "Failure": "where cause",
    "Feed": "url minutes checked error",
    "IngestResult": "added updated unchanged failures notes jobs",
    "Item": "index document_id state cause",
    "Job": "id created items",
    "Justification": "paths sentences unexplained entailed reason",
    "Moment": "passage date stated",
    "Note": "where cause",
    "Occurrence": "event title label disputed evidence",
    "Origins": "reports origins unknown",
    "Point": "passage nucleus sources reports echoes",
    "Quote": "document start end text",
    "Reason": "passage relation nucleus satellite",
    "Sentence": "start end text label probabilities evidence disputed stances origins events",
    "Series": "name counts",
    "Stance": "document start end text label speaker source published superseded origin",
    "Statement": "passage speaker source published",
    "StatementEdge": "kind source target",
    "Status": "release documents events queued failed uncompared outdated feeds workers paused",
    "Step": "source target role synset gloss sentence approximate",
    "Verdict": "claim label probabilities clauses evidence disputed justification sentences"
    " undated stances origins events model",
    "Version": "text hash fetched published title url",
    "Word": "text start end document",
}


def iter_dataclasses(annotation):
    if is_dataclass(annotation):
        yield annotation
    for nested in get_type_hints(annotation).values() if is_dataclass(annotation) else get_args(annotation):
        yield from iter_dataclasses(nested)


def test_result_types_keep_their_keys_in_order():
    keys = {
        result_type.__name__: " ".join(field.name for field in fields(result_type))
        for root_type in (*RESULT_TYPES, *EVENT_QUERY_TYPES)
        for result_type in iter_dataclasses(root_type)
    }
    assert keys == EXPECTED_KEYS
