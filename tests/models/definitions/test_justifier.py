import pytest

import crossclaim

pytestmark = pytest.mark.integration


def get_step_roles(path):
    return [step.role for step in path.steps]


@pytest.fixture(scope="module")
def justifier(models):
    return models.build_justifier(models.lexicon)


# The word pairs come from the paper's worked examples; the sentences were written for this test.
@pytest.mark.parametrize(
    ("text", "hypothesis", "expected_source", "expected_target"),
    [
        ("The phone has a digital camera.", "The phone takes pictures.", "digital camera", "pictures"),
        ("The convoy drove into an ambush.", "The convoy was attacked.", "ambush", "attacked"),
        ("The maker announced a recall of its kettles.", "The kettles were defective.", "recall", "defective"),
        ("The firm expects to hit sales targets.", "The firm expects to meet sales targets.", "hit", "meet"),
        ("The porter testified about the theft.", "The porter told a court about the theft.", "testified", "court"),
        ("Foodstuffs are piling up at the border.", "Food is piling up at the border.", "Foodstuffs", "Food"),
    ],
)
def test_paper_word_pairs_yield_path_with_offsets_of_both_words(text, hypothesis, expected_source, expected_target):
    justification = crossclaim.justify(text, hypothesis)
    (path,) = [path for path in justification.paths if path.target.text == expected_target]
    assert text[path.source.start : path.source.end] == expected_source
    assert hypothesis[path.target.start : path.target.end] == expected_target
    assert all(step.synset and step.gloss and step.role for step in path.steps)
    assert justification.entailed


def test_paper_false_path_from_competition_to_win_is_rejected(justifier):
    assert justifier.justify_terms("competition", "win").paths == ()
    justification = crossclaim.justify("The club faced stiff competition.", "The club wins.")
    assert (justification.paths, [word.text for word in justification.unexplained]) == ((), ["wins"])


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("surgeons", "doctor", "A surgeon is a kind of doctor."),
        ("slice", "cut", "To slice is one way to cut."),
        ("lawyer", "attorney", "“Lawyer” is a synonym of “attorney”."),
        ("destroy", "destruction", "The verb “destroy” corresponds to the noun “destruction”."),
        ("testify", "court", "To testify is to give testimony in a court of law."),
        ("Lisbon", "Portugal", "Lisbon is part of Portugal."),
        ("snore", "sleep", "To snore, one has to sleep."),
        ("ice", "water", "Ice is water frozen in the solid state."),
        ("elm", "tree", "An elm is a kind of tree."),
    ],
)
def test_each_step_type_is_verbalized(justifier, source, target, expected):
    assert (expected,) in [path.sentences for path in justifier.justify_terms(source, target).paths]


def test_paths_are_directed_from_hyponym_to_hypernym(justifier):
    assert justifier.justify_terms("poodle", "dog").paths
    assert not justifier.justify_terms("dog", "poodle").paths


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected_role"),
    [
        ("The jury acquitted her.", "The jury convicted her.", "antonym"),
        ("The talks ended on Thursday.", "The talks ended on Friday.", "sibling"),
    ],
)
def test_antonyms_and_exclusive_siblings_explain_contradiction(text, hypothesis, expected_role):
    justification = crossclaim.justify(text, hypothesis)
    assert [(get_step_roles(path), path.contradicts) for path in justification.paths] == [([expected_role], True)]
    assert (justification.entailed, "excludes" in justification.reason) == (False, True)


def test_non_english_word_is_matched_by_encoder_and_marked_approximate(justifier):
    path = justifier.justify_terms("собака", "dog").paths[0]
    assert [(step.role, step.approximate) for step in path.steps] == [("translation", True)]


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected_reason"),
    [
        (" ", "It rained.", "The text is empty."),
        ("It rained.", "", "The hypothesis is empty."),
        ("The shop sells bread.", "The shop sells blorfex.", "No sound path leads to “blorfex”."),
        ("Le pont est tombé hier soir.", "Le pont est xqzt.", "There is no word that a path could explain."),
    ],
)
def test_empty_justification_has_reason(text, hypothesis, expected_reason):
    justification = crossclaim.justify(text, hypothesis)
    assert (justification.entailed, justification.sentences, justification.reason) == (False, (), expected_reason)


@pytest.mark.parametrize(
    ("hypothesis", "expected_reason"),
    [
        ("The firm hired 2 lawyers.", None),
        ("The firm hired 2 attorneys.", None),
        ("The firm hired 5 attorneys.", "The text does not have the number 5."),
        ("The firm did not hire attorneys.", "One side negates “hire”, and the other does not."),
        ("The attorneys hired the firm.", "The hypothesis gives the text's participants other roles."),
    ],
)
def test_number_negation_or_role_mismatch_prevents_entailment(hypothesis, expected_reason):
    justification = crossclaim.justify("The firm hired 2 lawyers in May.", hypothesis)
    assert (justification.entailed, justification.reason) == (expected_reason is None, expected_reason)


@pytest.mark.parametrize("hypothesis", ["The firm will hire lawyers.", "The firm will hire attorneys."])
@pytest.mark.parametrize(
    "text",
    [
        "The firm will hire lawyers if it is sued.",
        "The firm will hire lawyers?",
        "Its owner denied that the firm will hire lawyers.",
    ],
)
def test_conditional_question_or_denial_prevents_entailment(text, hypothesis):
    assert not crossclaim.justify(text, hypothesis).entailed


def test_verdict_paths_have_offsets_into_evidence_and_claim():
    texts = ["Prices rose.", "It was late. Two surgeons treated the cyclist."]
    verdict = crossclaim.check("Two doctors treated the cyclist.", texts)
    (path,) = verdict.justification.paths
    assert (path.source.document, texts[1][path.source.start : path.source.end]) == (1, "surgeons")
    assert (path.target.start, path.target.end) == (4, 11)
