"""Find sentence and paragraph breaks from layout and punctuation.

These breaks are not EDU boundaries. They split the text into windows for the encoder, which was trained on single
sentences, and they are one of the segmenter's input features.
"""

import textwrap
from itertools import pairwise

import regex

from crossclaim.domain.languages.word_patterns import UNSPACED_SCRIPTS

NO_BREAK = 0
SENTENCE_BREAK = 1
PARAGRAPH_BREAK = 2
_HEADLINE_SEARCH_LENGTH = 2000
_MAX_HEADLINE_LENGTH = 120

_SPACE = r"[\s\x1c-\x1f]"
"""The characters that `str.strip` removes. The `regex` module's `\\s` lacks the four separator controls."""
_LINE_BREAK = regex.compile(rf"[\n\r\v\f\x85\u2028\u2029]{_SPACE}*")
_CLOSING_PUNCTUATION = r"""[\p{Pe}\p{Pf}"'“‘«]{0,3}+"""
_SENTENCE_END = regex.compile(
    # A period after a short capitalized word or an initial more often ends an abbreviation than a sentence.
    rf"(?:(?<!\b\p{{Lu}}\p{{Ll}}{{0,2}}|\b\p{{L}})\.|[!?…؟।॥۔։።]){_CLOSING_PUNCTUATION}{_SPACE}++(?!\p{{Ll}})"
    rf"|[。！？][\p{{Pe}}\p{{Pf}}]{{0,3}}+{_SPACE}*+(?![。！？])"
)
_AFTER_PERIOD = regex.compile(rf"(?<=\.{_CLOSING_PUNCTUATION}{_SPACE}+)(?!\p{{Ll}})")
_QUESTION_END = regex.compile(r"(?r)(?:[?？؟\u037e]|\p{Greek};)\W*$")
_NUMBER_CONTINUATION = regex.compile(r"(?<=\d[.,:/]?|\d[.,] |\d[ \u00a0\u202f](?=\d{3}(?!\d)))\d|(?<=\d)[.,:/]\d")
_WORD_CONTINUATION = regex.compile(
    r"[\p{M}\u200d]|(?<=\u200d).|(?<=[\p{L}\p{M}\d])"
    rf"[[\p{{L}}\d]--[{UNSPACED_SCRIPTS}]]"
    r"(?<![\p{Han}\p{Hiragana}\p{Katakana}].)",
    regex.V1,
)


def find_breaks(text: str) -> dict[int, int]:
    """Map the start offset of each sentence or paragraph to `SENTENCE_BREAK` or `PARAGRAPH_BREAK`, in text order.

    >>> find_breaks("Dr. Lee resigned. She gave no reason.") == {0: PARAGRAPH_BREAK, 18: SENTENCE_BREAK}
    True
    """
    level_by_offset = {
        match.end(): SENTENCE_BREAK for match in _SENTENCE_END.finditer(text) if can_split_at(text, match.end())
    }
    level_by_offset.update(dict.fromkeys(_find_paragraph_starts(text), PARAGRAPH_BREAK))
    level_by_offset[len(text) - len(text.lstrip())] = PARAGRAPH_BREAK
    return {offset: level_by_offset[offset] for offset in sorted(level_by_offset) if offset < len(text)}


def follows_period(text: str, offset: int) -> bool:
    """Return whether a period and whitespace precede `offset`, and no lower-case letter follows."""
    return bool(_AFTER_PERIOD.match(text, offset))


def is_question(sentence: str) -> bool:
    """Return whether `sentence` ends in a question mark. In Greek, that is a semicolon."""
    return bool(_QUESTION_END.search(sentence))


def extract_headline(text: str) -> str:
    """Return the first sentence of `text` on one line, truncated for use as a headline."""
    head = text.lstrip()[:_HEADLINE_SEARCH_LENGTH]
    sentence_end = [*find_breaks(head), None][1]
    lines = textwrap.wrap(" ".join(head[:sentence_end].split()), _MAX_HEADLINE_LENGTH)
    return lines[0] + ("…" if len(lines) > 1 else "")


def can_split_at(text: str, offset: int) -> bool:
    """Return whether a unit may start at `offset`: not inside a number, a grapheme or a word of a spaced script."""
    return not (_NUMBER_CONTINUATION.match(text, offset) or _WORD_CONTINUATION.match(text, offset))


def _find_paragraph_starts(text: str) -> list[int]:
    """Return the offsets at which paragraphs start, except the first.

    Every line starts a paragraph, except that in hard-wrapped text a full-width line continues on the next line.
    """
    line_breaks = list(_LINE_BREAK.finditer(text.rstrip()))
    line_starts = [0, *(line_break.end() for line_break in line_breaks)]
    widths = [len(text[start:end].rstrip()) for start, end in pairwise(line_starts)]
    single_break_flags = [len(line_break[0].rstrip(" \t").splitlines()) == 1 for line_break in line_breaks]
    continuation_count = sum(
        is_single and text[line_break.end()].islower()
        for line_break, is_single in zip(line_breaks, single_break_flags, strict=True)
    )
    if 3 * continuation_count <= sum(single_break_flags):
        return line_starts[1:]
    min_full_width = 0.75 * max(widths)
    return [
        start
        for start, is_single, width in zip(line_starts[1:], single_break_flags, widths, strict=True)
        if not (is_single and (width >= min_full_width or text[start].islower()))
    ]
