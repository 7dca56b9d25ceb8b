"""Read and write the dictionary's state: WordNet's load progress, and the user's glossaries and wordnets."""

from collections.abc import Mapping, Sequence

from crossclaim.domain.definitions.synsets import Addition, Lemma
from crossclaim.graphdb.definitions.synsets import SYNSET_ROLES_PATTERN, parse_lemma_id
from crossclaim.graphdb.store import Transaction

_DICTIONARY_NODE = "(dictionary:Dictionary {id: 'crossclaim'})"


def get_dictionary_progress(tx: Transaction) -> tuple[int, int] | None:
    """Return the completed and total numbers of load steps, or None if loading was never requested."""
    query = f"MATCH {_DICTIONARY_NODE} RETURN dictionary.done, dictionary.total"
    completed_count, step_count = tx.run(query).values()[0]
    return None if step_count is None else (completed_count, step_count)


def set_dictionary_progress(tx: Transaction, completed_count: int, step_count: int) -> None:
    query = f"MATCH {_DICTIONARY_NODE} SET dictionary.done = $completed_count, dictionary.total = $step_count"
    tx.run(query, completed_count=completed_count, step_count=step_count).consume()


def get_dictionary_revision(tx: Transaction) -> int:
    """Return a counter that increases whenever a glossary or wordnet is added or removed."""
    return tx.run(f"MATCH {_DICTIONARY_NODE} RETURN dictionary.revision").value()[0]


def increment_dictionary_revision(tx: Transaction) -> None:
    tx.run(f"MATCH {_DICTIONARY_NODE} SET dictionary.revision = dictionary.revision + 1").consume()


def list_dictionary_additions(tx: Transaction) -> list[Addition]:
    """Return the user's glossaries and wordnets, sorted by kind and name."""
    query = """MATCH (glossary:Glossary)
               RETURN 'glossary' AS kind, glossary.id AS name, COUNT { (glossary)-[:DEFINES]->() } AS size,
                   null AS credit
               UNION MATCH (wordnet:Wordnet)
               RETURN 'wordnet' AS kind, wordnet.id AS name, size(wordnet.words) AS size, wordnet.credit AS credit"""
    return sorted((Addition(*row) for row in tx.run(query)), key=lambda addition: (addition.kind, addition.name))


def create_glossary(tx: Transaction, name: str, synset_ids: Sequence[str]) -> None:
    query = """CREATE (glossary:Glossary {id: $name}) WITH glossary
               MATCH (synset:Synset) WHERE synset.id IN $ids CREATE (glossary)-[:DEFINES]->(synset)"""
    tx.run(query, name=name, ids=list(synset_ids)).consume()
    increment_dictionary_revision(tx)


def list_glossary_synset_ids(tx: Transaction, name: str | None = None) -> list[str]:
    """Return the synset ids of the glossary `name`, or of all glossaries if `name` is None."""
    query = "MATCH (glossary:Glossary)-[:DEFINES]->(synset) WHERE $name IS NULL OR glossary.id = $name RETURN synset.id"
    return tx.run(query, name=name).value()


def delete_glossary(tx: Transaction, name: str) -> tuple[bool, list[Lemma]]:
    """Delete a glossary and its synsets. Return whether it existed, and its lemmas that now have no edges."""
    query = f"""
    MATCH (glossary:Glossary {{id: $name}})-[:DEFINES]->(synset)
    WITH glossary, synset, [{SYNSET_ROLES_PATTERN} | role] AS roles, [(lemma)-[:SENSE]->(synset) | lemma] AS lemmas
    FOREACH (role IN roles | DETACH DELETE role)
    DETACH DELETE synset, glossary
    WITH lemmas UNWIND lemmas AS lemma WITH DISTINCT lemma
    RETURN lemma.id, EXISTS {{ (lemma)--() }}"""
    rows = tx.run(query, name=name).values()
    increment_dictionary_revision(tx)
    return bool(rows), [parse_lemma_id(identifier) for identifier, is_used in rows if not is_used]


def upsert_wordnet(
    tx: Transaction, language: str, credit: str, synset_ids_by_word: Mapping[str, Sequence[str]]
) -> None:
    """Create or replace the wordnet of `language`.

    Words and their synset ids are parallel arrays on one node, because they are always read in full.
    """
    query = "MERGE (wordnet:Wordnet {id: $language}) SET wordnet += {credit: $credit, words: $words, synsets: $synsets}"
    synset_id_strings = [" ".join(dict.fromkeys(ids)) for ids in synset_ids_by_word.values()]
    tx.run(query, language=language, credit=credit, words=list(synset_ids_by_word), synsets=synset_id_strings).consume()
    increment_dictionary_revision(tx)


def delete_wordnet(tx: Transaction, language: str) -> bool:
    """Delete the wordnet of `language`, and return whether it existed."""
    increment_dictionary_revision(tx)
    return bool(tx.run("MATCH (wordnet:Wordnet {id: $id}) DELETE wordnet RETURN 1", id=language).value())


def get_translations(tx: Transaction) -> dict[str, dict[str, list[str]]]:
    """Return the user's wordnets as a mapping from language to word to synset ids."""
    rows = tx.run("MATCH (wordnet:Wordnet) RETURN wordnet.id, wordnet.words, wordnet.synsets")
    return {language: dict(zip(words, map(str.split, synsets), strict=True)) for language, words, synsets in rows}
