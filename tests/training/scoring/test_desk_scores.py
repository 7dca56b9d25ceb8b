"""The desk's scores, from labels whose percentages are computed by hand."""

from types import SimpleNamespace

from crossclaim.domain.verdicts.verdict import Label
from crossclaim.training.scoring.desk_scores import compare_draft_sentences, score_claim_labels


def test_claim_scores_count_either_non_entailment_label_as_not_entailment():
    gold_labels = ["entailment", "entailment", "not_entailment", "contradiction", "neutral"]
    claims = [{"label": label, "kind": kind} for label, kind in zip(gold_labels, "aabbb", strict=True)]
    labels = [Label.ENTAILMENT, Label.NEUTRAL, Label.CONTRADICTION, Label.NEUTRAL, Label.ENTAILMENT]
    assert score_claim_labels(claims, labels) == {
        "claims": 5,
        "right": 40.0,
        "true_supported": 50.0,
        "false_or_open_not_supported": 66.7,
        "kinds": {"a": [1, 2], "b": [1, 3]},
    }


def test_draft_sentence_that_was_joined_to_another_is_incorrect():
    gold_sentences = [{"text": text, "label": "entailment"} for text in ("A fell.", "B fell.", "C fell.")]
    sentences = [SimpleNamespace(text=text, label=Label.ENTAILMENT) for text in ("A fell.", "B fell. C fell.")]
    assert compare_draft_sentences(gold_sentences, sentences) == [True, False, False]
