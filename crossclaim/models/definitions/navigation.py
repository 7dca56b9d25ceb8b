"""Distributional navigation: a depth-first search between two words, guided by relatedness to the target."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crossclaim.domain.definitions.synsets import Lemma, Relation, Role, Segment, Synset
from crossclaim.domain.text.caches import cache_by_text
from crossclaim.models.definitions.lexicon import Lexicon
from crossclaim.models.definitions.relatedness import Relatedness

SYNONYM = "synonym"
SIBLING = "sibling"
SUPERTYPE_KINDS = (Role.SUPERTYPE, Relation.HYPERNYM, Relation.INSTANCE_OF)

_HOP_COSTS: dict[str, float] = {
    SYNONYM: 0.2,
    Relation.DERIVATION: 0.3,
    Relation.ANTONYM: 0.3,
    Relation.INSTANCE_OF: 0.3,
    Relation.PART_OF: 0.4,
    Role.SUPERTYPE: 0.45,
    Relation.HYPERNYM: 0.5,
    Relation.ENTAILS: 0.5,
    Relation.CAUSES: 0.5,
    Relation.SIMILAR: 0.7,
    SIBLING: 0.8,
    Role.PURPOSE: 0.7,
    Role.DIFFERENTIA_QUALITY: 0.7,
    Role.DIFFERENTIA_EVENT: 0.7,
    Role.ORIGIN_LOCATION: 0.7,
    Role.EVENT_LOCATION: 0.9,
    Role.EVENT_TIME: 0.9,
    Role.ASSOCIATED_FACT: 1.3,
}
"""The cost that each kind of hop adds to a path. The other roles are not essential, and are not followed."""
_SENSE_COST_WEIGHT = 0.5
_EXCLUSIVE_CATEGORIES = tuple(
    f"noun.{kind}"
    for kind in (
        "animal",
        "plant",
        "time",
        "location",
        "object",
        "body",
        "food",
        "quantity",
        "attribute",
        "artifact",
        "substance",
    )
)
"""The noun categories in which sibling synsets are mutually exclusive."""


@dataclass(frozen=True)
class SearchLimits:
    """The paper's search parameters η, l and m, in that order."""

    min_similarity: float
    max_path_length: int
    max_path_count: int


@dataclass(frozen=True)
class Hop:
    """An edge from `source` in the sense `synset` to `target` in the sense `target_synset`, if that is known."""

    kind: str
    synset: Synset
    source: Lemma
    target: Lemma
    target_synset: Synset | None = None
    segment: Segment | None = None
    parent: Synset | None = None
    """The common hypernym, for a sibling hop."""


@dataclass(frozen=True)
class SearchPath:
    """A partial or complete path, which ends at `word` in the sense `synset`."""

    word: Lemma
    synset: Synset
    hops: tuple[Hop, ...]
    cost: float

    @property
    def contradicts(self) -> bool:
        return any(hop.kind in (Relation.ANTONYM, SIBLING) for hop in self.hops)

    def with_hop(self, hop: Hop, extra_cost: float = 0.0) -> SearchPath:
        """Return this path extended by `hop`, at the cost of `hop.kind` plus `extra_cost`."""
        return SearchPath(
            hop.target,
            hop.target_synset or self.synset,
            (*self.hops, hop),
            self.cost + _HOP_COSTS[hop.kind] + extra_cost,
        )


