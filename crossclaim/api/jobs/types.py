"""GraphQL types for ingestion."""

from asyncio import to_thread
from collections.abc import Sequence
from typing import Any

import strawberry

from crossclaim.api.graphql.context import Info
from crossclaim.domain.jobs import ItemState

strawberry.enum(ItemState)


@strawberry.input
class TreeNodeInput:
    first: int
    split: int
    stop: int
    nuclearity: str
    relation: str


@strawberry.input(description="A custom RST tree: EDUs as [start, end] offset pairs, and a binary tree over them.")
class TreeInput:
    edus: list[list[int]]
    nodes: list[TreeNodeInput]


@strawberry.input
class DocumentInput:
    text: str
    id: strawberry.ID | None = None
    url: str | None = None
    event: strawberry.ID | None = None
    title: str | None = None
    source: str | None = None
    language: str | None = None
    published: str | None = None
    fetched: str | None = strawberry.field(
        default=None, description="The time at which the text was fetched. Defaults to the current time."
    )
    teaser: bool = strawberry.field(
        default=False, description="True if the text is only a summary. A summary never replaces a stored report."
    )
    rst: TreeInput | None = None


@strawberry.input
class FileInput:
    name: str = strawberry.field(description="The file name. Its extension determines the format.")
    content: str = strawberry.field(description="The file content, base64-encoded.")


@strawberry.type
class Feed:
    url: str
    minutes: float
    checked: str | None
    error: str | None = strawberry.field(description="The error from the last poll, or null if there was none.")


@strawberry.type
class JobItem:
    index: int = strawberry.field(description="The document's index in the submitted list.")
    document_id: strawberry.ID | None
    state: ItemState
    cause: str | None


@strawberry.type
class Job:
    id: strawberry.ID
    done: bool = strawberry.field(
        description="True when no item is queued: each has failed, been cancelled, or been linked and assigned to an "
        "event."
    )
    queued: int
    added: int
    updated: int
    unchanged: int
    failed: int
    cancelled: int
    created: str
    items: list[JobItem]

    @strawberry.field(description="The reason that the job is paused, such as a full disk. Null if it is not paused.")
    async def paused(self, info: Info) -> str | None:
        return None if self.done else await to_thread(info.context.services.administration.get_pause_reason)

    @classmethod
    async def load_by_ids(cls, info: Info, ids: Sequence[str]) -> list["Job | None"]:
        jobs = await info.context.job_loader.load_many(ids)
        info.context.add_cost(sum(len(job.items) for job in jobs if job))
        rows: list[Any] = [job and vars(job) | job.counts for job in jobs]
        return [cls(done=not row["queued"], **row) if row else None for row in rows]
