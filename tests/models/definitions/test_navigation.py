import pytest

from crossclaim.domain.definitions.synsets import Lemma, Role
from crossclaim.models.definitions.navigation import Navigator, SearchLimits


def find_routes(models, threshold=0.3, max_length=4, max_count=8):
    """Return the routes from "poodle" to "animal" within the search limits."""
    navigator = Navigator(models.lexicon, models.relatedness, SearchLimits(threshold, max_length, max_count))
    source, target = Lemma("poodle", "n"), Lemma("animal", "n")
    return navigator.search_paths(
        source, navigator.get_sense_costs(source), target, navigator.get_sense_costs(target), 4
    )


def test_search_respects_threshold_max_length_and_max_count(models):
    assert len(find_routes(models)) > 1
    assert len(find_routes(models, max_count=1)) == 1
    assert find_routes(models, max_length=1) == []
    assert find_routes(models, threshold=0.99) == []


def test_a_gloss_is_split_into_roles_with_head_words(models):
    camera = models.lexicon.get_synset("02942699-n")
    supertype, purpose = camera.segments[:2]
    assert (supertype.role, supertype.heads) == (Role.SUPERTYPE, (Lemma("equipment", "n"),))
    assert (purpose.role, camera.definition[purpose.start : purpose.end]) == (Role.PURPOSE, "for taking photographs")
    assert Lemma("photograph", "n") in purpose.heads
    assert (camera.find_parent_index(0), camera.find_parent_index(1)) == (None, 0)


@pytest.mark.parametrize(("word", "expected"), [("geese", Lemma("goose", "n")), ("testified", Lemma("testify", "v"))])
def test_inflected_words_are_lemmatized(models, word, expected):
    assert models.lexicon.find_lemma(word, expected.pos) == expected
