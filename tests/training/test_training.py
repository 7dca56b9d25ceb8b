"""End-to-end tests of `train` and `evaluate` on a minimal data directory."""

import gzip
import json
import random

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file

from crossclaim.cli.main import main
from crossclaim.domain.inputs import CheckRequest
from crossclaim.models.loader import Models
from crossclaim.runtime.settings import load_settings
from crossclaim.training import claim_detector
from crossclaim.training.paper.train import compute_triplet_loss
from crossclaim.training.scoring.path_scores import load_word_pairs
from crossclaim.training.verdict_model import short_cases
from crossclaim.training.verdict_model import train as verdict_model_train
from crossclaim.training.verdict_model.case_templates import iter_short_templates
from crossclaim.training.verdict_model.crossnews_cases import build_crossnews_cases
from crossclaim.usecases.checking.check_claim import ClaimChecker

pytestmark = pytest.mark.integration

ARTICLE_LINES_BY_LANGUAGE = {
    "en": [
        "Storm hits the coast",
        "The storm cut power to 300 homes on Monday.",
        "Schools stay open.",
        "No one was hurt.",
    ],
    "de": [
        "Sturm trifft die Küste",
        "Am Montag waren 300 Häuser ohne Strom.",
        "Schulen bleiben offen.",
        "Keiner ist verletzt.",
    ],
}
CLAIMS = [
    ("Homes lost power.", "entailment", [2]),
    ("Schools shut.", "contradiction", [3]),
    ("It snowed in the storm.", "neutral", []),
]


@pytest.fixture
def data_directory(tmp_path):
    def write_dataset(name, records):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))

    texts = ["\n".join(ARTICLE_LINES_BY_LANGUAGE["en"][:2]), "\n".join(ARTICLE_LINES_BY_LANGUAGE["de"][2:])]
    span_by_line = {2: [0, 21, 64], 3: [1, 0, 22]}
    claims = [
        {"hypothesis": claim, "label": label, "triple": article, "article": article, "evidence_lines": lines}
        | {
            "documents": [
                {"text": text, "language": language}
                for text, language in zip(texts, ARTICLE_LINES_BY_LANGUAGE, strict=True)
            ],
            "evidence": [[span_by_line[line]] for line in lines],
        }
        for article in "ab"
        for claim, label, lines in CLAIMS
    ]
    for name in ("crossnews.train", "crossnews.dev", "crossnews-pairs.dev"):
        write_dataset(f"claims/{name}", claims)
    versions = [
        {"language": language, "text": "\n".join(lines), "split": "train"}
        for language, lines in ARTICLE_LINES_BY_LANGUAGE.items()
    ]
    write_dataset("news/ntrex", [version | {"article": article} for article in "ab" for version in versions])
    tree = {"text": "We left because it rained.", "edus": [[0, 7], [8, 26]], "nodes": [[0, 1, 2, "NS", "cause"]]}
    unlicensed_record = {"text": "", "edus": [], "nodes": None, "open_licence": False}
    for name in ("gum", "rrg", "gcdt"):
        write_dataset(f"rst/{name}.train", [unlicensed_record] + [tree | {"open_licence": True}] * 5)
        write_dataset(f"rst/{name}.dev", [tree | {"open_licence": True}])
    (tmp_path / "rst/disrpt_relations.json").write_text('{"cause": "causal"}')
    return tmp_path


def test_evidence_is_aligned_across_languages_and_withheld_cases_are_neutral(data_directory):
    cases = build_crossnews_cases(data_directory, random.Random(0), include_originals=True)
    evidence_texts = {
        case.texts[index][start:end]
        for case in cases
        if case.claim == "Homes lost power."
        for index, start, end in (case.evidence or ()) + case.withheld_spans
    }
    assert evidence_texts == {lines[1] for lines in ARTICLE_LINES_BY_LANGUAGE.values()}
    assert {case.label for case in cases if case.withheld_spans} == {"neutral"}


