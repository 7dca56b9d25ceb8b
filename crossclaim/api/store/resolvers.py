"""GraphQL queries and mutations for the store's change log, status and reindexing."""

from asyncio import to_thread

import strawberry

from crossclaim.api.graphql.context import Info
from crossclaim.api.graphql.pagination import Connection, Edge, Page, PageInfo
from crossclaim.domain.errors import BadInputError


@strawberry.type
class Change:
    cursor: str
    kind: str = strawberry.field(
        description="One of `added`, `updated`, `deleted`, `merged`, `split`, `renamed` or `disagreement`."
    )
    at: str
    event: strawberry.ID
    document: strawberry.ID | None
    other: strawberry.ID | None = strawberry.field(
        description="The id of the merged event (`merged`), the original event (`split`) or the conflicting document "
        "(`disagreement`)."
    )


@strawberry.type
class Status:
    release: str
    documents: int
    events: int
    queued: int
    failed: int
    uncompared: int
    outdated: int = strawberry.field(
        description="The number of reports analyzed by a different model version. `reindex` reduces it to 0."
    )
    feeds: int
    workers: int
    paused: str | None = strawberry.field(description="The reason that ingest is paused. Null if it is not paused.")


@strawberry.type
class StoreQuery:
    @strawberry.field(
        description="The changes after the cursor `since`, oldest first. To poll, pass `endCursor` as the next `since`."
    )
    async def changes(
        self, info: Info, since: str | None = None, first: int | None = None, after: str | None = None
    ) -> Connection[Change]:
        page_size = Page.from_arguments(first, None).size
        cursor = after or since or "0"
        if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 19):
            raise BadInputError("since is not a cursor of changes. Omit it to start from the first change.")
        log_entries = await to_thread(info.context.services.administration.list_changes, int(cursor), page_size + 1)
        info.context.add_cost(len(log_entries))
        nodes = [Change(**vars(entry)) for entry in log_entries[:page_size]]
        page_info = PageInfo(
            has_next_page=len(log_entries) > page_size,
            has_previous_page=cursor != "0",
            start_cursor=nodes[0].cursor if nodes else None,
            end_cursor=nodes[-1].cursor if nodes else cursor,
        )
        edges = [Edge(cursor=node.cursor, node=node) for node in nodes]
        return Connection(edges=edges, nodes=nodes, page_info=page_info, undated=0)

    @strawberry.field
    async def status(self, info: Info) -> Status:
        return Status(**vars(await to_thread(info.context.services.administration.get_status)))


@strawberry.type
class StoreMutation:
    @strawberry.mutation(
        description="Starts reanalyzing all outdated reports in the background. `status` shows the progress."
    )
    async def reindex(self, info: Info) -> bool:
        await info.context.run_write(info.context.services.administration.start_reindex)
        return True
