"""GraphQL types for the definition graph."""

from collections.abc import Sequence

import strawberry

from crossclaim.api.graphql.context import Info
from crossclaim.domain.definitions import synsets
from crossclaim.ingest.export.turtle import to_turtle


@strawberry.type(description="The span of a definition, from `start` to `end` (exclusive), that has one semantic role.")
class RoleNode:
    role: str
    text: str
    start: int
    end: int
    head_words: list[str]
    parent: int | None = strawberry.field(
        description="The index of the parent role in `roles`, or null if the parent is the synset."
    )


@strawberry.type
class RelatedSynset:
    relation: str
    synset_id: strawberry.ID

    @strawberry.field
    async def synset(self, info: Info) -> "Synset | None":
        return (await Synset.load_by_ids(info, [self.synset_id]))[0]


@strawberry.type
class Synset:
    id: strawberry.ID
    part_of_speech: str
    words: list[str]
    gloss: str
    whole: strawberry.Private[synsets.Synset]
    """The domain object. `Connection.csv` derives column names from this attribute's name."""

    @classmethod
    async def load_by_ids(cls, info: Info, ids: Sequence[str]) -> list["Synset | None"]:
        info.context.add_cost(4 * len(ids))
        domain_synsets = await info.context.synset_loader.load_many(ids)
        return [cls._from_domain(synset) if synset else None for synset in domain_synsets]

    @classmethod
    def _from_domain(cls, synset: synsets.Synset) -> "Synset":
        return cls(
            id=strawberry.ID(synset.id),
            part_of_speech=synset.pos,
            words=list(synset.words),
            gloss=synset.definition,
            whole=synset,
        )

    @strawberry.field
    def roles(self) -> list[RoleNode]:
        return [
            RoleNode(
                role=segment.role,
                text=self.gloss[segment.start : segment.end],
                start=segment.start,
                end=segment.end,
                head_words=[head.text for head in segment.heads],
                parent=self.whole.find_parent_index(index),
            )
            for index, segment in enumerate(self.whole.segments)
        ]

    @strawberry.field
    def related(self) -> list[RelatedSynset]:
        return [
            RelatedSynset(relation=pointer.relation, synset_id=strawberry.ID(pointer.target))
            for pointer in self.whole.pointers
        ]

    @strawberry.field(
        description="The synset as RDF Turtle, with the prefixes `rdfs:` and `dsr:` (`urn:crossclaim:role:`)."
    )
    def turtle(self) -> str:
        return to_turtle(self.whole)


@strawberry.type(description="An added glossary or wordnet. `name` is the glossary's name or the wordnet's language.")
class Addition:
    kind: str
    name: str
    size: int
    credit: str | None


@strawberry.input
class GlossaryEntry:
    term: str
    definition: str
