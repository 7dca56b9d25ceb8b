"""Attribute names of the trained modules are the keys of users' weight files."""

from safetensors import safe_open

from crossclaim.models import weights
from crossclaim.models.checking.verdict_model import VerdictModel
from crossclaim.models.paper.network import PaperNetwork
from crossclaim.models.parsing.parser import ENSEMBLE_SIZE, EnsembleMember, Parser


def read_shipped_keys(file_name, models):
    with safe_open(weights.locate_file(file_name, models.settings), "pt") as weight_file:
        return set(weight_file.keys())


def test_parser_has_the_keys_of_its_shipped_file(models):
    parser = Parser(EnsembleMember() for _ in range(ENSEMBLE_SIZE))
    assert set(parser.state_dict()) == read_shipped_keys(weights.PARSER_FILE, models)


def test_tagger_has_the_keys_of_its_shipped_file(models):
    assert set(models.tagger.state_dict()) == read_shipped_keys(weights.TAGGER_FILE, models)


def test_claim_detector_has_the_keys_of_its_shipped_file(models):
    assert set(models.claim_detector.state_dict()) == read_shipped_keys(weights.CLAIM_DETECTOR_FILE, models)


def test_verdict_model_has_the_keys_of_its_shipped_file(models):
    assert set(VerdictModel(models.compute.dtype).get_trainable_weights()) == read_shipped_keys(
        weights.VERDICT_MODEL_FILE, models
    )


def test_paper_network_keeps_its_keys():
    """No file is shipped for this configuration, so the keys are listed here."""
    linear_layers = ("project", "explain.0", "explain.2", "classify.0", "classify.2")
    expected = {
        "centre",
        "spread",
        *(f"{layer}.{name}" for layer in linear_layers for name in ("weight", "bias")),
        *(f"layers.{index}.{name}" for index in (0, 1) for name in ("weight", "attention", "relation_weight")),
    }
    assert set(PaperNetwork().state_dict()) == expected
