"""Binary RST trees over a text's elementary discourse units (EDUs)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Offsets = tuple[int, int]
"""Start and end offsets in code points. The end is exclusive."""

RELATIONS = (
    "alternation",
    "attribution",
    "causal",
    "comment",
    "concession",
    "condition",
    "conjunction",
    "contrast",
    "elaboration",
    "explanation",
    "frame",
    "mode",
    "organization",
    "purpose",
    "query",
    "reformulation",
    "same-unit",
    "temporal",
)
NUCLEARITIES = ("NS", "SN", "NN")


class Span(NamedTuple):
    """An inner node of a binary RST tree. It joins EDUs `first..split-1` with `split..stop-1`."""

    first: int
    split: int
    stop: int
    nuclearity: str
    relation: str

    @property
    def children(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The EDU ranges of the left and the right child."""
        return (self.first, self.split), (self.split, self.stop)


def sort_pre_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple(sorted(spans, key=lambda span: (span.first, -span.stop)))


def validate_tree(text: str, edus: Sequence[Offsets], tree: Sequence[Span]) -> None:
    """Raise `ValueError` unless `edus` cover all of `text` in order, and `tree` is one binary tree over them.

    >>> text, edus = "Police said two people died.", [(0, 11), (12, 28)]
    >>> validate_tree(text, edus, [Span(0, 1, 2, "SN", "attribution")])
    >>> validate_tree(text, edus, [])
    Traceback (most recent call last):
    ValueError: the nodes do not make one binary tree over the EDUs
    """
    previous_end = 0
    for index, (start, end) in enumerate(edus):
        if (
            not previous_end <= start < end <= len(text)
            or text[previous_end:start].strip()
            or not text[start:end].strip()
        ):
            raise ValueError(f"EDU {index} is empty, or is not contiguous with the previous EDU")
        previous_end = end
    if text[previous_end:].strip():
        raise ValueError(f"the EDUs leave out the text after offset {previous_end}")
    for span in tree:
        if span.relation not in RELATIONS or span.nuclearity not in NUCLEARITIES:
            raise ValueError(f"the tree has a node {span.nuclearity[:9]} {span.relation[:40]!r}, which is not known")
    children = [child for span in tree for child in span.children]
    units = [(span.first, span.stop) for span in tree] + [(index, index + 1) for index in range(len(edus))]
    if sorted([(0, len(edus)), *children]) != sorted(units) or any(first >= stop for first, stop in children):
        raise ValueError("the nodes do not make one binary tree over the EDUs")
