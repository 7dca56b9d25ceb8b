"""Define the token labels, and convert between per-token role letters and the span format of label files."""

from collections.abc import Sequence
from itertools import groupby

import regex

from crossclaim.domain.definitions.synsets import ROLE_BY_LETTER, Segment

ROLE_LETTERS = "O" + "".join(ROLE_BY_LETTER)
"""O means no role: articles, punctuation and conjunctions between roles, and subject labels such as (law)."""
WORD_CLASSES = "-nvarp"
"""In order: any other word, noun, verb, adjective, adverb, proper noun."""

_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:[-'’][\p{L}\p{M}\p{N}]+)*|\S")


def tokenize_text(text: str) -> list[regex.Match[str]]:
    return list(_TOKEN.finditer(text))


def format_spans(tokens: Sequence[regex.Match[str]], letters: str) -> str:
    """Convert `letters`, one role letter for each token, to character spans such as `Q2-7 S8-14`.

    >>> format_spans(tokenize_text("a small vessel for travel"), "OQSPP")
    'Q2-7 S8-14 P15-25'
    """
    runs = (
        (letter, [token for token, _ in run])
        for letter, run in groupby(zip(tokens, letters, strict=True), lambda pair: pair[1])
    )
    return " ".join(f"{letter}{run[0].start()}-{run[-1].end()}" for letter, run in runs if letter != "O")


def parse_spans(spans: str) -> list[Segment]:
    return [Segment(ROLE_BY_LETTER[span[0]], *map(int, span[1:].split("-"))) for span in spans.split()]  # type: ignore[arg-type]


def to_token_letters(tokens: Sequence[regex.Match[str]], spans: str) -> str:
    """Convert `spans` to one role letter for each token. This is the inverse of `format_spans`.

    >>> to_token_letters(tokenize_text("a small vessel for travel"), "Q2-7 S8-14 P15-25")
    'OQSPP'
    """
    ranges = [
        (span[0], range(segment.start, segment.end))
        for span, segment in zip(spans.split(), parse_spans(spans), strict=True)
    ]
    return "".join(next((letter for letter, offsets in ranges if token.start() in offsets), "O") for token in tokens)
