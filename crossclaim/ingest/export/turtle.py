"""Serialize the definition graph as RDF Turtle, with the paper's graph structure."""

import json
from urllib.parse import quote

from crossclaim.domain.definitions.synsets import EDGE_TYPE_BY_ROLE, Synset
from crossclaim.domain.text.control_characters import escape_json_controls

PREFIXES = """\
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix dsr: <urn:crossclaim:role:> .
"""


def to_turtle(synset: Synset) -> str:
    """Return the triples of `synset`. A segment is a resource if it has child segments, and a literal otherwise."""
    synset_iri = f"urn:crossclaim:synset:{quote(synset.id, safe='')}"
    parent_indices = [synset.find_parent_index(index) for index in range(len(synset.segments))]
    words, gloss = ", ".join(map(_format_literal, synset.words)), _format_literal(synset.definition)
    lines = [f"<{synset_iri}> rdfs:label {words} ; rdfs:comment {gloss} ."]
    for index, (segment, parent_index) in enumerate(zip(synset.segments, parent_indices, strict=True)):
        text = _format_literal(synset.definition[segment.start : segment.end])
        segment_iri = f"<{synset_iri}#{index}>"
        parent_iri = f"<{synset_iri}>" if parent_index is None else f"<{synset_iri}#{parent_index}>"
        has_children = index in parent_indices
        lines.append(f"{parent_iri} dsr:{EDGE_TYPE_BY_ROLE[segment.role]} {segment_iri if has_children else text} .")
        if has_children:
            lines.append(f"{segment_iri} rdfs:label {text} .")
    return "\n".join(lines) + "\n"


def _format_literal(text: str) -> str:
    """Return `text` as a JSON string, which is also a valid Turtle string literal."""
    return escape_json_controls(json.dumps(text, ensure_ascii=False))
