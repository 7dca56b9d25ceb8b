"""Reduce Markdown to its prose, and keep each character's offset in the source."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import regex
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.errors import BadInputError

type _Character = tuple[str, int | None]
"""A character of the prose and its offset in the source, or None for one that was inserted."""

_MAX_NESTING_DEPTH = 60
"""One level of a list takes two. The parser would silently drop deeper content."""
_MAX_PROSE_LENGTH = 100_000
"""A table repeats its headers in every row, so its prose can be far longer than its source."""
# In plain text, an indented or underlined line is prose, so indented code and setext headings are disabled.
_PARSER = MarkdownIt("js-default", {"maxNesting": _MAX_NESTING_DEPTH + 2}).disable(["code", "lheading", "text_join"])
_LINE = regex.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_LINK_DESTINATION = regex.compile(r"[*_~`]*\](?:\((?:[^()]|\([^()]*\))*+\))?")
_CITATION = regex.compile(r" ?(?:\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]|【[\d:]+†[^】]*】)")
_PROSE_LANGUAGES = ("", "text", "txt", "markdown", "md")
"""A fenced block in one of these is not code. It may be the rest of the text, after a separator such as `~~~`."""
_EMPHASIS_DELIMITERS = "*_`"


@dataclass(frozen=True)
class Prose:
    source: str
    text: str
    """The paragraphs, list items and table rows, each on one line, separated by blank lines."""
    source_offsets: Sequence[int | None]
    """The offset in `source` of each character of `text`, or None for an inserted character."""
    line_starts: Sequence[int]
    """The offsets in `text` that follow a line break inside a paragraph, which was replaced with a space."""

    def get_adjacent_lines(self, line_start: int) -> tuple[str, str]:
        """Return the line that ends before `line_start`, one of `line_starts`, and the line that starts there."""
        index = bisect_left(self.line_starts, line_start)
        start = self.line_starts[index - 1] if index else 0
        end = self.line_starts[index + 1] if index + 1 < len(self.line_starts) else len(self.text)
        return self.text[start:line_start].rpartition("\n")[2].strip(), self.text[line_start:end].partition("\n")[
            0
        ].strip()

    def find_source_span(self, start: int, end: int) -> Offsets | None:
        """Return the span of `source` that produced `text[start:end]`, or None if all of that was inserted."""
        offsets = [offset for offset in self.source_offsets[start:end] if offset is not None]
        return (offsets[0], offsets[-1] + 1) if offsets else None

    def include_delimiters(self, start: int, end: int) -> Offsets:
        """Widen a span of `source` over the emphasis delimiters at its ends."""
        prefix = self.source[:start].rstrip(f"[{_EMPHASIS_DELIMITERS}")
        suffix = self.source[end:].lstrip(_EMPHASIS_DELIMITERS)
        return len(prefix), len(self.source) - len(suffix)


def extract_prose(source: str) -> Prose:
    r"""Return `source` without its markup, headings, code blocks, images, struck-out text and citations.

    A table row becomes a sentence in which each cell follows its column's header.

    >>> prose = extract_prose("# Plans\n\nPro costs **$20** [1].\n\n| Plan | Seats |\n|---|---|\n| Team | 5 |")
    >>> prose.text
    'Pro costs $20.\n\nPlan: Team, Seats: 5.'
    >>> prose.source[slice(*prose.find_source_span(0, 14))]
    'Pro costs **$20** [1].'
    """
    tokens = _PARSER.parse(source)
    if any(nested.level > _MAX_NESTING_DEPTH for token in tokens for nested in (token, *(token.children or ()))):
        raise BadInputError(f"The text nests Markdown elements more than {_MAX_NESTING_DEPTH} levels deep.")
    characters: list[_Character] = []
    line_starts = []
    for block in _BlockReader(source).iter_blocks(SyntaxTreeNode(tokens)):
        if block := _remove_citations(block):
            characters += _insert_text("\n\n" if characters else "")
            line_starts += [len(characters) + index + 1 for index, item in enumerate(block) if item == ("\n", None)]
            characters += [(" ", None) if item == ("\n", None) else item for item in block]
        if len(characters) > _MAX_PROSE_LENGTH:
            raise BadInputError(f"With its tables written out, the text exceeds {_MAX_PROSE_LENGTH:,} characters.")
    text = "".join(character for character, _ in characters)
    return Prose(source, text, [offset for _, offset in characters], line_starts)


class _BlockReader:
    """markdown-it gives only line numbers, so each piece of text is located by a search from the previous one."""

    def __init__(self, source: str) -> None:
        self._source, self._cursor, self._block_end = source, 0, 0
        self._line_offsets = [0, *accumulate(map(len, _LINE.findall(source)))]

    def iter_blocks(self, parent: SyntaxTreeNode) -> Iterator[list[_Character]]:
        for node in parent.children:
            self._enter_block(node)
            if node.type == "paragraph" and not _is_heading_or_reference(node):
                yield self._read_list_marker(node) + self._read_inline(node)
            elif node.type == "fence" and node.info.strip() in _PROSE_LANGUAGES:
                lines = filter(None, map(str.strip, node.content.split("\n")))
                yield [item for line in lines for item in (*self._locate_text(line), ("\n", None))]
            elif node.type == "table":
                yield from self._iter_rows(node)
            elif node.type in ("blockquote", "bullet_list", "ordered_list", "list_item"):
                yield from self.iter_blocks(node)

    def _enter_block(self, node: SyntaxTreeNode) -> None:
        self._cursor, self._block_end = (self._line_offsets[line_index] for line_index in node.map or (0, -1))

    def _read_list_marker(self, paragraph: SyntaxTreeNode) -> list[_Character]:
        """Keep the number of a list that has one item, because it is more often an ordinal: "3. Oktober"."""
        item = paragraph.parent
        is_numbered_item = item is not None and item.type == "list_item" and bool(item.info)
        if item and is_numbered_item and len(item.siblings) == 1 and not paragraph.previous_sibling:
            return self._locate_text(item.info + item.markup) + _insert_text(" ")
        return []

    def _iter_rows(self, table: SyntaxTreeNode) -> Iterator[list[_Character]]:
        header_row, *rows = (row for section in table.children for row in section.children)
        headers = ["".join(character for character, _ in self._read_inline(cell)) for cell in header_row.children]
        for row in rows:
            self._enter_block(row)
            characters: list[_Character] = []
            for header, cell in zip(headers, row.children, strict=True):
                if value := self._read_inline(cell):
                    characters += _insert_text((", " if characters else "") + (header and f"{header}: ")) + value
            yield characters + _insert_text("." if characters and characters[-1][0] != "." else "")

    def _read_inline(self, node: SyntaxTreeNode) -> list[_Character]:
        if node.type in ("text", "code_inline"):
            return self._locate_text(node.content)
        if node.type == "text_special":  # An escape or an entity.
            offsets = [offset for _, offset in self._locate_text(node.markup)]
            return [(character, offsets[-1]) for character in node.content]
        if node.type in ("softbreak", "hardbreak"):
            return _insert_text("\n")
        characters = [character for child in node.children for character in self._read_inline(child)]
        if node.type in ("link", "image") and (destination := _LINK_DESTINATION.match(self._source, self._cursor)):
            self._cursor = destination.end()
        if node.type == "link" and "".join(character for character, _ in characters).isdecimal():
            return [("[", None), *characters, ("]", None)]  # A citation or a linked value, so the NLI model decides.
        return [] if node.type in ("image", "s") else characters

    def _locate_text(self, text: str) -> list[_Character]:
        if (start := self._source.find(text, self._cursor, self._block_end)) < 0:
            # The parser has normalized the text, as it does an escaped pipe in a table.
            if len(text) == 1:
                return [(text, min(self._cursor, self._block_end - 1))]
            return [item for character in text for item in self._locate_text(character)]
        self._cursor = start + len(text)
        return list(zip(text, range(start, self._cursor), strict=True))


def _is_heading_or_reference(paragraph: SyntaxTreeNode) -> bool:
    """Return whether `paragraph` is only a link, or only a bold title that introduces another block."""
    nodes = [node for node in paragraph.children[0].children if node.type != "text" or node.content.strip(" :")]
    if len(nodes) != 1 or not paragraph.children[0].content.rstrip("*_")[-1:].strip(".!。！"):
        return False
    return nodes[0].type == "link" or (nodes[0].type == "strong" and paragraph.next_sibling is not None)


def _remove_citations(characters: list[_Character]) -> list[_Character]:
    """Return `characters` without citation markers such as "[2]", and without whitespace at either end."""
    text = "".join(character for character, _ in characters)
    citations = (match for match in _CITATION.finditer(text) if characters[match.end() - 1][1] is not None)
    removed_indexes = {index for match in citations for index in range(*match.span())}
    indexes = [index for index in range(len(text)) if index not in removed_indexes]
    remaining_text = "".join(text[index] for index in indexes)
    start = len(remaining_text) - len(remaining_text.lstrip())
    return [characters[index] for index in indexes[start : len(remaining_text.rstrip())]]


def _insert_text(text: str) -> list[_Character]:
    return [(character, None) for character in text]