class Navigator:
    """A search that, unlike the paper's, keeps the word sense between hops and restricts the sequence of hop kinds.

    A path may follow supertype hops, then take one hop of another kind, followed at most by a synonym. This prevents
    semantic drift, as in the paper's path from "competition" through "winner" to "win".
    """

    def __init__(self, lexicon: Lexicon, relatedness: Relatedness, limits: SearchLimits) -> None:
        self._lexicon, self._relatedness, self._limits = lexicon, relatedness, limits
        self.get_sense_costs = cache_by_text(10_000)(self._compute_sense_costs)

    def search_paths(
        self,
        source: Lemma,
        source_senses: dict[str, float],
        target: Lemma,
        target_senses: dict[str, float],
        max_path_cost: float,
    ) -> list[SearchPath]:
        """Return paths from `source` to `target`, lowest cost first.

        `source_senses` and `target_senses` map the synset ids of each word to their costs.
        """
        start_senses = [(sense, cost) for sense, cost in reversed(source_senses.items()) if cost < max_path_cost]
        stack = [SearchPath(source, self._lexicon.get_synset(sense), (), cost) for sense, cost in start_senses]
        complete_paths: list[SearchPath] = []
        while stack and len(complete_paths) < self._limits.max_path_count:
            path = stack.pop()
            completions = self._iter_completions(path, target, target_senses)
            complete_paths += [
                completion for completion in completions if self._is_within_limits(completion, target, max_path_cost)
            ]
            if len(path.hops) < self._limits.max_path_length:
                successors = [successor for successor in self._iter_successors(path) if successor.cost <= max_path_cost]
                stack += self._rank_successors(successors, target, target_senses)
        return sorted(complete_paths, key=lambda path: path.cost)[: self._limits.max_path_count]

    def _compute_sense_costs(self, lemma: Lemma) -> dict[str, float]:
        """Return the cost of each sense of `lemma`: its weighted log rarity relative to the most frequent sense."""
        weights = {sense: count + 2 / rank for rank, (sense, count) in enumerate(self._lexicon.get_senses(lemma), 1)}
        return {
            sense: _SENSE_COST_WEIGHT * math.log(max(weights.values()) / weight) for sense, weight in weights.items()
        }

    def _rank_successors(
        self, successors: list[SearchPath], target: Lemma, target_senses: dict[str, float]
    ) -> list[SearchPath]:
        """Return the `successors` to expand, in stack order: rare words, common words, then those in `target_senses`.

        Common words are sorted by increasing similarity to `target`. Embedding a rare word is slower than expanding it,
        so a rare word is compared with `min_similarity` only once a path through it is complete.
        """
        complete_paths: list[SearchPath] = []
        common_word_paths: list[SearchPath] = []
        rare_word_paths: list[SearchPath] = []
        for path in successors:
            if path.synset.id in target_senses:
                complete_paths.append(path)
            elif path.hops[-1].kind in _EXPANDABLE_KINDS and not self._lexicon.word_statistics.is_vague(path.word):
                if self._relatedness.is_in_vocabulary(path.word.text):
                    common_word_paths.append(path)
                else:
                    rare_word_paths.append(path)
        similarities = self._compute_similarities([path.word for path in common_word_paths], target)
        ranked_pairs = sorted(zip(similarities, common_word_paths, strict=True), key=lambda pair: pair[0])
        similar_paths = [path for similarity, path in ranked_pairs if similarity > self._limits.min_similarity]
        return rare_word_paths + similar_paths + complete_paths

    def _is_within_limits(self, path: SearchPath, target: Lemma, max_path_cost: float) -> bool:
        if not (0 < len(path.hops) <= self._limits.max_path_length and path.cost <= max_path_cost):
            return False
        inner_words = [hop.target for hop in path.hops[:-1]]
        similarities = self._compute_similarities(inner_words, target)
        return all(similarity > self._limits.min_similarity for similarity in similarities)

    def _compute_similarities(self, words: list[Lemma], target: Lemma) -> list[float]:
        *texts, target_text = (self._lexicon.get_embedding_text(word.text) for word in [*words, target])
        return self._relatedness.compute_similarities(texts, target_text) if texts else []

    def _iter_successors(self, path: SearchPath) -> Iterator[SearchPath]:
        """Yield each extension of `path` by one permitted hop whose target sense is known."""
        synset, kinds = path.synset, [hop.kind for hop in path.hops]
        has_only_supertypes = all(kind in SUPERTYPE_KINDS for kind in kinds)
        if has_only_supertypes:
            yield from self._iter_supertype_paths(path)
        for pointer in synset.pointers:
            is_from_current_word = (
                not pointer.source_word or synset.words[pointer.source_word - 1].lower() == path.word.text
            )
            is_applicable = is_from_current_word or pointer.relation is Relation.ANTONYM
            if not (is_applicable and _can_follow_relation(pointer.relation, kinds)):
                continue
            target_synset = self._lexicon.get_synset(pointer.target)
            target_words = (
                target_synset.words[pointer.target_word - 1 :]
                if pointer.target_word
                else sorted(target_synset.words, key=path.word.text.__eq__)
            )
            word = Lemma(target_words[0].lower(), target_synset.pos)
            if pointer.relation is not Relation.PART_OF or any(synset.iter_pointers(Relation.INSTANCE_OF)):
                hop = Hop(pointer.relation, synset, path.word, word, target_synset)
                yield path.with_hop(hop, 0 if is_from_current_word else 0.3)

    def _iter_supertype_paths(self, path: SearchPath) -> Iterator[SearchPath]:
        """Yield the extensions of `path` to the supertypes named in its synset's definition.

        A supertype takes the sense that is an ancestor of the synset; for a glossary term, its most frequent sense.
        """
        synset = path.synset
        ancestor_ids = [ancestor.id for ancestor in self._lexicon.iter_ancestors(synset, 3)]
        for segment in synset.segments:
            for head in segment.heads if segment.role is Role.SUPERTYPE else ():
                senses = [synset_id for synset_id, _ in self._lexicon.get_senses(head)]
                default_sense = None if ancestor_ids or synset.pointers else next(iter(senses), None)
                sense = next((synset_id for synset_id in ancestor_ids if synset_id in senses), default_sense)
                if sense and head != path.word:
                    target_synset = self._lexicon.get_synset(sense)
                    yield path.with_hop(Hop(Role.SUPERTYPE, synset, path.word, head, target_synset, segment))

    def _iter_completions(
        self, path: SearchPath, target: Lemma, target_senses: dict[str, float]
    ) -> Iterator[SearchPath]:
        """Yield the complete paths to `target` that `path` gives directly, through a role or through a sibling."""
        synset, kinds = path.synset, [hop.kind for hop in path.hops]
        if synset.id in target_senses:
            yield self._end_at_target(replace(path, cost=path.cost + target_senses[synset.id]), target)
        elif len(kinds) <= 1 and all(kind in SUPERTYPE_KINDS for kind in kinds):
            yield from self._iter_role_paths(path, target, target_senses)
            if not kinds:
                yield from self._iter_sibling_paths(path, target, target_senses)

    def _end_at_target(self, path: SearchPath, target: Lemma) -> SearchPath:
        """Return `path` ending at the lemma `target`, which belongs to its last synset.

        A last hop that links whole synsets is redirected to `target`. Otherwise a synonym hop is added.
        """
        last_hop = path.hops[-1] if path.hops else None
        if path.word.text == target.text:
            return path
        if (
            last_hop
            and isinstance(last_hop.kind, Relation)
            and last_hop.kind not in (Relation.DERIVATION, Relation.ANTONYM)
        ):
            return replace(path, word=target, hops=(*path.hops[:-1], replace(last_hop, target=target)))
        return path.with_hop(Hop(SYNONYM, path.synset, path.word, target, path.synset))

    def _iter_role_paths(
        self, path: SearchPath, target: Lemma, target_senses: dict[str, float]
    ) -> Iterator[SearchPath]:
        """Yield the extensions of `path` to role head words that are `target` or a synonym of it."""
        for segment in path.synset.segments:
            for head in segment.heads if segment.role in _HOP_COSTS else ():
                hop = Hop(segment.role, path.synset, path.word, head, None, segment)
                if head.text == target.text:
                    mismatch_count = (head.pos != target.pos) + (segment.role is Role.SUPERTYPE)
                    yield path.with_hop(hop, 0.3 * mismatch_count + min(target_senses.values()))
                elif (
                    head.pos == target.pos
                    and _can_use_synonym(head, path)
                    and not self._lexicon.word_statistics.is_vague(head)
                ):
                    shared_senses = [
                        (cost + target_senses[synset_id], synset_id)
                        for synset_id, cost in self.get_sense_costs(head).items()
                        if synset_id in target_senses
                    ]
                    if shared_senses:
                        cost, sense = min(shared_senses)
                        resolved_hop = replace(hop, target_synset=self._lexicon.get_synset(sense))
                        yield self._end_at_target(path.with_hop(resolved_hop, cost), target)

    def _iter_sibling_paths(
        self, path: SearchPath, target: Lemma, target_senses: dict[str, float]
    ) -> Iterator[SearchPath]:
        """Yield the extensions of `path` to the lowest-cost sense of `target`, if the two synsets share a parent.

        Siblings in a concrete category are mutually exclusive. Two kinds of person or of act need not be.
        """
        if path.synset.category in _EXCLUSIVE_CATEGORIES and target_senses and path.cost < 0.3:
            target_synset = self._lexicon.get_synset(min(target_senses, key=target_senses.__getitem__))
            target_parent_ids = [ancestor.id for ancestor in self._lexicon.iter_ancestors(target_synset, 1)]
            for parent in self._lexicon.iter_ancestors(path.synset, 1):
                if parent.id in target_parent_ids and not set(target_synset.words) & set(path.synset.words):
                    yield path.with_hop(Hop(SIBLING, path.synset, path.word, target, target_synset, parent=parent))


