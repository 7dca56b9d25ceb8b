"""Value types for justifications: paths through the definition graph from words of a text to words of a claim."""

from dataclasses import dataclass

TRANSLATION_ROLE = "translation"


@dataclass(frozen=True)
class Word:
    """A word at offsets `start:end` of its document. `document` is None for a word of the claim."""

    text: str
    start: int
    end: int
    document: str | int | None = None


@dataclass(frozen=True)
class Step:
    """One edge of a path. `role` is a semantic role, a WordNet relation, `synonym`, `sibling` or `translation`."""

    source: str
    target: str
    role: str
    synset: str | None
    gloss: str | None
    sentence: str
    approximate: bool = False


@dataclass(frozen=True)
class DefinitionPath:
    source: Word
    target: Word
    steps: tuple[Step, ...]
    contradicts: bool = False

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(step.sentence for step in self.steps)


@dataclass(frozen=True)
class Justification:
    paths: tuple[DefinitionPath, ...] = ()
    sentences: tuple[str, ...] = ()
    unexplained: tuple[Word, ...] = ()
    """The claim's core words that neither occur in the text nor are reached by a path from it."""
    entailed: bool = False
    """The result of the paper's entailment rule, which uses only the paths. It never affects a verdict."""
    reason: str | None = None
    """Why there is no path, or why the paths do not establish entailment."""

    @property
    def label(self) -> str:
        return "entailment" if self.entailed else "not_entailment"
