"""Test whether two records are the same document: they have the same page URL, or one text revises the other."""

import hashlib
from urllib.parse import urlsplit

import numpy as np
import regex
from w3lib.url import canonicalize_url

MIN_SHARED_RATIO = 0.7
MIN_SHARED_RATIO_WITH_NEW_LEAD = 0.8
MAX_SHINGLE_BYTES = 20
"""In UTF-8, so that a shingle spans a few words in any script."""
LEAD_BYTES = 300
_NON_WORD = regex.compile(r"\W+")
_TRACKING_PARAMETER = regex.compile(
    r"(?:(?:utm|itm|mtm|at|ns|mc)_\w+|(?:fb|g|d|y|ms|tw|tt)clid|msclkid|[gw]braid|igshid|_g[al]|cmpid|ocid|smid|xtor"
    r"|echobox|:~:text)=",
    regex.IGNORECASE,
)
_HOST_PREFIX = regex.compile(r"https?://\S|[\w-]+(?:\.[\w-]+)+/", regex.IGNORECASE)


def get_url_key(url: str | None) -> str | None:
    """Return a key that all spellings of one page's URL share, or None if `url` does not identify a page.

    A link's label ("Read online") and a site's home page identify none. The key is a hash, and omits the scheme,
    `www.`, tracking parameters and a trailing slash.
    """
    if not url or not _HOST_PREFIX.match(url):
        return None
    try:
        absolute_url = url if url.lower().startswith(("http://", "https://")) else f"https://{url}"
        parts = urlsplit(canonicalize_url(absolute_url, keep_fragments=True))
        host = (parts.hostname or "").removeprefix("www."), None if parts.port in (80, 443) else parts.port
    except ValueError:
        return None
    query, fragment = (
        "&".join(parameter for parameter in text.split("&") if not _TRACKING_PARAMETER.match(parameter))
        for text in (parts.query, parts.fragment)
    )
    location = parts.path.rstrip("/"), query, fragment
    return hashlib.sha256(repr((host, location)).encode()).hexdigest() if any(location) else None


def is_same_url(url: str | None, other_url: str | None) -> bool:
    """Return whether both URLs identify the same page.

    >>> is_same_url("https://www.example.org/news/flood/?utm_source=rss", "http://example.org/news/flood")
    True
    >>> is_same_url("https://example.org/", "https://example.org/")  # A home page identifies no document.
    False
    """
    key = get_url_key(url)
    return key is not None and key == get_url_key(other_url)


def are_different_sources(source: str | None, other_source: str | None) -> bool:
    """Return whether both sources are set and differ, ignoring case."""
    return bool(source and other_source and source.casefold() != other_source.casefold())


def is_revision(text: str, other_text: str) -> bool:
    """Return whether most of one text recurs in the other, as after a correction, a truncation or an extension.

    A text whose lead does not recur needs a higher ratio, because two short documents can share a long footer.

    >>> text = "The river flooded the old town on Monday, and 300 residents were moved to a school."
    >>> is_revision(text, text.replace("300", "450") + " The bridge remains closed.")
    True
    >>> is_revision(text, "The council approved next year's budget after a long debate.")
    False
    """
    contents = [_NON_WORD.sub(" ", content.casefold()).strip().encode() for content in (text, other_text)]
    shingle_size = max(min(MAX_SHINGLE_BYTES, min(map(len, contents)) // 3), 1)
    # With padding, a common prefix or suffix matches even if it is shorter than a shingle.
    padding = bytes(shingle_size - 1)
    padded_contents = [padding + content + padding for content in contents]
    shingles = [
        [content[index : index + shingle_size] for index in range(len(content) - shingle_size + 1)]
        for content in padded_contents
    ]
    shared_shingles = set(shingles[0]) & set(shingles[1])
    for sequence in shingles:
        shingle_matches = [shingle in shared_shingles for shingle in sequence]
        is_shared = np.convolve(shingle_matches, np.ones(shingle_size), "valid") > 0
        has_shared_lead = is_shared[:LEAD_BYTES].mean() >= 0.5
        if is_shared.mean() >= (MIN_SHARED_RATIO if has_shared_lead else MIN_SHARED_RATIO_WITH_NEW_LEAD):
            return True
    return False


def redact_id(document_id: str) -> str:
    """Return the replacement for a deleted document's id in jobs and changes, where the id reveals a URL or title."""
    return f"deleted-{hashlib.sha256(document_id.encode()).hexdigest()}"
