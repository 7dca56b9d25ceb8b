"""Serialize a subgraph as GraphML, for Gephi, yEd or networkx."""

import io
from collections.abc import Iterable, Mapping
from typing import Any

import networkx

from crossclaim.domain.text.control_characters import INVALID_XML_CHARACTER, escape_xml_controls


def to_graphml(nodes: Iterable[Mapping[str, Any]], edges: Iterable[Mapping[str, Any]]) -> str:
    """Serialize `nodes` and `edges`, whose keys are GraphQL field names. Characters invalid in XML become U+FFFD."""
    graph, file = networkx.DiGraph(), io.BytesIO()
    graph.add_nodes_from((attributes.pop("id"), attributes) for attributes in map(_sanitize_attributes, nodes))
    graph.add_edges_from(
        (attributes.pop("source"), attributes.pop("target"), attributes)
        for attributes in map(_sanitize_attributes, edges)
    )
    networkx.write_graphml(graph, file)
    return escape_xml_controls(file.getvalue().decode())


def _sanitize_attributes(fields: Mapping[str, Any]) -> dict[str, Any]:
    non_null_fields = ((name, value) for name, value in fields.items() if value is not None)
    return {
        name: INVALID_XML_CHARACTER.sub("\ufffd", value) if isinstance(value, str) else value
        for name, value in non_null_fields
    }
