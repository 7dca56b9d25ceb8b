"""The filter and pagination arguments that the list fields share."""

from dataclasses import dataclass

import strawberry

from crossclaim.api.graphql.context import Info
from crossclaim.api.graphql.pagination import Page
from crossclaim.domain import inputs
from crossclaim.domain.aggregates import EventMembers
from crossclaim.usecases.documents import DocumentSelection


@strawberry.input(description="Selects reports. An empty `languages` or `sources` list matches no reports.")
class Filter:
    since: str | None = strawberry.field(
        default=None, description="The earliest publication date (inclusive), such as 2024-03-04."
    )
    until: str | None = strawberry.field(default=None, description="The latest publication date (inclusive).")
    languages: list[str] | None = None
    sources: list[str] | None = None
    copies: bool = strawberry.field(default=True, description="If false, excludes copies and translations.")


@dataclass(frozen=True)
class ListArguments:
    """The validated filter and page of one list field."""

    info: Info
    page: Page
    selection: DocumentSelection

    @classmethod
    async def from_graphql(
        cls, info: Info, filter: Filter | None, first: int | None, after: str | None
    ) -> ListArguments:
        page = Page.from_arguments(first, after, await info.context.snapshot_loader.load(()))
        document_filter = inputs.validate_record(inputs.Filter, vars(filter) if filter else {})
        return cls(info, page, DocumentSelection(document_filter, page.snapshot))

    async def load_members(self, event_id: str) -> EventMembers:
        """Return the event's documents that pass the filter."""
        return await self.info.context.member_loader.load((event_id, self.selection))
