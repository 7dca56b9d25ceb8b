"""GraphQL selection sets, and parsers that convert their responses to domain objects."""

from enum import Enum
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from crossclaim.client.notebook import Verdict
from crossclaim.domain.definitions.justifications import Justification
from crossclaim.domain.documents import Document, Event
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
from crossclaim.domain.jobs import ItemState, Job
from crossclaim.domain.verdicts.verdict import Label

JsonObject = dict[str, Any]

DOCUMENT_FIELDS = """id event: eventId language title text published source url copy_of: copyOf edu_count: eduCount
    published_inferred: publishedInferred fetched"""
PAGE_INFO_FIELDS = "pageInfo { hasNextPage endCursor }"
EVENT_FIELDS = "id title document_count: documentCount languages sources start end"
QUOTE_FIELDS = "document start end text"
_POINT_FIELDS = f"passage {{ {QUOTE_FIELDS} }} nucleus {{ {QUOTE_FIELDS} }} sources reports echoes {{ {QUOTE_FIELDS} }}"
_STATEMENT_SELECTION = f"{{ passage {{ {QUOTE_FIELDS} }} speaker source published }}"
FIELDS_BY_TYPE: dict[type, str] = {
    Document: DOCUMENT_FIELDS,
    Event: EVENT_FIELDS,
    Quote: QUOTE_FIELDS,
    Attribution: f"passage {{ {QUOTE_FIELDS} }} speaker {{ {QUOTE_FIELDS} }} statement {{ {QUOTE_FIELDS} }}",
    Reason: f"passage {{ {QUOTE_FIELDS} }} relation nucleus {{ {QUOTE_FIELDS} }} satellite {{ {QUOTE_FIELDS} }}",
    Moment: f"passage {{ {QUOTE_FIELDS} }} date stated",
    Point: _POINT_FIELDS,
    Disagreement: f"kind about pairs one {_STATEMENT_SELECTION} other {_STATEMENT_SELECTION}",
    Series: f"name counts {{ value bound statement {_STATEMENT_SELECTION} }}",
    StatementEdge: f"kind source {{ {QUOTE_FIELDS} }} target {{ {QUOTE_FIELDS} }}",
}
"""The GraphQL fields to select for each dataclass. Their response keys equal the dataclass's field names."""
_WORD_SELECTION = "{ text start end document stored }"
_PATH_FIELDS = f"""source {_WORD_SELECTION} target {_WORD_SELECTION} contradicts
    steps {{ source target role synset gloss sentence approximate }}"""
JUSTIFICATION_FIELDS = f"entailed reason sentences unexplained {_WORD_SELECTION} paths {{ {_PATH_FIELDS} }}"
_EVIDENCE_FIELD = f"evidence {{ {QUOTE_FIELDS} stored score relation role attributed_to: attributedTo }}"
_STANCE_FIELDS = f"""label disputed probabilities {{ entailment neutral contradiction }}
    origins {{ reports origins unknown }}
    stances {{ {QUOTE_FIELDS} stored label speaker source published superseded origin }}
    events {{ event title label disputed {_EVIDENCE_FIELD} }}"""
VERDICT_FIELDS = f"""claim undated model {_STANCE_FIELDS} {_EVIDENCE_FIELD} justification {{ {JUSTIFICATION_FIELDS} }}
    clauses {{ start end text label evidence }} sentences {{ start end text evidence {_STANCE_FIELDS} }}"""
JOB_FIELDS = "id created items { index document_id: documentId state cause }"
_ENUM_BY_KEY: dict[str, type[Enum]] = {"label": Label, "state": ItemState}


@cache
def _create_adapter(node_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(node_type)


def parse_node[Node](node_type: type[Node], node: JsonObject) -> Node:
    """Validate a response object as an instance of the dataclass `node_type`.

    >>> parse_node(Quote, {"document": "bbc-1", "start": 0, "end": 15, "text": "The ferry sank."})
    Quote(document='bbc-1', start=0, end=15, text='The ferry sank.')
    """
    return _create_adapter(node_type).validate_python(node)  # type: ignore[arg-type]


def parse_verdict(node: JsonObject) -> Verdict:
    return parse_node(Verdict, _convert_scalars(node))


def parse_justification(node: JsonObject) -> Justification:
    return parse_node(Justification, _convert_scalars(node))


def parse_job(node: JsonObject) -> Job:
    return parse_node(Job, _convert_scalars(node))


def _convert_scalars(value: Any) -> Any:
    """Convert, at any depth, each enum from its name and each supplied text's index from an ID string."""
    if isinstance(value, list):
        return list(map(_convert_scalars, value))
    if not isinstance(value, dict):
        return value
    node = {key: _convert_scalars(item) for key, item in value.items()}
    for key in node.keys() & _ENUM_BY_KEY.keys():
        node[key] = _ENUM_BY_KEY[key][node[key]]
    if node.get("stored") is False and node["document"] is not None:
        node["document"] = int(node["document"])
    return node
