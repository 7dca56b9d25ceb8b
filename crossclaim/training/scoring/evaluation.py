"""`crossclaim evaluate`: score the production code on the data sets in the data directory."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import CheckRequest
from crossclaim.domain.verdicts.verdict import Label, Verdict
from crossclaim.models.loader import Models
from crossclaim.training.claim_detector import score_claim_detector
from crossclaim.training.corpora import Record, read_records, read_treebank
from crossclaim.training.roles.scores import score_roles
from crossclaim.training.scoring.conflict_scores import score_changes, score_conflicts
from crossclaim.training.scoring.desk_scores import score_desk
from crossclaim.training.scoring.event_scores import NEWS_SETS, score_events
from crossclaim.training.scoring.parseval import compute_parseval
from crossclaim.training.scoring.path_scores import load_word_pairs, score_justifier, score_random_pairs
from crossclaim.training.scoring.verdict_scores import score_verdicts
from crossclaim.training.verdict_model.case_templates import load_suite
from crossclaim.usecases.checking.check_claim import ClaimChecker


def evaluate_sets(
    data_directory: Path, set_names: Sequence[str], split: str, models: Models
) -> Iterator[dict[str, object]]:
    """Yield the scores of each set in `set_names`, or of every set available for `split` if none is named."""
    suffix = f".{split}.jsonl.gz"
    kind_by_set = {
        path.name.removesuffix(suffix): kind
        for kind in ("rst", "claims")
        for path in sorted(data_directory.glob(f"{kind}/*{suffix}"))
    }
    scorers = {
        name: partial(_score_parser if kind == "rst" else _score_verdict_model, data_directory, f"{name}.{split}")
        for name, kind in kind_by_set.items()
    }
    if "crossnews" in kind_by_set:
        scorers["crossnews-swapped"] = partial(_score_swapped_documents, data_directory, split)
    for name in NEWS_SETS if split == "test" else NEWS_SETS[:-1]:
        if (data_directory / f"news/{name}.jsonl.gz").exists():
            scorers[f"events-{name}"] = partial(_score_events, data_directory, name, split)
    for name, news_set, scorer in (
        ("conflicts", "cstnews", score_conflicts),
        ("changes", "ntrex", score_changes),
        ("detector", "ntrex", score_claim_detector),
    ):
        if (data_directory / f"news/{news_set}.jsonl.gz").exists():
            scorers[name] = partial(scorer, data_directory, split)
    if (data_directory / f"desk/claims{suffix}").exists():
        scorers["desk"] = partial(score_desk, data_directory, split)
    if split == "dev":
        scorers["justify"] = partial(score_justifier, load_word_pairs())
    else:
        scorers |= {
            "suite": partial(_score_suite),
            "roles": partial(score_roles),
            "random-pairs": partial(score_random_pairs),
        }
        for name in sorted(kind_by_set.keys() & {"bpi", "ghs"}):
            scorers[f"justify-{name}"] = partial(score_justifier, read_records(data_directory, f"claims/{name}.test"))
    if not scorers.keys() >= set(set_names):
        raise BadInputError(f"Unknown set name. The {split} sets for {data_directory} are: {', '.join(scorers)}.")
    for name in set_names or scorers:
        yield {"set": name, "split": split, **scorers[name](models)}


def _score_parser(data_directory: Path, set_name: str, models: Models) -> dict[str, object]:
    gold_documents = read_treebank(data_directory, set_name)
    pairs = (
        (gold, models.analyze_text(gold.text)) for gold in tqdm(gold_documents, set_name, disable=None, leave=False)
    )
    return {"documents": len(gold_documents), **compute_parseval(pairs)}


def _score_events(data_directory: Path, set_name: str, split: str, models: Models) -> dict[str, object]:
    return score_events(data_directory, set_name, split, models.settings)


def _score_verdict_model(data_directory: Path, set_name: str, models: Models) -> dict[str, object]:
    """Score the verdicts on a claim set. For crossnews, also count those that change when their evidence is removed."""
    records = read_records(data_directory, f"claims/{set_name}")
    verdicts = _check_records(records, models)
    scores = score_verdicts(records, verdicts)
    if set_name.startswith("crossnews."):
        non_neutral_pairs = [pair for pair in zip(records, verdicts, strict=True) if pair[1].label is not Label.NEUTRAL]
        new_verdicts = _check_records([_remove_evidence(*pair) for pair in non_neutral_pairs], models)
        changed_count = sum(
            old_verdict.label is not new_verdict.label
            for (_, old_verdict), new_verdict in zip(non_neutral_pairs, new_verdicts, strict=True)
        )
        scores["changed_without_evidence"] = round(100 * changed_count / max(len(non_neutral_pairs), 1), 1)
    return scores


def _score_swapped_documents(data_directory: Path, split: str, models: Models) -> dict[str, object]:
    """Return the percentage of neutral verdicts when crossnews claims get the documents of another event."""
    records, rng = read_records(data_directory, f"claims/crossnews.{split}"), random.Random(0)
    event_by_article = {
        article["article"]: article.get("event", article["article"])
        for article in read_records(data_directory, "news/ntrex")
    }
    unrelated_documents = {
        event: [record["documents"] for record in records if event_by_article[record["article"]] != event]
        for event in event_by_article.values()
    }
    documents_by_triple = {
        record["triple"]: rng.choice(unrelated_documents[event_by_article[record["article"]]]) for record in records
    }
    swapped_records = [record | {"documents": documents_by_triple[record["triple"]]} for record in records]
    labels = [verdict.label for verdict in _check_records(swapped_records, models)]
    return {"claims": len(labels), "neutral": round(100 * labels.count(Label.NEUTRAL) / len(labels), 1)}


def _score_suite(models: Models) -> dict[str, object]:
    records = load_suite()
    return score_verdicts(records, _check_records(records, models))


def _check_records(records: Sequence[Record], models: Models) -> list[Verdict]:
    checker = ClaimChecker(models)
    requests = [
        CheckRequest(claim=record["hypothesis"], texts=[document["text"] for document in record["documents"]])
        for record in records
    ]
    return [
        checker.check_claim(request, with_justification=False)
        for request in tqdm(requests, "Checking", disable=None, leave=False)
    ]


def _remove_evidence(record: Record, verdict: Verdict) -> Record:
    """Return `record` without the passages that `verdict` cites, and without documents that are then empty."""
    texts = [document["text"] for document in record["documents"]]
    for citation in sorted(verdict.evidence, key=lambda citation: -citation.start):
        index = int(citation.document)
        texts[index] = texts[index][: citation.start] + texts[index][citation.end :]
    return record | {"documents": [{"text": text} for text in texts if any(map(str.isalnum, text))]}
