import lzma

from hypothesis import given
from hypothesis import strategies as st

from crossclaim.models.definitions.labels import ROLE_LETTERS, format_spans, to_token_letters, tokenize_text
from crossclaim.training.roles.scores import TEST_LABELS_PATH
from crossclaim.training.roles.seed import SEED_LABELS_PATH
from crossclaim.training.roles.tagger import CORRECTED_LABELS_PATH, read_labels


@given(st.text("ab -;('é", max_size=30), st.data())
def test_labels_round_trip_through_offsets(text, data):
    tokens = tokenize_text(text)
    letters = data.draw(st.text(ROLE_LETTERS, min_size=len(tokens), max_size=len(tokens)))
    assert to_token_letters(tokens, format_spans(tokens, letters)) == letters


def test_test_glosses_are_disjoint_from_training_data():
    training_ids = {
        line.split("\t")[0] for line in lzma.decompress(SEED_LABELS_PATH.read_bytes()).decode().splitlines()
    }
    assert len(read_labels(TEST_LABELS_PATH)) == 400
    assert read_labels(TEST_LABELS_PATH).keys().isdisjoint(training_ids | read_labels(CORRECTED_LABELS_PATH).keys())


def test_every_noun_and_verb_gloss_has_bundled_labels(models):
    labeled_ids = [line[:10] for line in lzma.decompress(models.role_labels_path.read_bytes()).decode().splitlines()]
    assert labeled_ids == models.wordnet.list_synset_ids("nv")
    assert len(labeled_ids) == 82_115 + 13_767
