"""Build training cases that pair claims of every length with full articles, as at inference time."""

import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from crossclaim.domain.verdicts.verdict import Label
from crossclaim.models.statements.relation_classifier import NliPredictor
from crossclaim.training.corpora import group_by_triple, read_records
from crossclaim.training.verdict_model.case_templates import iter_article_templates
from crossclaim.training.verdict_model.crossnews_cases import (
    TrainingCase,
    build_translated_case,
    iter_line_cases,
    read_train_articles,
    sample_translations,
    withhold_evidence,
)
from crossclaim.training.verdict_model.short_cases import (
    iter_distillation_cases,
    iter_short_text_cases,
    sample_claim_per_label,
)

# The probability of including each kind of case.
_TRIPLE_PROBABILITY = 0.33
_WITHHELD_PROBABILITY = 0.3
_LINE_CLAIM_PROBABILITY = 0.4
_SHORT_TEXT_PROBABILITY = 0.35
_DISTILLATION_PROBABILITY = 0.3

_TEMPLATE_COUNT_PER_TRIPLE = 2


def build_full_article_cases(
    data_directory: Path, predict_base_nli: NliPredictor, rng: random.Random
) -> list[TrainingCase]:
    """Return full-article cases for a sample of the crossnews triples, plus short-text and distillation cases."""
    articles, templates_by_article = read_train_articles(data_directory), defaultdict(list)
    for template in iter_article_templates():
        templates_by_article[template.heading].append(template)
    cases: list[TrainingCase] = []
    for records in group_by_triple(read_records(data_directory, "claims/crossnews.train")):
        if rng.random() >= _TRIPLE_PROBABILITY:
            continue
        article, unused_templates = articles[records[0]["article"]], templates_by_article[records[0]["article"]]
        texts, line_spans = sample_translations(article, records[0], rng)
        article_cases = [build_translated_case(record, texts, line_spans) for record in records]
        for _ in range(min(_TEMPLATE_COUNT_PER_TRIPLE, len(unused_templates))):
            template = unused_templates.pop(rng.randrange(len(unused_templates)))
            evidence = (line_spans[int(template.premise) - 1],)
            article_cases += [
                TrainingCase(texts, claim, label, None if label is Label.NEUTRAL else evidence)
                for claim, label in sample_claim_per_label(template, rng)
            ]
        cases += article_cases
        cases += [
            withhold_evidence(case, rng)
            for case in article_cases
            if case.evidence and rng.random() < _WITHHELD_PROBABILITY
        ]
        if rng.random() < _LINE_CLAIM_PROBABILITY:
            cases += [replace(case, token_budget=None) for case in iter_line_cases(article, texts, line_spans, rng)]
    cases += [case for case in iter_short_text_cases("small_cases", rng) if rng.random() < _SHORT_TEXT_PROBABILITY]
    cases += [
        case
        for case in iter_distillation_cases(articles, predict_base_nli, rng)
        if rng.random() < _DISTILLATION_PROBABILITY
    ]
    return [*cases, *iter_short_text_cases("more_cases", rng)]