def test_training_resumes_from_checkpoint_and_evaluation_loads_weights(data_directory, monkeypatch):
    monkeypatch.setattr(short_cases, "iter_short_templates", lambda name: list(iter_short_templates(name))[:3])
    monkeypatch.setattr(short_cases, "load_word_pairs", lambda: load_word_pairs()[:4])
    output_directory = data_directory / "weights"
    train_arguments = ["train", "--data", str(data_directory), "--output", str(output_directory)]

    def raise_interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(verdict_model_train, "_calibrate_model", raise_interrupt)
        assert CliRunner().invoke(main, train_arguments, catch_exceptions=False).exit_code == 1
    assert {path.name for path in output_directory.iterdir()} == {"parser.safetensors", "judge.checkpoint"}
    (data_directory / "claims/crossnews.train.jsonl.gz").unlink()
    assert CliRunner().invoke(main, [*train_arguments, "judge"], catch_exceptions=False).exit_code == 0
    assert all(
        weight.any()
        for name, weight in load_file(output_directory / "judge.safetensors").items()
        if name.endswith(".up")
    )

    evaluate_arguments = ["evaluate", "gum", "crossnews", "--data", str(data_directory), "--split", "dev"]
    result = CliRunner().invoke(
        main, evaluate_arguments, env={"CROSSCLAIM_WEIGHTS": str(output_directory)}, catch_exceptions=False
    )
    parser_scores, verdict_scores = map(json.loads, result.stdout.splitlines())
    assert (parser_scores["segmentation"], parser_scores["full"], verdict_scores["claims"]) == (100, 100, 6)


def invoke_cli(*arguments, **settings):
    environment = {f"CROSSCLAIM_{name.upper()}": str(value) for name, value in settings.items()}
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)


@pytest.mark.parametrize(("component", "configuration"), [("judge", "default"), ("paper", "paper")])
def test_each_configuration_trains_on_custom_claims_and_loads_new_weights(data_directory, component, configuration):
    claims_path, output_directory = data_directory / "claims/crossnews.train.jsonl.gz", data_directory / "own"
    assert invoke_cli("train", component, "--claims", claims_path, "--output", output_directory).exit_code == 0
    assert [path.name for path in output_directory.iterdir()] == [f"{component}.safetensors"]
    question = CheckRequest(
        claim="Homes lost power.",
        texts=["\n".join(ARTICLE_LINES_BY_LANGUAGE["de"]), "\n".join(ARTICLE_LINES_BY_LANGUAGE["en"])],
    )
    default_verdict, custom_verdict = (
        ClaimChecker(Models(load_settings(**overrides))).check_claim(question, with_justification=False)
        for overrides in ({}, {"weights": output_directory, "configuration": configuration})
    )
    assert custom_verdict.probabilities != default_verdict.probabilities
    assert sum(custom_verdict.probabilities.values()) == pytest.approx(1)
    assert all(
        question.texts[evidence.document][evidence.start : evidence.end] == evidence.text
        for evidence in custom_verdict.evidence
    )


def test_trained_claim_detector_fits_its_training_cases(data_directory, monkeypatch):
    rows = [["claim", "en", "The bridge fell on Monday."], ["filler", "en", "Thanks for your question!"]]
    monkeypatch.setattr(claim_detector, "_read_case_rows", lambda _: rows)
    monkeypatch.setattr(claim_detector, "_REGULARIZATION_STRENGTH", 1)
    output_directory = data_directory / "weights"
    assert invoke_cli("train", "detector", "--data", data_directory, "--output", output_directory).exit_code == 0
    assert [path.name for path in output_directory.iterdir()] == ["detector.safetensors"]
    scores = claim_detector.score_claim_detector(
        data_directory, "train", Models(load_settings(weights=output_directory))
    )
    assert set(scores.values()) == {100}


def test_invalid_claim_aborts_training_with_line_number(tmp_path):
    record = {"hypothesis": "It fell.", "label": "neutral", "documents": [{"text": "Hi."}], "evidence": [[[1, 0, 2]]]}
    (claims_path := tmp_path / "claims.jsonl").write_text(json.dumps(record))
    result = invoke_cli("train", "--claims", claims_path, "--output", tmp_path)
    assert (result.exit_code, "claims.jsonl:1: evidence [1, 0, 2] is not" in result.stderr) == (1, True)


def test_triplet_loss_matches_paper_equation():
    loss = compute_triplet_loss(torch.tensor([1.0, 1.1, 1.2]), torch.tensor([0, 1, 2]))
    assert float(loss) == pytest.approx((1.0 - 1.2 + 0.5) + (1.1 - 1.2 + 0.2))
    assert compute_triplet_loss(torch.tensor([1.0]), torch.tensor([0])) == 0


def test_ablate_prints_one_row_per_variant_of_both_configurations(data_directory):
    rows = [
        json.loads(line)
        for line in invoke_cli("ablate", "--data", data_directory, "--split", "dev").stdout.splitlines()
    ]
    assert [row["configuration"] for row in rows] == ["default"] * 7 + ["paper"] * 7
    assert all(len(row["seeds"]) == 3 and list(row["languages"]) == ["de", "en"] for row in rows)
    assert (rows[0]["explanation_bleu"] > 0, rows[6]["variant"], rows[6]["explanation_bleu"]) == (True, "claim only", 0)
