"""GraphQL types for definition paths."""

import strawberry

from crossclaim.domain.definitions import justifications


@strawberry.type(
    description="A word at offsets `start` to `end` (exclusive) in the claim, or in `document` if that is set."
)
class Word:
    text: str
    start: int
    end: int
    document: strawberry.ID | None
    stored: bool

    @classmethod
    def from_domain(cls, word: justifications.Word) -> "Word":
        return cls(stored=isinstance(word.document, str), **vars(word))


@strawberry.type
class Step:
    source: str
    target: str
    role: str = strawberry.field(
        description="A semantic role, a WordNet relation, `synonym`, `sibling` or `translation`."
    )
    synset: strawberry.ID | None
    gloss: str | None
    sentence: str
    approximate: bool = strawberry.field(
        description="True if the step is based on encoder similarity instead of a dictionary entry."
    )


@strawberry.type
class DefinitionPath:
    source: Word
    target: Word
    steps: list[Step]
    sentences: list[str]
    contradicts: bool

    @classmethod
    def from_domain(cls, path: justifications.DefinitionPath) -> "DefinitionPath":
        return cls(
            source=Word.from_domain(path.source),
            target=Word.from_domain(path.target),
            steps=[Step(**vars(step)) for step in path.steps],
            sentences=list(path.sentences),
            contradicts=path.contradicts,
        )


@strawberry.type
class Justification:
    paths: list[DefinitionPath]
    sentences: list[str]
    unexplained: list[Word] = strawberry.field(
        description="The claim's core words that have neither a match in the evidence nor a definition path."
    )
    entailed: bool = strawberry.field(description="Whether the paths establish entailment. Set only by `justify`.")
    reason: str | None = strawberry.field(description="The reason that no path or no entailment was found.")

    @classmethod
    def from_domain(cls, justification: justifications.Justification) -> "Justification":
        return cls(
            paths=[DefinitionPath.from_domain(path) for path in justification.paths],
            sentences=list(justification.sentences),
            unexplained=[Word.from_domain(word) for word in justification.unexplained],
            entailed=justification.entailed,
            reason=justification.reason,
        )
