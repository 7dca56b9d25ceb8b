"""Find the paths between two core words, and score them by how well their senses fit the words' contexts."""

import math
from dataclasses import dataclass, replace

from crossclaim.domain.definitions.justifications import DefinitionPath
from crossclaim.domain.definitions.synsets import Lemma, Relation, Role, Synset
from crossclaim.domain.text.caches import cache_by_text
from crossclaim.models.definitions.core_words import CoreWord, GraphEntry
from crossclaim.models.definitions.lexicon import Lexicon
from crossclaim.models.definitions.navigation import Navigator, SearchPath
from crossclaim.models.definitions.relatedness import Relatedness
from crossclaim.models.definitions.verbalization import verbalize_hop, verbalize_translation

_RELATEDNESS_WEIGHT = 4.0
_SENSE_MISMATCH_WEIGHT = 4.0
_MAX_SIMILARITY_MARGIN = 0.1
"""The largest similarity margin by which a good match with the context can reduce a cost."""
_MAX_CONCLUSIVE_COST = 0.3
"""The best path needs no sense comparison up to this cost, if it uses common senses."""
_MAX_COMMON_SENSE_COST = 1.0
"""A path whose search cost is below this counts as using common senses."""
_TOPIC_WEIGHT = 6.0
_MIN_TOPIC_SIMILARITY = 0.35
"""A path that quotes a gloss is penalized if the gloss is less similar than this to the claim."""
_SHORT_CLAIM_WORD_COUNT = 7
_MAX_ALTERNATIVE_SENSE_COUNT = 3
_MAX_SCORED_PATH_COUNT = 3
_APPROXIMATE_TRANSLATION_COST = 2.0
_TRANSLATION_COST = 0.6


@dataclass(frozen=True)
class ScoredPath:
    path: DefinitionPath
    cost: float


