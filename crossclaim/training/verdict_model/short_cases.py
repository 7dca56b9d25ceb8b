"""Build training cases in styles that crossnews lacks: short claims, joined claims, short texts and simple pairs."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from crossclaim.domain.text.sentences import find_breaks
from crossclaim.domain.verdicts.verdict import LABELS, Label
from crossclaim.models.statements.relation_classifier import NliPredictor
from crossclaim.training.scoring.path_scores import load_word_pairs
from crossclaim.training.verdict_model.case_templates import CaseTemplate, iter_article_templates, iter_short_templates
from crossclaim.training.verdict_model.crossnews_cases import Article, DocumentSpan, TrainingCase, sample_language

_SINGLE_CLAIM_PROBABILITY = 0.55
_WITHHELD_PROBABILITY = 0.2
_JOINED_CLAIM_PROBABILITY = 0.6
_CONNECTIVES = (", and ", ", while ", "; ", ", and ", ", but ")
_LOWERCASED_FIRST_WORDS = {
    "The",
    "A",
    "An",
    "He",
    "She",
    "It",
    "They",
    "His",
    "Her",
    "There",
    "Most",
    "Some",
    "Many",
    "No",
    "In",
    "On",
}
"""A claim's first word is lowercased after a connective only if it is one of these."""
_TOKEN_BUDGET = 400


def build_short_cases(
    articles: dict[str, Article], predict_base_nli: NliPredictor, rng: random.Random
) -> list[TrainingCase]:
    templates_by_article = defaultdict(list)
    for template in iter_article_templates():
        if template.heading in articles:
            templates_by_article[template.heading].append(template)
    cases = [
        case
        for article_id, templates in templates_by_article.items()
        for case in _iter_article_cases(articles[article_id], templates, rng)
    ]
    return [
        *cases,
        *iter_short_text_cases("small_cases", rng),
        *iter_distillation_cases(articles, predict_base_nli, rng),
    ]


def _iter_article_cases(article: Article, templates: list[CaseTemplate], rng: random.Random) -> Iterator[TrainingCase]:
    """Yield the cases for `templates` about `article`.

    All wordings of a claim get the same text, so that only the wording determines the label.
    """
    joinable_templates = [
        other for other in templates if other.claims[0][0].endswith(".") and other.claims[0][0].isascii()
    ]
    for template in templates:
        if rng.random() < _SINGLE_CLAIM_PROBABILITY:
            text, span = _sample_excerpt(article, template, {int(template.premise)}, 0, rng)
            for claim, label in sample_claim_per_label(template, rng):
                evidence = None if label is Label.NEUTRAL else (span,)
                yield TrainingCase((text,), claim, label, evidence, token_budget=_TOKEN_BUDGET)
        partners = [other for other in joinable_templates if other.premise != template.premise]
        if template in joinable_templates and partners and rng.random() < _JOINED_CLAIM_PROBABILITY:
            yield from _iter_joined_cases(article, rng.sample([template, rng.choice(partners)], 2), template, rng)


def _iter_joined_cases(
    article: Article, templates: list[CaseTemplate], varied_template: CaseTemplate, rng: random.Random
) -> Iterator[TrainingCase]:
    """Yield cases that join the claims of two `templates` in one sentence, with one document and one label for each.

    `varied_template` takes one wording for each label; the other template keeps its entailed wording.
    """
    excluded_lines = {int(template.premise) for template in templates}
    connective = rng.choice(_CONNECTIVES)
    excerpts = (
        _sample_excerpt(article, template, excluded_lines, index, rng) for index, template in enumerate(templates)
    )
    texts, spans = zip(*excerpts, strict=True)
    varied_index = templates.index(varied_template)
    for wording in sample_claim_per_label(varied_template, rng):
        (first_claim, first_label), (second_claim, second_label) = (
            wording if template is varied_template else template.claims[0] for template in templates
        )
        first_word, _, remainder = second_claim.partition(" ")
        if first_word in _LOWERCASED_FIRST_WORDS:
            second_claim = f"{first_word.lower()} {remainder}"
        claim = first_claim[:-1] + connective + second_claim
        label = wording[1]
        evidence = {Label.ENTAILMENT: spans, Label.CONTRADICTION: (spans[varied_index],)}.get(label)
        case = TrainingCase(
            texts,
            claim,
            label,
            evidence,
            token_budget=_TOKEN_BUDGET,
            part_labels=((len(first_claim), first_label), (len(claim), second_label)),
        )
        if label is not Label.NEUTRAL and rng.random() < _WITHHELD_PROBABILITY:
            parts = tuple(
                (end, Label.NEUTRAL if index == varied_index else part_label)
                for index, (end, part_label) in enumerate(case.part_labels)
            )
            yield replace(
                case,
                label=Label.NEUTRAL,
                evidence=(spans[1 - varied_index],),
                withheld_spans=(spans[varied_index],),
                part_labels=parts,
            )
        yield case


