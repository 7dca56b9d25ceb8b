"""Cursor pagination with Relay connections.

A cursor encodes its item's sort key and a snapshot: the serial number of the last stored document when the first page
was requested. Later pages exclude newer documents, so no item is repeated or skipped during ingestion.
"""

import base64
import binascii
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any

import strawberry

from crossclaim.domain.errors import BadInputError
from crossclaim.ingest.export.csv_writer import to_csv

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000
UNDATED_DESCRIPTION = "The number of reports that a date filter excluded because they have no date."


@strawberry.type
class PageInfo:
    has_next_page: bool
    has_previous_page: bool
    start_cursor: str | None
    end_cursor: str | None


@strawberry.type
class Edge[Node]:
    cursor: str
    node: Node


@strawberry.type
class Connection[Node]:
    edges: list[Edge[Node]]
    nodes: list[Node]
    page_info: PageInfo
    undated: int = strawberry.field(description=UNDATED_DESCRIPTION)

    @strawberry.field(description="This page as CSV, with cells escaped to prevent formula injection.")
    def csv(self) -> str:
        return to_csv(self.nodes)


@dataclass(frozen=True)
class Page:
    """A requested page: up to `size` items that follow the sort key `after_key`, which is empty for the first page.

    >>> page = Page.from_arguments(first=2, after=None)
    >>> keys = page.select_keys(["bbc-1", "reuters-1", "afp-1", "dpa-1"])
    >>> connection = page.build_connection(keys, nodes=keys)
    >>> connection.nodes, connection.page_info.has_next_page
    (['afp-1', 'bbc-1'], True)
    >>> Page.from_arguments(first=2, after=connection.page_info.end_cursor).after_key
    'bbc-1'
    """

    size: int
    after_key: str
    snapshot: int

    @classmethod
    def from_arguments(cls, first: int | None, after: str | None, snapshot: int = 0) -> Page:
        """Validate `first` and decode the cursor `after`. A cursor's snapshot replaces `snapshot`, if it is lower."""
        size = DEFAULT_PAGE_SIZE if first is None else first
        if not 0 <= size <= MAX_PAGE_SIZE:
            raise BadInputError(f"first is {size}, and must be from 0 to {MAX_PAGE_SIZE}.")
        if not after:
            return cls(size, "", snapshot)
        try:
            serial, key = base64.b64decode(after, validate=True).decode().split(":", 1)
            return cls(size, key, min(abs(int(serial)), snapshot))
        except binascii.Error, ValueError:
            raise BadInputError("after is not a cursor from this list.") from None

    @property
    def limit(self) -> int:
        """The number of keys to fetch. The one extra key shows whether there is a next page."""
        return self.size + 1

    def slice_ranked_ids(self, ranked_ids: Sequence[str]) -> Sequence[str]:
        """Return up to `limit` ids that follow `after_key` in `ranked_ids`, a complete list with a fixed order."""
        if self.after_key and self.after_key not in ranked_ids:
            raise BadInputError("after is not a cursor from this list.")
        start_index = ranked_ids.index(self.after_key) + 1 if self.after_key else 0
        return ranked_ids[start_index : start_index + self.limit]

    def select_keys(self, keys: Iterable[str]) -> list[str]:
        """Return the `limit` smallest of `keys` that are greater than `after_key`, in ascending order."""
        return nsmallest(self.limit, (key for key in keys if key > self.after_key))

    def build_page_info(self, keys: Sequence[str]) -> PageInfo:
        page_keys = keys[: self.size]
        return PageInfo(
            has_next_page=len(keys) > self.size,
            has_previous_page=bool(self.after_key),
            start_cursor=self._encode_cursor(page_keys[0]) if page_keys else None,
            end_cursor=self._encode_cursor(page_keys[-1]) if page_keys else None,
        )

    def build_connection(self, keys: Sequence[str], nodes: Sequence[Any], undated_count: int = 0) -> Connection[Any]:
        """Pair `keys` with `nodes`. Skip a node that is None, which was deleted after its key was read."""
        pairs = zip(keys[: self.size], nodes, strict=False)
        edges = [Edge(cursor=self._encode_cursor(key), node=node) for key, node in pairs if node is not None]
        return Connection(
            edges=edges,
            nodes=[edge.node for edge in edges],
            page_info=self.build_page_info(keys),
            undated=undated_count,
        )

    def _encode_cursor(self, key: str) -> str:
        return base64.b64encode(f"{self.snapshot}:{key}".encode()).decode()


def build_score_key(score: float, tiebreaker: str) -> str:
    """Return a key that sorts by descending `score`, which must be below 9, and then by `tiebreaker`.

    >>> sorted([build_score_key(0.25, "flood"), build_score_key(0.75, "ferry")])
    ['8.25000 ferry', '8.75000 flood']
    """
    return f"{9 - score:.5f} {tiebreaker}"
