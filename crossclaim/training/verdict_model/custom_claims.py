"""Read a user's labelled claims as training cases."""

from pathlib import Path

from pydantic import BaseModel, model_validator

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import MAX_CLAIM_LENGTH, BatchText, ClaimText
from crossclaim.domain.verdicts.verdict import Label
from crossclaim.ingest.files import Failure, read_validated_json_lines
from crossclaim.training.verdict_model.crossnews_cases import DocumentSpan, TrainingCase


class LabeledClaim(BaseModel):
    hypothesis: ClaimText
    documents: list[BatchText]
    label: Label
    evidence: list[list[DocumentSpan]] | None = None

    @model_validator(mode="after")
    def _validate_bounds(self) -> LabeledClaim:
        if not self.documents or len(self.hypothesis) > MAX_CLAIM_LENGTH:
            raise ValueError(f"a training claim needs a document, and at most {MAX_CLAIM_LENGTH:,} characters")
        for index, start, end in (span for spans in self.evidence or () for span in spans):
            if not (0 <= index < len(self.documents) and 0 <= start < end <= len(self.documents[index].text)):
                raise ValueError(f"evidence {[index, start, end]} is not a passage of the documents")
        return self


def read_custom_cases(path: Path, encoding: str) -> list[TrainingCase]:
    """Return the cases in `path`. Raise BadInputError, before any training, if a line is invalid or there is none."""
    cases = []
    for entry in read_validated_json_lines(path, LabeledClaim, encoding):
        if isinstance(entry, Failure):
            raise BadInputError(str(entry))
        cases.append(TrainingCase.from_record(entry.record.model_dump()))
    if not cases:
        raise BadInputError(f"{path} has no claims.")
    return cases