def sample_claim_per_label(template: CaseTemplate, rng: random.Random) -> list[tuple[str, Label]]:
    claim_by_label = {label: claim for claim, label in rng.sample(template.claims, len(template.claims))}
    return [(claim, label) for label, claim in claim_by_label.items()]


def _sample_excerpt(
    article: Article, template: CaseTemplate, excluded_lines: set[int], document_index: int, rng: random.Random
) -> tuple[str, DocumentSpan]:
    """Return a text with the evidence line of `template` in a random language, and the span of that line.

    The text sometimes includes another line of `article` that is not in `excluded_lines`.
    """
    lines, evidence_number = article[sample_language(article, rng)], int(template.premise)
    other_numbers = [
        number
        for number in range(2, len(lines) + 1)
        if number not in excluded_lines and len(lines[number - 1].encode()) < 220
    ]
    line_numbers = sorted([evidence_number, *rng.sample(other_numbers, min(rng.random() < 0.45, len(other_numbers)))])
    start = sum(len(lines[number - 1]) + 1 for number in line_numbers if number < evidence_number)
    text = "\n".join(lines[number - 1] for number in line_numbers)
    return text, (document_index, start, start + len(lines[evidence_number - 1]))


def iter_short_text_cases(name: str, rng: random.Random) -> Iterator[TrainingCase]:
    """Yield each case in `cases/{name}.txt` with its own text, and sometimes with another case's text added.

    Some claims are also paired with the other text alone, as neutral.
    In a text of three sentences, the last sentence is the evidence for a contradiction.
    """
    templates = list(iter_short_templates(name))
    for template in templates:
        text, other_text = template.premise, rng.choice(templates).premise
        sentence_starts = list(find_breaks(text))
        sentence_count = len(sentence_starts)
        start = sentence_starts[-1] if sentence_count == 3 else 0
        for claim, label in template.claims:
            has_evidence = label is not Label.NEUTRAL and (
                sentence_count == 1 or (sentence_count == 3 and label is Label.CONTRADICTION)
            )
            evidence = ((0, start, len(text)),) if has_evidence else None
            case = TrainingCase((text,), claim, label, evidence, token_budget=_TOKEN_BUDGET)
            yield case
            if other_text != text and (sentence_count == 3 or rng.random() < 0.6):
                yield replace(case, texts=(text, other_text))
            if other_text != text and rng.random() < 0.1:
                yield TrainingCase((other_text,), claim, Label.NEUTRAL, (), token_budget=_TOKEN_BUDGET)


def iter_distillation_cases(
    articles: dict[str, Article], predict_base_nli: NliPredictor, rng: random.Random
) -> Iterator[TrainingCase]:
    """Yield simple pairs and headlines with targets from `predict_base_nli`, to retain the base model's behaviour."""

    def build_soft_label_case(text: str, claim: str, scores: list[float]) -> TrainingCase:
        probabilities = tuple(score / sum(scores) for score in scores)
        label = LABELS[probabilities.index(max(probabilities))]
        return TrainingCase((text,), claim, label, None, token_budget=_TOKEN_BUDGET, target_probabilities=probabilities)

    for pair in load_word_pairs():
        text, claim = pair["documents"][0]["text"], pair["hypothesis"]
        scores = [1.0, 0.0, 0.0] if pair["label"] == "entailment" else [0.0, *predict_base_nli(text, claim)[1:]]
        yield build_soft_label_case(text, claim, scores)
    for article in articles.values():
        for language in ("en", sample_language(article, rng)):
            text, claim = article[language][1], article["en"][0]
            yield build_soft_label_case(text, claim, predict_base_nli(text, claim))
