"""Convert a verdict on a text's prose into a verdict on the text as the user wrote it."""

from dataclasses import replace

from crossclaim.domain.definitions.justifications import Word
from crossclaim.domain.text.markdown import Prose
from crossclaim.domain.verdicts.verdict import Clause, Sentence, Verdict


def map_verdict_to_source(verdict: Verdict, prose: Prose) -> Verdict:
    """Return `verdict` with its offsets in `prose.source`. Omit parts that are only a table's headers."""

    def map_part[Part: (Sentence, Clause, Word)](part: Part) -> Part | None:
        if not (span := prose.find_source_span(part.start, part.end)):
            return None
        start, end = span if isinstance(part, Word) else prose.include_delimiters(*span)
        return replace(part, start=start, end=end, text=prose.source[start:end])

    justification = verdict.justification
    paths = (replace(path, target=target) for path in justification.paths if (target := map_part(path.target)))
    unexplained_words = filter(None, map(map_part, justification.unexplained))
    return replace(
        verdict,
        claim=prose.source,
        sentences=tuple(filter(None, map(map_part, verdict.sentences))),
        clauses=tuple(filter(None, map(map_part, verdict.clauses))),
        justification=replace(justification, paths=tuple(paths), unexplained=tuple(unexplained_words)),
    )
