"""Train and score the claim detector's two classifiers."""

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import batched, permutations
from pathlib import Path

import regex
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn

from crossclaim.models.backbones.encoder import Encoder
from crossclaim.models.checking.claim_detector import ClaimDetector
from crossclaim.models.loader import Models
from crossclaim.training.corpora import CASES_DIRECTORY, read_records
from crossclaim.training.optimizer import save_weights
from crossclaim.training.scoring.percentages import compute_percentage

_ARTICLE_COUNT = 600
_LINES_PER_ARTICLE = 2
_BATCH_SIZE = 256
_REGULARIZATION_STRENGTH = 100
_CLAIM_WEIGHT = 3
"""Skipping a false claim can make a text pass, whereas checking a courtesy only leaves it open."""
_FINAL_PUNCTUATION = regex.compile(r"\p{STerm}+$")
_WORD = regex.compile(r"\p{Han}{1,2}\s*|\S{1,20}\s*")


def train_claim_detector(data_directory: Path, output_path: Path, encoder: Encoder) -> None:
    detector, rng = ClaimDetector(encoder), random.Random(0)
    label_by_line_pair = _build_boundary_cases(data_directory, "train", rng)
    _fit_classifier(detector.boundary, detector.encode_line_breaks, label_by_line_pair, positive_weight=1)
    news_lines = (line for lines in _sample_article_lines(data_directory, "train", rng) for line in lines)
    label_by_sentence = {line: True for line in news_lines if not regex.search("[?？؟;]", line)}
    label_by_sentence |= _read_assertion_cases("train")
    _fit_classifier(detector.assertion, detector.encode_sentences, label_by_sentence, _CLAIM_WEIGHT)
    save_weights(detector.state_dict(), output_path, half_precision=False)


def score_claim_detector(data_directory: Path, split: str, models: Models) -> dict[str, object]:
    """Return the recall of each class of both classifiers, in percent."""
    detector = models.claim_detector
    assertion_pairs = _predict_labels(detector.detect_assertions, _read_assertion_cases(split))
    boundary_cases = _build_boundary_cases(data_directory, split, random.Random(0))
    boundary_pairs = _predict_labels(detector.detect_boundaries, boundary_cases)
    return {
        "claims_kept": _compute_recall(assertion_pairs, True),
        "fillers_skipped": _compute_recall(assertion_pairs, False),
        "boundaries_split": _compute_recall(boundary_pairs, True),
        "wrapped_lines_joined": _compute_recall(boundary_pairs, False),
    }


def _predict_labels[Case](
    predict: Callable[[Sequence[Case]], list[bool]], label_by_case: Mapping[Case, bool]
) -> list[tuple[bool, bool]]:
    predictions = (label for batch in batched(label_by_case, _BATCH_SIZE, strict=False) for label in predict(batch))
    return list(zip(label_by_case.values(), predictions, strict=True))


def _compute_recall(label_pairs: Sequence[tuple[bool, bool]], label: bool) -> float:
    return compute_percentage([predicted == label for gold, predicted in label_pairs if gold == label])


def _read_assertion_cases(split: str) -> dict[str, bool]:
    return {sentence: label == "claim" for label, _, sentence in _read_case_rows(split)}


def _read_case_rows(split: str) -> list[list[str]]:
    """Return the label, language and sentence of each model-written case."""
    return [line.split("\t") for line in (CASES_DIRECTORY / f"assertions.{split}.tsv").read_text("utf-8").splitlines()]


def _sample_article_lines(data_directory: Path, split: str, rng: random.Random) -> list[list[str]]:
    """Return random lines of ntrex's articles in `split`. Each line is one sentence."""
    articles = [record for record in read_records(data_directory, "news/ntrex") if record["split"] == split]
    sampled_articles = rng.sample(articles, min(len(articles), _ARTICLE_COUNT))
    all_lines = (
        [line.strip() for line in article["text"].splitlines() if line.strip()] for article in sampled_articles
    )
    return [rng.sample(lines, min(len(lines), _LINES_PER_ARTICLE)) for lines in all_lines]


def _build_boundary_cases(data_directory: Path, split: str, rng: random.Random) -> dict[tuple[str, str], bool]:
    """Label two sentences True, usually without the first's final punctuation, and a wrapped sentence False."""
    label_by_line_pair = {}
    rows_by_language = sorted(_read_case_rows(split), key=lambda row: (row[1], rng.random()))
    short_pairs = ([row[2] for row in pair] for pair in batched(rows_by_language, 2, strict=False))
    for lines in (*_sample_article_lines(data_directory, split, rng), *short_pairs):
        for line, next_line in permutations(lines, 2):
            label_by_line_pair[line if rng.random() < 0.2 else _FINAL_PUNCTUATION.sub("", line), next_line] = True
            if len(words := _WORD.findall(line)) > 1:
                # A break before a word that is not in lower case is the hard case.
                weights = [1 if word[0].islower() else 6 for word in words[1:]]
                for index in rng.choices(range(1, len(words)), weights, k=2):
                    label_by_line_pair["".join(words[:index]).strip(), "".join(words[index:])] = False
    return label_by_line_pair


def _fit_classifier[Case](
    layer: nn.Linear,
    encode: Callable[[Sequence[Case]], Tensor],
    label_by_case: Mapping[Case, bool],
    positive_weight: float,
) -> None:
    """Fit a logistic regression on standardized features, and fold the standardization into `layer`."""
    features = torch.cat([encode(batch) for batch in batched(label_by_case, _BATCH_SIZE, strict=False)])
    scaler = StandardScaler().fit(features.numpy())
    classifier = LogisticRegression(alpha=_REGULARIZATION_STRENGTH, class_weight={True: positive_weight}, max_iter=1000)
    classifier.fit(scaler.transform(features.numpy()), list(label_by_case.values()))
    weight = classifier.coef_ / scaler.scale_
    bias = classifier.intercept_ - weight @ scaler.mean_
    layer.load_state_dict({"weight": torch.from_numpy(weight), "bias": torch.from_numpy(bias)})
