"""Markdown is reduced to its prose, with offsets into the source."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.text.markdown import extract_prose

FRAGMENTS = [
    *"*_`~[]()|#>-\\!&\n\r \0a7.",
    "**",
    "~~",
    "```",
    "\n\n",
    "1. ",
    "- ",
    "|-|-|",
    "](x)",
    "&amp;",
    "[1]",
    "é",
    "😀",
]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# Plans\n\nPro is **not** _free_.", "Pro is not free."),
        ("**Plans**\n\n- Pro costs \\$20 [1][2].\n- Team &amp; Pro[^3]", "Pro costs $20.\n\nTeam & Pro"),
        ("1. It fell.\n2. See [the map](http://a.example/b_(c)).", "It fell.\n\nSee the map."),
        ("It fell [[1]](http://a.example).\n\n- [The Post](http://a.example)", "It fell."),
        ("~~40~~14 died.![A bridge](a.png)\n\n```python\nx = 1\n```", "14 died."),
        ("| Plan | Price |\n|---|---|\n| Pro | $20 |\n| A \\| B | |", "Plan: Pro, Price: $20.\n\nPlan: A | B."),
        ("It killed [14](http://a.example) people.", "It killed [14] people."),
        ("It fell.\n~~~\nForty died.\n\nSix fled.", "It fell.\n\nForty died. Six fled."),
        ("It fell\r\nin Paris.", "It fell in Paris."),
    ],
)
def test_markup_is_removed(source, expected):
    assert extract_prose(source).text == expected


@pytest.mark.parametrize(
    "source",
    ["3. Oktober war ein Feiertag.", "    It fell.", "5 * 3 * 2 = 30", "a_b_c <b>fell</b>", "-4.2% [sic] in [2024]"],
)
def test_plain_text_is_unchanged(source):
    assert extract_prose(source).text == source.strip()


def test_underlined_or_bold_claim_is_kept():
    assert extract_prose("Forty died\n---\n**Six fled.**\n\n**Two left**").text == "Forty died\n\nSix fled.\n\nTwo left"


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_each_letter_and_digit_maps_to_itself_in_source_order(source):
    prose = extract_prose(source)
    pairs = zip(prose.text, prose.source_offsets, strict=True)
    mapped = [(character, offset) for character, offset in pairs if offset is not None and character.isalnum()]
    assert all(source[offset] == character for character, offset in mapped)
    assert [offset for _, offset in mapped] == sorted({offset for _, offset in mapped})
    assert all(prose.text[line_start - 1] == " " for line_start in prose.line_starts)


@pytest.mark.parametrize("source", ["> " * 100 + "a", "*" * 500 + "a" + "*" * 500], ids=["quotation", "emphasis"])
def test_excessive_nesting_is_rejected(source):
    with pytest.raises(BadInputError, match="more than 60 levels"):
        extract_prose(source)


def test_table_that_expands_past_the_limit_is_rejected():
    with pytest.raises(BadInputError, match="exceeds 100,000 characters"):
        extract_prose(f"|{'a' * 5000}|\n|-|\n" + "|b|\n" * 3000)
