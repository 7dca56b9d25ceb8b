import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.text.sentences import (
    PARAGRAPH_BREAK,
    SENTENCE_BREAK,
    can_split_at,
    extract_headline,
    find_breaks,
)


def split_sentences(text):
    starts = list(find_breaks(text))
    return [text[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Roe met J. Doe in the U.S. Senate.", '"We agree."', "Then they left."],
        ["A quake of 6. 1 hit 170, 000 homes.", "Nobody died."],
        ["ट्राम रुक गई।", "लोग पैदल गए।"],
        ["هل وصل القطار؟", "نعم."],
    ],
)
def test_splits_at_sentence_ends_but_not_in_abbreviations_or_numbers(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_splits_chinese_without_spaces():
    assert split_sentences("他说：“船到了。”大家都下船了！好") == ["他说：“船到了。”", "大家都下船了！", "好"]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_headline_is_a_separate_paragraph(line_ending):
    text = f"Bridge falls{line_ending}It rained. Cars stopped."
    assert list(find_breaks(text).values()) == [PARAGRAPH_BREAK, PARAGRAPH_BREAK, SENTENCE_BREAK]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  Bridge falls\r\nIt rained.", "Bridge falls"),
        (
            "The old bridge over the\nriver fell on Monday, as\nit rained. Cars stopped.",
            "The old bridge over the river fell on Monday, as it rained.",
        ),
        ("word " * 1000, "word " * 23 + "word…"),
    ],
)
def test_opening_is_first_sentence_without_line_breaks(text, expected):
    assert extract_headline(text) == expected


def test_hard_wrapping_adds_no_boundaries():
    body = "The old bridge over the river near Tarnbrook fell on Monday after a week of rain. " * 4
    wrapped_text = "Bridge falls\n" + textwrap.fill(body, 60)
    assert [" ".join(sentence.split()) for sentence in split_sentences(wrapped_text)] == split_sentences(
        "Bridge falls\n" + body
    )


@pytest.mark.parametrize("token", ["12,500", "6. 1", "170, 000", "3 650 100", "10:30", "١٢٥", "bridge", "हड़ताल"])
def test_no_split_inside_number_or_word(token):
    assert not [offset for offset in range(1, len(token)) if token[offset].isalnum() and can_split_at(token, offset)]


def test_scripts_without_spaces_can_be_split():
    assert can_split_at("他说船到了", 2)


@given(st.text('aB1.!。 \n\r"', max_size=40))
def test_boundary_offsets_are_sorted_and_index_non_whitespace(text):
    offsets = list(find_breaks(text))
    assert offsets == sorted(offsets)
    assert not any(text[offset].isspace() for offset in offsets)
    assert bool(offsets) == bool(text.strip())


@pytest.mark.parametrize("terminator", ["。", ". ", "\n"])
def test_no_sentence_starts_with_whitespace(terminator):
    for space in filter(str.isspace, map(chr, range(0x3001))):
        text = f"it fell{terminator}{space}Police said so"
        assert [text[offset] for offset in find_breaks(text)] == ["i", "P"], repr(space)