_EXPANDABLE_KINDS = (*SUPERTYPE_KINDS, Relation.PART_OF, Relation.DERIVATION, Relation.SIMILAR)
"""The kinds of hop after which the search continues."""


def _can_use_synonym(head: Lemma, path: SearchPath) -> bool:
    """Return whether a synonym may replace `head`, a head word in the definition at the end of `path`.

    A verb in the definition of a noun is too weakly related to the noun for its synonyms to count.
    """
    return head != path.word and (head.pos != "v" or path.synset.pos == "v")


def _can_follow_relation(relation: Relation, previous_kinds: list[str]) -> bool:
    """Return whether a hop along `relation` is permitted after hops of `previous_kinds`."""
    if relation in SUPERTYPE_KINDS:
        return all(kind in SUPERTYPE_KINDS for kind in previous_kinds) or previous_kinds == [Relation.DERIVATION]
    if relation is Relation.PART_OF:
        return all(kind is Relation.PART_OF for kind in previous_kinds)
    if relation is Relation.DERIVATION:
        return previous_kinds in ([], [Relation.PART_OF])
    if relation is Relation.ANTONYM:
        return previous_kinds in ([], [Relation.SIMILAR], [Relation.HYPERNYM])
    return previous_kinds in ([], [Relation.HYPERNYM]) and (relation is not Relation.SIMILAR or not previous_kinds)
