"""Detect the language of a text, for documents that do not specify one."""

import py3langid

from crossclaim.domain.text.caches import cache_by_text

_SAMPLE_LENGTH = 4000


def detect_language(text: str) -> str:
    return _classify_sample(text[:_SAMPLE_LENGTH])


@cache_by_text(1024)
def _classify_sample(sample: str) -> str:
    return str(py3langid.classify(sample)[0])
