"""GraphQL types for relations between statements. Resolvers return the domain dataclasses of the same names."""

import strawberry

from crossclaim.api.documents.types import Passage


@strawberry.type(description="A passage with its speaker, and its report's source and publication date.")
class Statement:
    passage: Passage
    speaker: str | None
    source: str | None
    published: str | None


@strawberry.type
class Disagreement:
    kind: str = strawberry.field(
        description="`updates` if `other` is later and supersedes `one`, otherwise `contradicts`."
    )
    about: str = strawberry.field(
        description="The conflict type: a casualty type such as `deaths`, or `figure`, `date`, `negation`, `name` or "
        "`wording`."
    )
    one: Statement
    other: Statement
    pairs: int = strawberry.field(description="The number of passage pairs that have this same conflict.")


@strawberry.type
class Count:
    value: float
    bound: str | None = strawberry.field(description="The value's qualifier: `at least`, `at most`, `about` or null.")
    statement: Statement


@strawberry.type(
    description="The differing values reported for one quantity, sorted by publication time and then by ascending "
    "value."
)
class Series:
    name: str
    counts: list[Count]


@strawberry.type(
    description="A typed edge between two statements. For the directed kinds, `source` elaborates or updates `target`."
)
class StatementEdge:
    kind: str = strawberry.field(description="One of `same`, `elaborates`, `contradicts` or `updates`.")
    source: Passage
    target: Passage
