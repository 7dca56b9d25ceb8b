"""Score `justify`, which decides entailment by definition paths alone, against its baselines."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import regex

from crossclaim.domain.definitions.synsets import Lemma
from crossclaim.domain.inputs import JustifyRequest
from crossclaim.models.definitions.justifier import Justifier
from crossclaim.models.definitions.lexicon import Lexicon
from crossclaim.models.loader import Models
from crossclaim.training.corpora import Record
from crossclaim.training.scoring.verdict_scores import compute_macro_f1
from crossclaim.usecases.definitions.justify import Dictionary

_ENTAILMENT = "entailment"
_NOT_ENTAILMENT = "not_entailment"
_RANDOM_PAIR_COUNT = 1000


class _LexiconWithoutSenses(Lexicon):
    """A lexicon that lemmatizes words but returns no senses, so that no path can be found."""

    def get_senses(self, lemma: Lemma) -> list[tuple[str, int]]:
        return []


def load_word_pairs() -> list[Record]:
    """Return the model-written, model-labelled pairs on which the navigation settings are tuned."""
    return [json.loads(line) for line in Path(__file__).with_name("word_pairs.jsonl").read_text("utf-8").splitlines()]


def score_justifier(records: Sequence[Record], models: Models) -> dict[str, object]:
    """Return the F1 scores of the path rule and of three baselines on `records`.

    `no_dictionary` applies the same rule without any path. `word_overlap` uses the best threshold and direction for
    `records` themselves, so it is an upper bound.
    """
    dictionary = Dictionary(models)
    requests = [
        JustifyRequest(
            text="\n".join(document["text"] for document in record["documents"]), hypothesis=record["hypothesis"]
        )
        for record in records
    ]
    gold_labels = [record["label"] for record in records]

    def score_predictions(predictions: Iterator[bool]) -> dict[str, float]:
        label_pairs = [
            (gold, _ENTAILMENT if is_entailed else _NOT_ENTAILMENT)
            for gold, is_entailed in zip(gold_labels, predictions, strict=True)
        ]
        return {
            "macro_f1": round(compute_macro_f1(label_pairs), 1),
            "entailment_f1": round(compute_macro_f1(label_pairs, [_ENTAILMENT]), 1),
        }

    def evaluate_justifier(justifier: Justifier) -> dict[str, float]:
        return score_predictions(dictionary.justify_pair(request, justifier).entailed for request in requests)

    overlap_ratios = [_compute_word_overlap(request.hypothesis, request.text) for request in requests]
    overlap_scores = [
        score_predictions((overlap >= threshold) == is_above for overlap in overlap_ratios)
        for threshold in sorted(set(overlap_ratios))
        for is_above in (True, False)
    ]
    return {
        "pairs": len(requests),
        "paths": evaluate_justifier(dictionary.get_justifier()),
        "no_dictionary": evaluate_justifier(
            models.build_justifier(_LexiconWithoutSenses(models.wordnet, models.role_labels_path))
        ),
        "always_yes": score_predictions(True for _ in requests),
        "word_overlap": max(overlap_scores, key=lambda metrics: metrics["macro_f1"]),
    }


def score_random_pairs(models: Models) -> dict[str, object]:
    """Return the percentage of random noun pairs with a path, among all nouns and among those with frequency >= 5."""
    nouns = [lemma for lemma in models.wordnet.list_lemmas() if lemma.pos == "n"]
    justifier, rng = models.build_justifier(models.lexicon), random.Random(0)

    def measure_path_rate(lemmas: list[Lemma]) -> float:
        pairs = (rng.sample(lemmas, 2) for _ in range(_RANDOM_PAIR_COUNT))
        connected_count = sum(bool(justifier.justify_terms(source.text, target.text).paths) for source, target in pairs)
        return 100 * connected_count / _RANDOM_PAIR_COUNT

    return {
        "any_nouns": measure_path_rate(nouns),
        "common_nouns": measure_path_rate([lemma for lemma in nouns if models.wordnet.get_frequency(lemma) >= 5]),
    }


def _compute_word_overlap(hypothesis: str, text: str) -> float:
    """Return the fraction of the distinct words of `hypothesis` that occur in `text`."""
    hypothesis_words = _extract_words(hypothesis)
    return len(hypothesis_words & _extract_words(text)) / len(hypothesis_words)


def _extract_words(text: str) -> set[str]:
    return set(regex.findall(r"\w+", text.lower()))
