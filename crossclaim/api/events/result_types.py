"""GraphQL types for the results of queries on an event. Resolvers return the domain dataclasses of the same names."""

import strawberry

from crossclaim.api.documents.types import Passage


@strawberry.type(description="A statement and its speaker. `passage` spans the full sentences that contain both.")
class Attribution:
    passage: Passage
    speaker: Passage
    statement: Passage


@strawberry.type(
    description="A causal, purpose or explanation relation. A causal satellite is the cause or the result of the "
    "nucleus. Any other satellite gives the reason for the nucleus."
)
class Reason:
    passage: Passage
    relation: str = strawberry.field(description="One of `causal`, `purpose` or `explanation`.")
    nucleus: Passage
    satellite: Passage


@strawberry.type
class Moment:
    passage: Passage
    date: str | None
    stated: bool = strawberry.field(
        description="True if the passage mentions `date`. Otherwise `date` is the report's publication date."
    )


@strawberry.type(
    description="A statement. `nucleus` is its main clause, and `echoes` lists similar passages from up to 8 other "
    "reports."
)
class Point:
    passage: Passage
    nucleus: Passage
    sources: int
    reports: int
    echoes: list[Passage]
