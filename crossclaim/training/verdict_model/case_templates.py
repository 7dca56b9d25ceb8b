"""Read the model-written case templates in `cases/`.

A slot `[true|false|open]` holds an entailed, a contradicted and a neutral wording, of which the last two may be empty
or absent. A slot `{words}` adds words that the text neither supports nor contradicts. Each claim differs from the
entailed wording in at most one slot.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from crossclaim.domain.verdicts.verdict import Label
from crossclaim.training.corpora import CASES_DIRECTORY, Record

_SLOT = regex.compile(r"(\[.*?\]|\{.*?\})")
_LABEL_BY_PREFIX = {"e ": Label.ENTAILMENT, "n ": Label.NEUTRAL, "c ": Label.CONTRADICTION}


@dataclass(frozen=True)
class CaseTemplate:
    """One line of a case file, expanded to its labelled claims."""

    heading: str
    """An article's id, or a kind of case."""
    premise: str
    """A 1-based line number in that article, or the premise text."""
    claims: tuple[tuple[str, Label], ...]


def iter_article_templates() -> Iterator[CaseTemplate]:
    heading = ""
    for line in _read_case_lines("article_claims"):
        prefix, _, content = line.partition(" ")
        if prefix == "#":
            heading = content
        else:
            yield CaseTemplate(heading, prefix, tuple(expand_template(content)))


def iter_short_templates(name: str) -> Iterator[CaseTemplate]:
    """Yield the templates in `cases/{name}.txt`.

    A line that starts with `>` is the premise of the claims below it. A claim without a slot starts with the initial of
    its label.
    """
    heading = premise = ""
    for line in _read_case_lines(name):
        if line.startswith("# "):
            heading = line[2:]
        elif line.startswith("> "):
            premise = line[2:]
        else:
            claims = [(line[2:], _LABEL_BY_PREFIX[line[:2]])] if line[:2] in _LABEL_BY_PREFIX else expand_template(line)
            yield CaseTemplate(heading, premise, tuple(claims))


def load_suite() -> list[Record]:
    """Return the held-out cases in `cases/suite.txt` as the records of a claim set."""
    return [
        {"kind": template.heading, "documents": [{"text": template.premise}], "hypothesis": claim, "label": str(label)}
        for template in iter_short_templates("suite")
        for claim, label in template.claims
    ]


def expand_template(template: str) -> Iterator[tuple[str, Label]]:
    """Yield each claim that `template` describes with its label, the entailed claim first.

    >>> for claim, label in expand_template("The bridge [closed|stayed open]{ on Monday}."):
    ...     print(f"{label}: {claim}")
    entailment: The bridge closed.
    contradiction: The bridge stayed open.
    neutral: The bridge closed on Monday.
    """
    pieces = _SLOT.split(template)
    slots = {
        index: pieces[index][1:-1].split("|") if pieces[index][0] == "[" else ["", "", pieces[index][1:-1]]
        for index in range(1, len(pieces), 2)
    }
    entailed_pieces = [slots[index][0] if index in slots else piece for index, piece in enumerate(pieces)]
    yield "".join(entailed_pieces), Label.ENTAILMENT
    for index, (_, *alternatives) in slots.items():
        for wording, label in zip(alternatives, (Label.CONTRADICTION, Label.NEUTRAL), strict=False):
            if wording:
                yield "".join([*entailed_pieces[:index], wording, *entailed_pieces[index + 1 :]]), label


def _read_case_lines(name: str) -> list[str]:
    return (CASES_DIRECTORY / f"{name}.txt").read_text("utf-8").splitlines()
