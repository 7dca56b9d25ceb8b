"""Add and remove custom dictionary entries: glossaries, and wordnets of other languages."""

from collections.abc import Callable
from pathlib import Path

from crossclaim.domain.definitions.synsets import Addition, Lemma, Synset
from crossclaim.domain.errors import BadInputError, NotFoundError
from crossclaim.domain.inputs import Glossary
from crossclaim.graphdb.definitions.dictionary import (
    create_glossary,
    delete_glossary,
    delete_wordnet,
    list_dictionary_additions,
    list_glossary_synset_ids,
    upsert_wordnet,
)
from crossclaim.graphdb.definitions.synsets import create_synsets, delete_lemmas, get_synsets, merge_lemmas
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.ingest.formats.wordnets import parse_wordnet
from crossclaim.models.definitions.labels import format_spans, tokenize_text
from crossclaim.models.definitions.lexicon import normalize_term
from crossclaim.models.loader import Models


class DictionaryEditor:
    """Adds and removes glossaries and wordnets. Use it from the model thread.

    `marker_path` is a file that exists while the store has any.
    """

    def __init__(self, store: GraphStore, models: Models, marker_path: Path) -> None:
        self._store, self._models, self._marker_path = store, models, marker_path

    def add_glossary(self, glossary: Glossary, *, replace: bool) -> Addition:
        """Store `glossary`. Adding the same entries again changes nothing.

        Raise BadInputError if that would drop entries of a stored glossary with the same name, unless `replace` is set.
        """
        new_synsets = self._build_tagged_synsets(glossary)
        term_lemmas = [Lemma(normalize_term(synset.words[0]), synset.pos) for synset in new_synsets]
        head_lemmas = [head for synset in new_synsets for segment in synset.segments for head in segment.heads]

        def write_glossary(tx: Transaction) -> None:
            stored_synsets = get_synsets(tx, list_glossary_synset_ids(tx, glossary.name)).values()
            stored_entries = {(synset.words, synset.definition) for synset in stored_synsets}
            new_entries = {(synset.words, synset.definition) for synset in new_synsets}
            if not replace and stored_entries - new_entries:
                raise BadInputError(
                    f"A glossary named {glossary.name!r} has other terms. "
                    "Use another name, or ask to replace it (--replace)."
                )
            self._remove_glossary(tx, glossary.name)
            merge_lemmas(tx, sorted({*term_lemmas, *head_lemmas}))
            create_synsets(tx, new_synsets, [[(lemma, 0, 0)] for lemma in term_lemmas])
            create_glossary(tx, glossary.name, [synset.id for synset in new_synsets])

        self._apply_change(write_glossary)
        return Addition("glossary", glossary.name, len(new_synsets), None)

    def add_wordnet(self, content: str) -> Addition:
        """Parse and store the wordnet in `content`, replacing any of the same language."""
        wordnet = parse_wordnet(content, self._models.wordnet.has_synset)
        self._apply_change(
            lambda tx: upsert_wordnet(tx, wordnet.language, wordnet.attribution, wordnet.synset_ids_by_word)
        )
        return Addition("wordnet", wordnet.language, len(wordnet.synset_ids_by_word), wordnet.attribution)

    def remove_addition(self, kind: str, name: str) -> None:
        """Remove the glossary or wordnet `name`, as `kind` selects. Raise NotFoundError if it does not exist."""

        def delete_addition(tx: Transaction) -> None:
            if not (self._remove_glossary if kind == "glossary" else delete_wordnet)(tx, name):
                raise NotFoundError(f"There is no {kind} named {name!r}.")

        self._apply_change(delete_addition)

    def _apply_change(self, callback: Callable[[Transaction], None]) -> None:
        """Run `callback` under the dictionary lock.

        The marker file is created before the change and removed after it, so that a crash can leave a stale marker,
        which is harmless, but never a missing one.
        """
        self._marker_path.touch()
        try:
            self._store.execute_dictionary_write(callback)
        finally:
            self.sync_marker()

    def sync_marker(self) -> None:
        """Create the marker file if the store has a glossary or wordnet, else delete it."""
        if self._store.execute_read(list_dictionary_additions):
            self._marker_path.touch()
        else:
            self._marker_path.unlink(missing_ok=True)

    def _remove_glossary(self, tx: Transaction, name: str) -> bool:
        """Delete a glossary and its unused lemmas that are not in WordNet. Return whether it existed."""
        was_removed, unused_lemmas = delete_glossary(tx, name)
        delete_lemmas(tx, [lemma for lemma in unused_lemmas if not self._models.wordnet.get_senses(lemma)])
        return was_removed

    def _build_tagged_synsets(self, glossary: Glossary) -> list[Synset]:
        """Return a synset with semantic roles for each distinct entry.

        A definition that starts with "to" defines a verb. A term can be a head word in another entry's definition.
        """
        entries = dict.fromkeys((entry.term, entry.definition) for entry in glossary.entries)
        untagged_synsets = []
        for number, (term, definition) in enumerate(entries, 1):
            pos, word = ("v", term.removeprefix("to ")) if definition.lower().startswith("to ") else ("n", term)
            untagged_synsets.append(Synset(f"glossary/{glossary.name}/{number}", pos, (word,), definition, "glossary"))
        token_lists = [tokenize_text(synset.definition) for synset in untagged_synsets]
        # The tagger was trained on WordNet's definitions, which start in lower case.
        word_lists = [[tokens[0][0].lower(), *(token[0] for token in tokens[1:])] for tokens in token_lists]
        tags = self._models.tagger.tag_texts(
            [(words, synset.pos) for words, synset in zip(word_lists, untagged_synsets, strict=True)]
        )
        lexicon = self._models.lexicon.with_additions(untagged_synsets, {})
        return [
            lexicon.with_roles(synset, format_spans(tokens, roles), word_classes)
            for synset, tokens, (roles, word_classes) in zip(untagged_synsets, token_lists, tags, strict=True)
        ]
