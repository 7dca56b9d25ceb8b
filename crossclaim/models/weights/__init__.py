"""Locate the weights files that `crossclaim train` produces and the package ships."""

import hashlib
from pathlib import Path

from crossclaim.runtime.settings import Settings

PARSER_FILE = "parser.safetensors"
VERDICT_MODEL_FILE = "judge.safetensors"
PAPER_MODEL_FILE = "paper.safetensors"
CLAIM_DETECTOR_FILE = "detector.safetensors"
TAGGER_FILE = "tagger.safetensors"
ROLE_LABELS_FILE = "roles.tsv.xz"


def locate_file(file_name: str, settings: Settings) -> Path:
    """Return the path of `file_name` in `settings.weights` if it exists there, else that of the shipped file."""
    custom_path = settings.weights and settings.weights / file_name
    return custom_path if custom_path and custom_path.exists() else Path(__file__).parent / file_name


def compute_fingerprint(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
