import pytest

import crossclaim
from crossclaim.models.checking.candidates import find_candidates
from crossclaim.models.checking.verdict_model import MAX_TOKEN_BUDGET

pytestmark = pytest.mark.integration

FRENCH_TEXT = "Un incendie a détruit une usine de meubles à Velmont mardi. Les pompiers ont évacué 40 ouvriers."
RUSSIAN_TEXT = (
    "😀 Пожар на фабрике в Вельмоне потушили за шесть часов. Никто не пострадал. Причина пожара пока неизвестна."
)


@pytest.mark.parametrize(
    ("claim", "expected_label", "expected_quote"),
    [
        ("Firefighters evacuated 40 workers.", "entailment", "40 ouvriers"),
        ("The fire was put out in six hours.", "entailment", "шесть часов"),
        ("The cause of the fire has been established.", "contradiction", "неизвестна"),
        ("Firefighters evacuated 400 workers.", "contradiction", "40 ouvriers"),
    ],
)
def test_verdict_evidence_has_exact_offsets(claim, expected_label, expected_quote):
    texts = [FRENCH_TEXT, RUSSIAN_TEXT]
    verdict = crossclaim.check(claim, texts)
    assert verdict.label == expected_label
    assert expected_quote in verdict.evidence[0].text
    assert all(
        texts[evidence.document][evidence.start : evidence.end] == evidence.text for evidence in verdict.evidence
    )
    assert sum(verdict.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("claim", ["The factory's owner is insured.", "The central bank cut interest rates."])
def test_claim_without_evidence_is_neutral(claim):
    assert crossclaim.check(claim, [FRENCH_TEXT, RUSSIAN_TEXT]).label == "neutral"


def test_contradiction_evidence_includes_refuting_passage():
    verdict = crossclaim.check("Many people were injured in the fire.", [FRENCH_TEXT, RUSSIAN_TEXT])
    assert verdict.label == "contradiction"
    assert "Никто не пострадал." in [evidence.text for evidence in verdict.evidence]


def test_evidence_includes_attribution():
    texts = ["The bridge fell on Monday. The mayor said that two drivers were hurt."]
    assert crossclaim.check("Two drivers were hurt.", texts).evidence[0].attributed_to == "The mayor said"
    assert crossclaim.check("A bridge fell.", texts).evidence[0].attributed_to is None


def test_draft_is_checked_per_sentence():
    draft = " The fire was put out in six hours.\n\nFirefighters evacuated 400 workers. The bank cut its rates."
    verdict = crossclaim.check(draft, [FRENCH_TEXT, RUSSIAN_TEXT])
    assert [sentence.label for sentence in verdict.sentences] == ["entailment", "contradiction", "neutral"]
    assert (verdict.label, verdict.probabilities) == ("contradiction", verdict.sentences[1].probabilities)
    assert "шесть часов" in verdict.evidence[verdict.sentences[0].evidence[0]].text
    parts = [*verdict.sentences, *verdict.clauses, *(path.target for path in verdict.justification.paths)]
    assert all(draft[part.start : part.end] == part.text for part in parts)


@pytest.mark.parametrize("draft", ["It rained today.\n" * 101, "it rained and " * 120], ids=["many", "long"])
def test_draft_exceeding_limits_is_rejected(draft):
    with pytest.raises(crossclaim.BadInputError, match="at most 100 sentences"):
        crossclaim.check(draft, [FRENCH_TEXT])


def test_claim_without_texts_is_neutral():
    verdict = crossclaim.check("It rained.", [])
    assert (verdict.label, verdict.evidence) == ("neutral", ())


def test_verdict_is_invariant_to_text_order_and_duplicates():
    claim = "A furniture factory burned, and nobody was hurt."
    expected = crossclaim.check(claim, [FRENCH_TEXT, RUSSIAN_TEXT]).probabilities
    assert crossclaim.check(claim, [RUSSIAN_TEXT, FRENCH_TEXT, RUSSIAN_TEXT]).probabilities == expected


def test_retrieval_respects_token_budget_and_keeps_conflicting_number_among_duplicates(models):
    duplicates = [
        f"Firefighters evacuated 40 workers from the factory, {letter} Radio said."
        for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    ]
    graphs = [
        models.analyze_text(text) for text in [*duplicates, "Firefighters evacuated only 14 workers from the factory."]
    ]
    claim = models.build_claim("40 workers were evacuated.")
    retrieved_texts = [
        hit.candidate.text
        for hit in models.default_verdict_model.retrieve_passages(claim, find_candidates(claim, graphs), graphs)
    ]
    assert sum(models.default_verdict_model.reader.count_tokens(retrieved_texts)) <= MAX_TOKEN_BUDGET
    assert any("14 workers" in text for text in retrieved_texts)


@pytest.mark.parametrize(
    ("second_clause", "expected_label"),
    [("several passengers were killed", "contradiction"), ("its captain was arrested", "neutral")],
)
def test_supported_clause_has_evidence_despite_unsupported_clause(models, second_clause, expected_label):
    text = "The ferry struck a reef in thick fog. The coast guard came at noon. Nobody was killed."
    verdict = models.verdict_model.predict_verdict(
        models.build_claim(f"A ferry struck a reef in fog, and {second_clause}."), [models.analyze_text(text)], [0]
    )
    assert [verdict.label, *(clause.label for clause in verdict.clauses)] == [
        expected_label,
        "entailment",
        expected_label,
    ]
    assert "struck a reef" in verdict.evidence[verdict.clauses[0].evidence[0]].text
