"""A text is checked for what it asserts, with offsets into the text as it was given."""

import pytest

from crossclaim.domain.inputs import CheckRequest
from crossclaim.usecases.checking.check_claim import ClaimChecker

TEXTS = [
    "The Pro plan costs $20 per month and includes 3 seats. Refunds are available within 30 days of purchase.",
    "The ferry ran aground near Bergen on Monday with 212 passengers. The captain was born in Rio. "
    "His father was a fisherman.",
]


@pytest.fixture(scope="module")
def check_claim(models):
    checker = ClaimChecker(models)

    def run_check(claim):
        verdict = checker.check_claim(CheckRequest(claim=claim, texts=TEXTS))
        words = [*verdict.justification.unexplained, *(path.target for path in verdict.justification.paths)]
        assert verdict.claim == claim
        assert all(claim[part.start : part.end] == part.text for part in (*verdict.sentences, *verdict.clauses, *words))
        return verdict

    return run_check


def get_sentence_labels(verdict):
    return [(sentence.text, sentence.label) for sentence in verdict.sentences]


def test_markdown_citations_and_courtesies_are_not_checked(check_claim):
    verdict = check_claim(
        "Great question! Here's what I found:\n\n## Pricing\n\n- **Pro** costs $20 per month [1].\n"
        "- Refunds are available within 30 days [1].\n\nLet me know if you need anything else!"
    )
    assert get_sentence_labels(verdict) == [
        ("**Pro** costs $20 per month [1].", "entailment"),
        ("Refunds are available within 30 days [1].", "entailment"),
    ]


def test_courtesies_in_another_language_are_not_checked(check_claim):
    verdict = check_claim("Gerne! Die Fähre lief am Montag bei Bergen auf Grund. Kann ich sonst noch helfen?")
    assert get_sentence_labels(verdict) == [("Die Fähre lief am Montag bei Bergen auf Grund.", "entailment")]


def test_false_statement_joined_to_a_courtesy_is_checked(check_claim):
    assert check_claim("Sure, the Pro plan costs $90 per month!").label == "contradiction"


def test_table_rows_are_checked_with_their_headers(check_claim):
    verdict = check_claim("| Plan | Price per month |\n|---|---|\n| Pro | $20 |\n| Pro | $80 |")
    assert get_sentence_labels(verdict) == [("Pro | $20", "entailment"), ("Pro | $80", "contradiction")]


@pytest.mark.parametrize("text", ["Where did the ferry run aground?", "渡轮在哪里搁浅？", "# Ferry runs aground"])
def test_text_that_asserts_nothing_is_neutral(check_claim, text):
    verdict = check_claim(text)
    assert (get_sentence_labels(verdict), verdict.evidence) == ([(text, "neutral")], ())
    assert "asserts nothing" in verdict.justification.reason


def test_statement_is_checked_if_the_detector_finds_no_claim(check_claim, models):
    assert models.claim_detector.detect_assertions(["Thanks for asking!"]) == [False]
    verdict = check_claim("Thanks for asking! Is there anything else?")
    assert get_sentence_labels(verdict) == [("Thanks for asking!", "neutral")]


def test_period_after_a_short_name_ends_a_sentence_and_one_after_a_title_does_not(check_claim):
    verdict = check_claim("He was born in Rio. His father was a judge. Dr. Lee met Gen. Roe.")
    assert [sentence.text for sentence in verdict.sentences] == [
        "He was born in Rio.",
        "His father was a judge.",
        "Dr. Lee met Gen. Roe.",
    ]


@pytest.mark.parametrize("claim", ["The ferry ran aground near\nOslo.", "The ferry carried\r\n500 passengers."])
def test_line_break_inside_a_sentence_does_not_split_it(check_claim, claim):
    assert get_sentence_labels(check_claim(claim)) == [(claim, "contradiction")]


def test_lines_without_punctuation_are_separate_sentences(check_claim):
    lines = ["Ferry runs aground near Bergen", "Nobody was hurt", "The ferry had 300 passengers"]
    assert [sentence.text for sentence in check_claim("\n".join(lines)).sentences] == lines
