"""Score the shipped role labels."""

from pathlib import Path

from crossclaim.domain.definitions.synsets import ROLE_BY_LETTER, Role, Synset
from crossclaim.models.definitions.labels import to_token_letters, tokenize_text
from crossclaim.models.definitions.lexicon import Lexicon
from crossclaim.models.loader import Models
from crossclaim.training.roles.tagger import read_labels
from crossclaim.training.scoring.percentages import compute_percentage

TEST_LABELS_PATH = Path(__file__).with_name("test.tsv")
"""400 random glosses, model-labelled before any rule or tagger existed. They are excluded from training."""
_MAX_HYPERNYM_DEPTH = 25


def score_roles(models: Models) -> dict[str, object]:
    """Return the accuracy on the test set, and how often a supertype is a WordNet ancestor, which needs no labels."""
    lexicon, token_results = models.lexicon, []
    for synset_id, spans in read_labels(TEST_LABELS_PATH).items():
        synset = lexicon.get_synset(synset_id)
        tokens = tokenize_text(synset.definition)
        for token, letter in zip(tokens, to_token_letters(tokens, spans), strict=True):
            role = next(
                (segment.role for segment in synset.segments if segment.start <= token.start() < segment.end), None
            )
            token_results.append((role is ROLE_BY_LETTER.get(letter), token[0][0].isalnum()))
    synsets = map(lexicon.get_synset, lexicon.wordnet.list_synset_ids("nv"))
    supertype_results = [
        (synset.pos, is_ancestor)
        for synset in synsets
        if (is_ancestor := _is_supertype_ancestor(synset, lexicon)) is not None
    ]
    noun_outcomes = [is_ancestor for pos, is_ancestor in supertype_results if pos == "n"]
    verb_outcomes = [is_ancestor for pos, is_ancestor in supertype_results if pos == "v"]
    return {
        "token_accuracy": compute_percentage([is_correct for is_correct, _ in token_results]),
        "word_accuracy": compute_percentage([is_correct for is_correct, is_word in token_results if is_word]),
        "noun_supertype_is_ancestor": compute_percentage(noun_outcomes),
        "verb_supertype_is_ancestor": compute_percentage(verb_outcomes),
    }


def _is_supertype_ancestor(synset: Synset, lexicon: Lexicon) -> bool | None:
    """Return whether a supertype of `synset` names an ancestor: False without a supertype, None without ancestors."""
    ancestor_words = {
        word.lower() for ancestor in lexicon.iter_ancestors(synset, _MAX_HYPERNYM_DEPTH) for word in ancestor.words
    }
    heads = {head.text for segment in synset.segments if segment.role is Role.SUPERTYPE for head in segment.heads}
    return bool(heads & ancestor_words) if ancestor_words else None
