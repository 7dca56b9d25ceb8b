"""Build the verdict model's cases: crossnews claims, and variants in which only the evidence determines the label.

An NLI model trained on unmodified crossnews learns the annotation artifacts of the claims. So each entailed or
contradicted claim also appears with evidence withheld, as neutral, and every claim appears in more than one language
pair.
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import regex

from crossclaim.domain.verdicts.verdict import Label
from crossclaim.training.corpora import Record, group_by_triple, read_records

DocumentSpan = tuple[int, int, int]
"""A document index, a start offset and an end offset."""

Article = dict[str, list[str]]
"""The lines of an article, by language."""

_LINE_CLAIM_PROBABILITY = 0.6
_LINE_CLAIM_LENGTHS = range(30, 150)
_SMALL_INTEGER = regex.compile(r"(?<![\w.,:-])[1-9][0-9]{0,3}(?![\w:-]|[.,][0-9])")


@dataclass(frozen=True)
class TrainingCase:
    texts: tuple[str, ...]
    claim: str
    label: Label
    evidence: tuple[DocumentSpan, ...] | None
    """None if the evidence for the claim is unknown."""
    withheld_spans: tuple[DocumentSpan, ...] = ()
    token_budget: int | None = None
    """The number of evidence tokens in the model input, or None for the default."""
    part_labels: tuple[tuple[int, Label], ...] = ()
    """The end offset and the label of each part of the claim."""
    target_probabilities: tuple[float, ...] | None = None
    """Soft targets that replace the one-hot `label`."""

    @classmethod
    def from_record(cls, record: Record) -> TrainingCase:
        evidence = record.get("evidence")
        return cls(
            tuple(document["text"] for document in record["documents"]),
            record["hypothesis"],
            Label(record["label"]),
            tuple(map(tuple, evidence[0])) if evidence else None,
        )


def overlaps_any_span(span: DocumentSpan, other_spans: Iterable[DocumentSpan]) -> bool:
    index, start, end = span
    return any(
        index == other_index and start < other_end and other_start < end
        for other_index, other_start, other_end in other_spans
    )


def read_train_articles(data_directory: Path) -> dict[str, Article]:
    articles: dict[str, Article] = {}
    for record in read_records(data_directory, "news/ntrex"):
        if record["split"] == "train":
            articles.setdefault(record["article"], {})[record["language"]] = record["text"].split("\n")
    return articles


def sample_language(article: Article, rng: random.Random) -> str:
    return "en" if rng.random() < 0.2 else rng.choice(sorted(article))


def build_crossnews_cases(data_directory: Path, rng: random.Random, *, include_originals: bool) -> list[TrainingCase]:
    """Return cases from the train split of crossnews, each in a random pair of languages.

    `include_originals` adds the cases in the data set's own languages, and lines of the articles as claims.
    """
    articles = read_train_articles(data_directory)
    triples = group_by_triple(read_records(data_directory, "claims/crossnews.train"))
    withheld_probability, unrelated_probability = (0.6, 0.04) if include_originals else (0.35, 0.12)

    cases: list[TrainingCase] = []
    for records in triples:
        article = articles[records[0]["article"]]
        unrelated_records = [
            record for triple in triples for record in triple if record["article"] != records[0]["article"]
        ]
        for is_resampled in (False, True) if include_originals else (True,):
            texts, line_spans = sample_translations(article, records[0], rng)
            for record in records:
                if is_resampled:
                    case = build_translated_case(record, texts, line_spans)
                else:
                    case = TrainingCase.from_record(record)
                if case.evidence and rng.random() < withheld_probability:
                    cases.append(withhold_evidence(case, rng))
                if case.evidence or not is_resampled or rng.random() < 0.5:
                    cases.append(case)
                if rng.random() < unrelated_probability:
                    unrelated_claim = rng.choice(unrelated_records)["hypothesis"]
                    cases.append(TrainingCase(case.texts, unrelated_claim, Label.NEUTRAL, ()))
        if include_originals and rng.random() < _LINE_CLAIM_PROBABILITY:
            cases += iter_line_cases(article, texts, line_spans, rng)
    return cases


def sample_translations(
    article: Article, record: Record, rng: random.Random
) -> tuple[tuple[str, ...], list[DocumentSpan]]:
    """Return the two halves of `article`, split as in `record`, in random languages, and the span of each line."""
    first_language, second_language = (sample_language(article, rng) for _ in range(2))
    split_index = record["documents"][0]["text"].count("\n") + 1
    halves = (article[first_language][:split_index], article[second_language][split_index:])
    line_spans = [
        (index, end - len(line) - 1, end - 1)
        for index, half in enumerate(halves)
        for line, end in zip(half, accumulate(len(line) + 1 for line in half), strict=True)
    ]
    return tuple("\n".join(half) for half in halves), line_spans


def build_translated_case(record: Record, texts: tuple[str, ...], line_spans: list[DocumentSpan]) -> TrainingCase:
    """Return the claim of `record` as a case about `texts`, with its evidence lines located by `line_spans`."""
    evidence = tuple(line_spans[number - 1] for number in record["evidence_lines"])
    return TrainingCase(texts, record["hypothesis"], Label(record["label"]), evidence or None)


def withhold_evidence(case: TrainingCase, rng: random.Random) -> TrainingCase:
    """Return a neutral copy of `case` with evidence withheld.

    An entailment fails when any evidence span is missing, so one may be withheld. A contradiction loses all of them.
    """
    evidence = case.evidence or ()
    is_partial = case.label is Label.ENTAILMENT and len(evidence) > 1 and rng.random() < 0.7
    withheld_spans = (rng.choice(evidence),) if is_partial else evidence
    remaining_spans = tuple(span for span in evidence if span not in withheld_spans)
    return replace(case, label=Label.NEUTRAL, evidence=remaining_spans, withheld_spans=withheld_spans)


def iter_line_cases(
    article: Article, texts: tuple[str, ...], line_spans: list[DocumentSpan], rng: random.Random
) -> Iterator[TrainingCase]:
    """Yield cases whose claim is a short line of `article`, in any language.

    The line is unchanged (entailment), has a number changed (contradiction), or has its evidence withheld (neutral).
    """
    lines = article["en" if rng.random() < 0.5 else rng.choice(sorted(article))]
    short_indices = [
        index for index, line in enumerate(lines) if len(line) in _LINE_CLAIM_LENGTHS and index and line[-1] != "?"
    ]
    if not short_indices:
        return
    index = rng.choice([index for index in short_indices if _SMALL_INTEGER.search(lines[index])] or short_indices)
    case = TrainingCase(texts, lines[index], Label.ENTAILMENT, (line_spans[index],), token_budget=rng.randint(20, 120))
    yield case
    if match := _SMALL_INTEGER.search(case.claim):
        changed_number = str(int(match[0]) + rng.randint(1, 9))
        claim = case.claim[: match.start()] + changed_number + case.claim[match.end() :]
        yield replace(case, claim=claim, label=Label.CONTRADICTION)
    if rng.random() < 0.5:
        yield withhold_evidence(case, rng)
