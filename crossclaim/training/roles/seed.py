"""Generate the seed labels: `python -m crossclaim.training.roles.seed`. Requires spaCy and its model en_core_web_md.

The seed is committed, as offsets and word classes, so that training the tagger requires neither.
"""

import lzma
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from crossclaim.domain.definitions.synsets import Lemma, Relation
from crossclaim.models.definitions.labels import format_spans, tokenize_text
from crossclaim.models.definitions.wordnet import WordNet
from crossclaim.runtime.downloads.installation import fetch_wordnet
from crossclaim.runtime.settings import load_settings
from crossclaim.training.roles import rules

SEED_LABELS_PATH = Path(__file__).with_name("seed.tsv.xz")
"""Lines of id, spans and word classes. An id with `#n` is the synset's nth example, and has no spans."""
_TEST_GLOSS_COUNT = 400
_SEED_GLOSS_COUNT = 15_800
_EXAMPLE_SENTENCE_COUNT = 20_000
_SENTENCE_PREFIXES = {"n": ["It", "is"], "v": ["They", "will"], "": []}
_WORD_CLASS_BY_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r", "PROPN": "p"}


def write_seed(wordnet: WordNet, nlp: Any) -> None:
    """Write the seed labels. The first `_TEST_GLOSS_COUNT` shuffled glosses are the test set, and are excluded."""
    synset_ids = sorted(wordnet.list_synset_ids("nv"))
    random.Random(2027).shuffle(synset_ids)
    examples = [
        (f"{synset_id}#{index}", text)
        for synset_id in wordnet.list_synset_ids()
        for index, text in enumerate(wordnet.get_examples(synset_id))
    ]
    long_examples = [(example_id, text) for example_id, text in examples if text.count(" ") > 3]
    examples = random.Random(0).sample(long_examples, _EXAMPLE_SENTENCE_COUNT)

    def is_location(name: str) -> bool:
        synsets = (wordnet.get_synset(synset_id) for synset_id, _ in wordnet.get_senses(Lemma(name.lower(), "n")))
        return any(
            synset.category in ("noun.location", "noun.object") and any(synset.iter_pointers(Relation.INSTANCE_OF))
            for synset in synsets
        )

    synsets = [
        wordnet.get_synset(synset_id)
        for synset_id in synset_ids[_TEST_GLOSS_COUNT : _TEST_GLOSS_COUNT + _SEED_GLOSS_COUNT]
    ]
    word_lists = [[token[0] for token in tokenize_text(synset.definition)] for synset in synsets]
    clauses = [
        (synset.pos, [words[index] for index in word_indices])
        for synset, words in zip(synsets, word_lists, strict=True)
        for word_indices in rules.split_clauses(words)
    ]
    clause_parses = iter(_parse_texts(nlp, clauses))
    definitions = [(synset.pos, words) for synset, words in zip(synsets, word_lists, strict=True)]
    definition_parses = _parse_texts(nlp, definitions)
    sentence_parses = _parse_texts(nlp, [("", [token[0] for token in tokenize_text(text)]) for _, text in examples])
    with lzma.open(SEED_LABELS_PATH, "wt") as seed_file:
        for synset, words, definition_parse in zip(synsets, word_lists, definition_parses, strict=True):
            parses = [[_to_parsed_token(token) for token in next(clause_parses)] for _ in rules.split_clauses(words)]
            letters = rules.label_roles(words, synset.pos, parses, is_location)
            spans = format_spans(tokenize_text(synset.definition), letters)
            print(synset.id, spans, _format_word_classes(definition_parse), sep="\t", file=seed_file)
        for (example_id, _), sentence_parse in zip(examples, sentence_parses, strict=True):
            print(example_id, "", _format_word_classes(sentence_parse), sep="\t", file=seed_file)


def _parse_texts(nlp: Any, texts: Sequence[tuple[str, list[str]]]) -> list[Any]:
    """Parse each (part of speech, words) in `texts`. A definition is parsed with a prefix that makes it a sentence."""
    from spacy.tokens import Doc

    sentences = (Doc(nlp.vocab, words=[*_SENTENCE_PREFIXES[pos], *words, "."]) for pos, words in texts)
    return [doc[len(_SENTENCE_PREFIXES[pos]) : -1] for (pos, _), doc in zip(texts, nlp.pipe(sentences), strict=True)]


def _to_parsed_token(token: Any) -> rules.ParsedToken:
    return rules.ParsedToken(token.text, token.tag_, token.dep_, token.head.i > token.i)


def _format_word_classes(tokens: Any) -> str:
    return "".join(_WORD_CLASS_BY_POS.get(token.pos_, "-") for token in tokens)


if __name__ == "__main__":
    import spacy

    write_seed(WordNet(fetch_wordnet(load_settings())), spacy.load("en_core_web_md", exclude=["ner", "lemmatizer"]))
