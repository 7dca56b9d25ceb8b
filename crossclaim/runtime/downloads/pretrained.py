"""Define the pretrained models, pinned by revision, and download them into the Hugging Face cache."""

import logging
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache
from huggingface_hub import utils as hub_utils

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime import locks

log = logging.getLogger(__name__)

_COMMON_MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


@dataclass(frozen=True)
class PretrainedModel:
    repository: str
    revision: str
    license: str
    download_mb: int
    hidden_size: int
    files: tuple[str, ...] = (*_COMMON_MODEL_FILES, "special_tokens_map.json")

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision[:12]}"

    def fetch_snapshot(self) -> Path:
        """Return the model's directory. No network request is made if all of `files` are cached."""
        cached_paths = [
            try_to_load_from_cache(self.repository, file_name, revision=self.revision) for file_name in self.files
        ]
        if all(isinstance(path, str) for path in cached_paths):
            return Path(str(cached_paths[0])).parent
        log.info("Downloading %s (%d MB, %s), once", self.repository, self.download_mb, self.license)
        try:
            return Path(snapshot_download(self.repository, revision=self.revision, allow_patterns=list(self.files)))
        except (OSError, hub_utils.httpx.HTTPError) as error:
            raise UnavailableError(
                f"Could not download {self.repository}. Check the network and run again. ({error})"
            ) from error


ENCODER = PretrainedModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "Apache-2.0",
    download_mb=480,
    hidden_size=384,
)
ENCODER_WINDOW_SIZE = 126
"""In tokens. The encoder was trained on sequences of up to 128 tokens, including 2 special tokens."""
NLI_MODEL = PretrainedModel(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    "MIT",
    download_mb=575,
    hidden_size=768,
)
LARGE_ENCODER = PretrainedModel(
    "FacebookAI/xlm-roberta-large",
    "c23d21b0620b635a76227c604d44e43a9f0ee389",
    "MIT",
    download_mb=2250,
    hidden_size=1024,
    files=_COMMON_MODEL_FILES,
)
"""Used only by the `paper` configuration."""


def fetch_onnx_encoder(cache_directory: Path) -> Path:
    """Return the directory of the encoder's ONNX export for fastembed, exporting the pinned revision on first use.

    The export runs in a subprocess, so that torch's exporter and its memory are released when it exits.
    """
    onnx_directory = cache_directory / f"encoder-{ENCODER.revision[:12]}"
    with locks.acquire_lock(cache_directory / "encoder.lock"):
        if not onnx_directory.exists():
            model_directory, temporary_directory = ENCODER.fetch_snapshot(), onnx_directory.with_suffix(".part")
            log.info("Exporting the encoder to ONNX, once")
            command = [
                sys.executable,
                "-P",
                "-m",
                "crossclaim.models.backbones.onnx_export",
                str(model_directory),
                str(temporary_directory),
            ]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode:
                raise UnavailableError(f"Could not export the encoder to {onnx_directory}: {result.stderr[-500:]}")
            temporary_directory.rename(onnx_directory)
    return onnx_directory
