"""Read the synsets of the stored definition graph, and list the user's additions to it."""

from collections.abc import Mapping, Sequence

from crossclaim.domain.definitions.synsets import Addition, Lemma, Synset
from crossclaim.graphdb.definitions.dictionary import list_dictionary_additions
from crossclaim.graphdb.definitions.synsets import get_synsets, list_lemma_senses, list_synset_ids
from crossclaim.graphdb.store import GraphStore


class DictionaryCatalog:
    """WordNet's synsets are complete only after `DictionaryLoader` has finished."""

    def __init__(self, store: GraphStore) -> None:
        self._read = store.execute_read

    def get_synsets(self, ids: Sequence[str]) -> Mapping[str, Synset]:
        return self._read(get_synsets, ids)

    def list_synset_ids(self, after_id: str, limit: int) -> list[str]:
        return self._read(list_synset_ids, after_id, limit)

    def list_sense_ids(self, word: str) -> list[str]:
        """Return the ids of the synsets of `word` in every part of speech, most frequent first."""
        lemmas = [Lemma(" ".join(word.lower().split()), pos) for pos in "nvar"]
        return [synset_id for synset_id, _ in self._read(list_lemma_senses, lemmas)]

    def list_additions(self) -> list[Addition]:
        return self._read(list_dictionary_additions)