class PathScorer:
    def __init__(self, lexicon: Lexicon, relatedness: Relatedness, navigator: Navigator) -> None:
        self._lexicon, self._relatedness, self._navigator = lexicon, relatedness, navigator
        self.get_entry_senses = cache_by_text(1_000)(self._select_entry_senses)

    def find_paths(
        self, source: CoreWord, target: CoreWord, similarity: float, max_path_cost: float
    ) -> list[ScoredPath]:
        """Return the paths from `source` to `target` that cost at most `max_path_cost`, lowest cost first.

        A higher `similarity` of the two words lowers the cost of every path.
        """
        similarity_bonus = _RELATEDNESS_WEIGHT * (similarity - 0.5)
        max_search_cost = max_path_cost + similarity_bonus + _SENSE_MISMATCH_WEIGHT * _MAX_SIMILARITY_MARGIN
        candidates = [
            (search_path, source_entry, target_entry)
            for source_entry in source.entries
            for target_entry in target.entries
            for search_path in self._search_entries(source, source_entry, target, target_entry, max_search_cost)
        ]
        candidates.sort(key=lambda candidate: candidate[0].cost)
        scored_paths: dict[tuple[str, ...], ScoredPath] = {}
        for search_path, source_entry, target_entry in candidates[:_MAX_SCORED_PATH_COUNT]:
            cost = search_path.cost - similarity_bonus + self._compute_topic_cost(search_path, target)
            # Comparing senses requires embedding glosses, so it is done only where it can change the result.
            is_conclusive = (
                cost <= _MAX_CONCLUSIVE_COST and search_path.cost == candidates[0][0].cost < _MAX_COMMON_SENSE_COST
            )
            is_translated = source_entry.translation_step or target_entry.translation_step
            can_meet_limit = cost <= max_path_cost + 2 * _SENSE_MISMATCH_WEIGHT * _MAX_SIMILARITY_MARGIN
            if can_meet_limit and not (is_conclusive or is_translated):
                cost += self._compute_sense_mismatch_cost(search_path, source, source_entry, target, target_entry)
            path = self._build_definition_path(search_path, source, source_entry, target, target_entry)
            if cost <= max_path_cost and path.steps:
                scored_paths.setdefault(path.sentences, ScoredPath(path, cost))
            if is_conclusive and source.context != source.word.text:
                break
        return sorted(scored_paths.values(), key=lambda scored_path: scored_path.cost)

    def _search_entries(
        self,
        source: CoreWord,
        source_entry: GraphEntry,
        target: CoreWord,
        target_entry: GraphEntry,
        max_path_cost: float,
    ) -> list[SearchPath]:
        """Return the search paths between two graph entries. A translation that shares a sense needs no hops."""
        translation_steps = [entry.translation_step for entry in (source_entry, target_entry) if entry.translation_step]
        translation_cost = sum(
            _APPROXIMATE_TRANSLATION_COST if step.approximate else _TRANSLATION_COST for step in translation_steps
        )
        if max_path_cost < (0 if source_entry.lemma == target_entry.lemma else translation_cost):
            return []
        source_senses = self.get_entry_senses(source, source_entry)
        target_senses = self.get_entry_senses(target, target_entry)
        shared_senses = [
            (source_senses[synset_id] + target_senses[synset_id], synset_id)
            for synset_id in source_senses
            if synset_id in target_senses
        ]
        if (
            translation_steps
            and shared_senses
            and (source_entry.synset_id or target_entry.synset_id or source_entry.lemma == target_entry.lemma)
        ):
            cost, sense = min(shared_senses)
            lemma = source_entry.lemma if target_entry.translation_step else target_entry.lemma
            return [SearchPath(lemma, self._lexicon.get_synset(sense), (), cost)]
        if source_entry.lemma == target_entry.lemma or not source_senses or not target_senses:
            return []
        paths = self._navigator.search_paths(
            source_entry.lemma, source_senses, target_entry.lemma, target_senses, max_path_cost - translation_cost
        )
        return [replace(path, cost=path.cost + translation_cost) for path in paths]

    def _select_entry_senses(self, word: CoreWord, entry: GraphEntry) -> dict[str, float]:
        """Return the cost of each sense that `word` can have through `entry`, by synset id.

        In a context, only a capitalized word has capitalized senses, and a single word never has the sense of a famous
        person with the same name. The lowercase senses of a proper noun cost more.
        """
        sense_costs = self._navigator.get_sense_costs(entry.lemma)
        if entry.synset_id:
            return {entry.synset_id: sense_costs.get(entry.synset_id, 0.0)}
        is_inflected = not entry.lemma.text.startswith(word.word.text.lower().partition("'")[0])
        selected_senses = {}
        for sense, cost in sense_costs.items():
            synset = self._lexicon.get_synset(sense)
            is_instance = any(synset.iter_pointers(Relation.INSTANCE_OF))
            is_capitalized = entry.lemma.text not in synset.words and synset.category != "glossary"
            is_isolated = word.context == word.word.text
            if is_isolated or entry.translation_step or synset.category == "glossary":
                selected_senses[sense] = cost
            elif is_capitalized and word.word.text[0].isupper():
                if not (is_instance and (synset.category == "noun.person" or is_inflected) and not word.is_compound):
                    selected_senses[sense] = cost
            elif not is_capitalized:
                selected_senses[sense] = cost + (word.word_class == "p") * (1.0 if word.word.start else 0.4)
        return selected_senses

    def _compute_topic_cost(self, path: SearchPath, target: CoreWord) -> float:
        """Return the cost adjustment for a `path` that quotes a definition, or 0 if `target` has no context.

        A definition may contain the claim's word by chance, and more likely so in a long claim. The cost therefore
        rises with the length of the claim, and falls with the similarity of the definition to the claim.
        """
        quoting_hops = [
            hop for hop in path.hops if hop.segment and (hop.kind is not Role.SUPERTYPE or not hop.target_synset)
        ]
        if not quoting_hops or target.context == target.word.text:
            return 0.0
        similarity = self._relatedness.compute_similarities([_format_gloss(quoting_hops[0].synset)], target.context)[0]
        length_cost = math.log(max(len(target.context.split()) / _SHORT_CLAIM_WORD_COUNT, 1))
        return _TOPIC_WEIGHT * max(_MIN_TOPIC_SIMILARITY - similarity, -_MAX_SIMILARITY_MARGIN) + length_cost

    def _compute_sense_mismatch_cost(
        self, path: SearchPath, source: CoreWord, source_entry: GraphEntry, target: CoreWord, target_entry: GraphEntry
    ) -> float:
        """Return the cost incurred when other senses fit the endpoints' contexts better than the senses of `path`."""
        endpoints = [(source, source_entry.lemma, path.hops[0].synset.id)]
        if path.hops[-1].target_synset:
            endpoints.append((target, target_entry.lemma, path.synset.id))
        return _SENSE_MISMATCH_WEIGHT * sum(
            self._compute_alternative_margin(word, lemma, sense) for word, lemma, sense in endpoints
        )

    def _compute_alternative_margin(self, word: CoreWord, lemma: Lemma, sense: str) -> float:
        """Return how much more similar to `word.context` the best alternative sense of `lemma` is than `sense`."""
        sense_costs = self._navigator.get_sense_costs(lemma)
        plausible_senses = [
            synset_id
            for synset_id, cost in sense_costs.items()
            if synset_id != sense and cost <= sense_costs.get(sense, 0) + 0.7
        ]
        alternatives = plausible_senses[:_MAX_ALTERNATIVE_SENSE_COUNT]
        if not alternatives or word.context == word.word.text:
            return 0.0
        glosses = [_format_gloss(self._lexicon.get_synset(synset_id)) for synset_id in (sense, *alternatives)]
        sense_similarity, *alternative_similarities = self._relatedness.compute_similarities(glosses, word.context)
        return max(max(alternative_similarities) - sense_similarity, -_MAX_SIMILARITY_MARGIN)

    def _build_definition_path(
        self, path: SearchPath, source: CoreWord, source_entry: GraphEntry, target: CoreWord, target_entry: GraphEntry
    ) -> DefinitionPath:
        """Verbalize `path`. A non-English endpoint gets a translation step to the sense that `path` uses there."""
        steps = [verbalize_hop(hop, self._lexicon.word_statistics) for hop in path.hops]
        if source_entry.translation_step:
            lemma, sense = (source_entry.lemma, path.hops[0].synset) if path.hops else (path.word, path.synset)
            is_approximate = source_entry.translation_step.approximate
            steps.insert(0, verbalize_translation(source.word.text, lemma, sense, approximate=is_approximate))
        if target_entry.translation_step:
            is_approximate = target_entry.translation_step.approximate
            reverse_step = verbalize_translation(target.word.text, path.word, path.synset, approximate=is_approximate)
            steps.append(replace(reverse_step, source=reverse_step.target, target=reverse_step.source))
        return DefinitionPath(source.word, target.word, tuple(steps), path.contradicts)


def _format_gloss(synset: Synset) -> str:
    return f"{', '.join(synset.words[:3])}: {synset.definition.partition(';')[0][:90]}"
