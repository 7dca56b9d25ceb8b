"""Express a `Filter` as Cypher conditions.

The conditions read the variables `document` and `filters`, a map from `build_filter_parameters`.
"""

from collections.abc import Mapping

from crossclaim.domain.inputs import Filter

NON_DATE_CONDITION = """document.serial <= filters.snapshot
    AND (filters.languages IS NULL OR document.language IN filters.languages
        OR split(document.language, '-')[0] IN filters.languages)
    AND (filters.sources IS NULL OR document.source IN filters.sources)
    AND (filters.copies OR NOT (document)-[:COPY_OF]->())"""
DATE_CONDITION = """(filters.since IS NULL OR left(document.published, 10) >= filters.since)
    AND (filters.until IS NULL OR left(document.published, 10) <= filters.until)"""
"""Evaluates to null for an undated document if `since` or `until` is set."""
FILTER_CONDITION = f"{NON_DATE_CONDITION} AND {DATE_CONDITION}"
UNDATED_CONDITION = f"{NON_DATE_CONDITION} AND ({DATE_CONDITION}) IS NULL"
"""True for a document that the filter excludes only because it has no publication date."""


def build_filter_parameters(document_filter: Filter, snapshot: int) -> dict[str, object]:
    """Return `document_filter` as a Cypher map.

    `snapshot` is the highest serial number to include, so that documents added later cannot shift a list's pages.

    >>> build_filter_parameters(Filter(since="2024-03-01"), snapshot=120)
    {'since': '2024-03-01', 'until': None, 'languages': None, 'sources': None, 'copies': True, 'snapshot': 120}
    """
    return document_filter.model_dump(mode="json") | {"snapshot": snapshot}


def is_restrictive_filter(filter_parameters: Mapping[str, object]) -> bool:
    """Return whether any parameter other than `snapshot` differs from its default."""
    return any(filter_parameters[name] != default for name, default in Filter())
