"""The client for one stored event, returned by `Store.event`."""

import time
from collections.abc import Sequence
from typing import Any

from crossclaim.client import responses
from crossclaim.client.connection import Connection
from crossclaim.client.ingestion import ProgressCallback
from crossclaim.client.pagination import Listing, fetch_listing, validate_filter
from crossclaim.domain.documents import Document, Event
from crossclaim.domain.errors import NotFoundError
from crossclaim.domain.events.query_results import (
    Attribution,
    Disagreement,
    Moment,
    Point,
    Reason,
    Series,
    StatementEdge,
)

_SUBGRAPH_QUERY = f"""query($id: ID!, $filter: Filter, $relations: [String!], $nuclearity: String, $around: ID,
        $depth: Int!, $after: String) {{
    event(id: $id) {{
        subgraph(filter: $filter, relations: $relations, nuclearity: $nuclearity, around: $around, depth: $depth,
                 first: 20, after: $after) {{
            nodes {{ id kind document start end text }} edges {{ kind source target relation nuclearity similarity }}
            undated {responses.PAGE_INFO_FIELDS}
        }}
    }}
}}"""


class StoredEvent:
    """A handle on one event. Each call queries the store, and nothing is cached.

    The `filter` keywords are `since`, `until`, `languages`, `sources` and `copies`.
    """

    def __init__(self, connection: Connection, id: str) -> None:
        self._connection, self.id = connection, id

    def details(self) -> Event:
        return self._fetch_event(f"query($id: ID!) {{ event(id: $id) {{ {responses.EVENT_FIELDS} }} }}")

    def documents(self, **filter: Any) -> Listing[Document]:
        return fetch_listing(self._connection, Document, "documents", filter, event_id=self.id)

    def follow_ups(self) -> Listing[Event]:
        return fetch_listing(self._connection, Event, "followUps", None, event_id=self.id)

    def attributions(self, **filter: Any) -> Listing[Attribution]:
        return fetch_listing(self._connection, Attribution, "attributions", filter, event_id=self.id)

    def reasons(self, **filter: Any) -> Listing[Reason]:
        return fetch_listing(self._connection, Reason, "reasons", filter, event_id=self.id)

    def timeline(self, **filter: Any) -> Listing[Moment]:
        return fetch_listing(self._connection, Moment, "timeline", filter, event_id=self.id)

    def summary(self, **filter: Any) -> Listing[Point]:
        return fetch_listing(self._connection, Point, "summary", filter, event_id=self.id)

    def exclusives(self, **filter: Any) -> Listing[Point]:
        return fetch_listing(self._connection, Point, "exclusives", filter, event_id=self.id)

    def disagreements(self, **filter: Any) -> Listing[Disagreement]:
        """Wait until the event's documents have been compared, then list their disagreements."""
        return self._list_after_comparison(Disagreement, "disagreements", filter)

    def figures(self, **filter: Any) -> Listing[Series]:
        """Wait until the event's documents have been compared, then list the figures that differ between them."""
        return self._list_after_comparison(Series, "figures", filter)

    def statement_edges(self, **filter: Any) -> Listing[StatementEdge]:
        """Wait until the event's documents have been compared, then list the edges between their statements."""
        return self._list_after_comparison(StatementEdge, "statementEdges", filter)

    def compare(self, progress: ProgressCallback | None = None) -> None:
        """Move the event's pending documents to the front of the comparison queue, and wait until none is pending."""
        query = (
            "query($id: ID!) { event(id: $id) { documentCount pending figures(filter: {sources: []}) { undated } } }"
        )
        while (event := self._connection.execute_query(query, id=self.id)["event"]) and event["pending"]:
            if progress:
                progress(event["documentCount"] - event["pending"], event["documentCount"])
            time.sleep(0.3)

    def subgraph(
        self,
        *,
        relations: Sequence[str] | None = None,
        nuclearity: str | None = None,
        around: str | None = None,
        depth: int = 2,
        **filter: Any,
    ) -> dict[str, Any]:
        """Return `nodes`, `edges` and `undated` in their GraphQL form, with all pages concatenated."""
        variables = {"relations": relations, "nuclearity": nuclearity, "around": around, "depth": depth}
        validated_filter = validate_filter(filter)
        pages = list(self._connection.iter_pages(_SUBGRAPH_QUERY, id=self.id, filter=validated_filter, **variables))
        subgraph = {key: [element for page in pages for element in page[key]] for key in ("nodes", "edges")}
        return {**subgraph, "undated": pages[0]["undated"]}

    def merge(self, *other_ids: str) -> Event:
        """Merge the events `other_ids` into this one. Their ids then resolve to this event."""
        query = f"mutation($ids: [ID!]!) {{ mergeEvents(ids: $ids) {{ {responses.EVENT_FIELDS} }} }}"
        return self._fetch_event(query, ids=[self.id, *other_ids])

    def split(self, *document_ids: str) -> Event:
        """Move the documents `document_ids` into a new event, and return the new event."""
        query = f"""mutation($id: ID!, $ids: [ID!]!) {{
            splitEvent(id: $id, documentIds: $ids) {{ {responses.EVENT_FIELDS} }}
        }}"""
        return self._fetch_event(query, ids=document_ids)

    def rename(self, title: str | None) -> Event:
        query = f"""mutation($id: ID!, $title: String) {{
            renameEvent(id: $id, title: $title) {{ {responses.EVENT_FIELDS} }}
        }}"""
        return self._fetch_event(query, title=title)

    def _list_after_comparison[Node](
        self, node_type: type[Node], field_name: str, filter: dict[str, Any]
    ) -> Listing[Node]:
        validate_filter(filter)
        self.compare()
        return fetch_listing(self._connection, node_type, field_name, filter, event_id=self.id)

    def _fetch_event(self, query: str, **variables: object) -> Event:
        (node,) = self._connection.execute_query(query, id=self.id, **variables).values()
        if not node:
            raise NotFoundError(f"No event has the id {self.id!r}.")
        return responses.parse_node(Event, node)
