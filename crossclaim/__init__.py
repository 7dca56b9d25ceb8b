"""Check a claim against news in any language, and explain the verdict.

Importing this package is fast: it opens no connection and loads no model.
"""

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from crossclaim.domain.errors import BadInputError, CrossclaimError, ForbiddenError, NotFoundError, UnavailableError

if TYPE_CHECKING:
    from crossclaim.client.notebook import Verdict
    from crossclaim.client.store import Store
    from crossclaim.domain.definitions.justifications import Justification
    from crossclaim.usecases.checking.check_claim import ClaimChecker

__all__ = [
    "BadInputError",
    "CrossclaimError",
    "ForbiddenError",
    "NotFoundError",
    "UnavailableError",
    "check",
    "justify",
    "open",
]

# By default, the idle threads of torch and numpy busy-wait. With several libraries and processes on the same cores,
# they starve the active threads, and parsing can slow tenfold. These must be set before either library loads.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # Spin just until the model's next layer starts.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
# torch's oneDNN compiles a kernel for each sequence length, and would cache a gigabyte of them.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "96")
os.environ.setdefault("LRU_CACHE_CAPACITY", "48")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# ONNX Runtime reads this on import. Its `disable_telemetry_events` does not stop the telemetry.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_checker_lock = threading.Lock()


def check(claim: str, texts: Sequence[str]) -> Verdict:
    """Check `claim` against `texts`, in this process and without a store. The first call loads the models."""
    from crossclaim.client.notebook import Verdict
    from crossclaim.domain.inputs import CheckRequest, validate_record

    request = validate_record(CheckRequest, {"claim": claim, "texts": [texts] if isinstance(texts, str) else texts})
    with _checker_lock:
        return Verdict(**vars(_get_checker().check_claim(request)))


def justify(text: str, hypothesis: str) -> Justification:
    """Find definition paths from `text` to `hypothesis`, in this process, without a store or a neural verdict."""
    from crossclaim.domain.inputs import JustifyRequest, validate_record

    pair = validate_record(JustifyRequest, {"text": text, "hypothesis": hypothesis})
    with _checker_lock:
        return _get_checker().dictionary.justify_pair(pair)


def open(home: str | os.PathLike[str] | None = None) -> Store:
    """Return a handle on the store at `home`, a directory or a server's URL. Use it in a `with` block."""
    from crossclaim.client.store import Store

    return Store(home)


@cache
def _get_checker() -> ClaimChecker:
    from crossclaim.models.loader import Models
    from crossclaim.runtime.settings import load_settings
    from crossclaim.usecases.checking.check_claim import ClaimChecker

    return ClaimChecker(Models(load_settings()))
