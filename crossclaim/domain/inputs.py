"""Pydantic models that validate external input, and the limits on its size."""

import hashlib
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Annotated, Any

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from crossclaim.domain.discourse.rst_tree import Span, sort_pre_order, validate_tree
from crossclaim.domain.errors import BadInputError

MAX_TEXT_LENGTH = 300_000
LONG_TEXT_LENGTH = 30_000
"""A longer text is so slow to analyze that it is processed separately from the others."""
MAX_CLAIM_LENGTH = 1_500
"""In characters, for one sentence of a claim."""
MAX_DRAFT_LENGTH = 20_000
"""In characters, for a whole claim, which may have several sentences."""
MAX_SENTENCE_COUNT = 100
MAX_NAME_LENGTH = 1_000
MAX_URL_LENGTH = 2_000
MAX_TERM_LENGTH = 100
MAX_TERM_COUNT = 10_000
MAX_TEXT_COUNT = 500
MAX_TOTAL_TEXT_LENGTH = 1_000_000
MAX_DOCUMENT_COUNT = 1_000
MAX_EDU_COUNT = 30_000
MAX_REQUEST_BYTES = 16 << 20


def has_words(text: str) -> bool:
    return bool(regex.search(r"[\p{L}\p{Nd}]", text))


def _create_string_validator(max_length: int, *, requires_words: bool = False) -> BeforeValidator:
    def validate_string(value: object) -> object:
        if not isinstance(value, str):
            return value
        if len(value) > max_length:
            raise ValueError(f"has {len(value):,} characters, and the limit is {max_length:,}")
        if match := regex.search(r"[\x00\ud800-\udfff]", value):
            raise ValueError(f"has U+{ord(match[0]):04X} at offset {match.start()}, which is not text")
        if requires_words and not has_words(value):
            raise ValueError("has no words")
        return value

    return BeforeValidator(validate_string)


def _normalize_optional_string(value: object) -> object:
    """Convert an integer to a string, strip a string, and convert a blank string to None."""
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    return (value.strip() or None) if isinstance(value, str) else value


def _collapse_whitespace(value: object) -> object:
    return " ".join(value.split()) if isinstance(value, str) else value


def _normalize_language_tag(tag: str) -> str:
    if not regex.fullmatch(r"[a-zA-Z]{2,3}([-_][a-zA-Z0-9]{1,8}){0,4}", tag):
        raise ValueError(f"{tag[:40]!r} is not a language code such as en or pt-BR")
    primary_subtag, *subtags = regex.split("[-_]", tag)
    return "-".join([primary_subtag.lower(), *subtags])


def _normalize_iso_date(value: str) -> str:
    try:
        if regex.match(r"\d{4}-\d\d-\d\d", value):
            return (date if len(value) == 10 else datetime).fromisoformat(value).isoformat()
    except ValueError:
        pass
    raise ValueError(f"{value[:40]!r} is not an ISO 8601 date such as 2024-03-04 or 2024-03-04T18:30+01:00")


def _parse_any_date(value: str) -> str:
    from crossclaim.domain.text.date_parsing import parse_date  # Slow to import, and few commands need it.

    return parse_date(value)


def _validate_date_only(value: str) -> str:
    if len(value) != 10:
        raise ValueError(f"{value[:40]!r} is not a day such as 2024-03-04")
    return _normalize_iso_date(value)


_OPTIONAL_STRING = BeforeValidator(_normalize_optional_string)
Text = Annotated[str, _create_string_validator(MAX_TEXT_LENGTH, requires_words=True)]
ClaimText = Annotated[str, _create_string_validator(MAX_DRAFT_LENGTH, requires_words=True)]
Name = Annotated[str, _create_string_validator(MAX_NAME_LENGTH)]
Id = Annotated[str, _create_string_validator(MAX_URL_LENGTH)]


class _CaseInsensitiveModel(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _lowercase_keys(cls, record: Any) -> Any:
        """Accept keys in any case, such as `ID` for `id`. If both spellings occur, the exact one takes precedence."""
        if not isinstance(record, Mapping):
            return record
        return {str(key).strip().lower(): value for key, value in record.items()} | dict(record)


class NodeInput(BaseModel):
    first: int
    split: int
    stop: int
    nuclearity: str
    relation: str

    @model_validator(mode="before")
    @classmethod
    def _convert_sequence_to_dict(cls, node: Any) -> Any:
        return dict(zip(cls.model_fields, node, strict=False)) if isinstance(node, list | tuple) else node


class TreeInput(BaseModel):
    """User-supplied EDUs and a binary tree over them, in the format that the `parse` command prints."""

    edus: list[tuple[int, int]] = Field(max_length=MAX_EDU_COUNT)
    nodes: list[NodeInput] = Field(max_length=MAX_EDU_COUNT)

    @property
    def spans(self) -> tuple[Span, ...]:
        return sort_pre_order(Span(**vars(node)) for node in self.nodes)


class DocumentInput(_CaseInsensitiveModel):
    """A document as the user submits it. Unknown fields are ignored."""

    model_config = ConfigDict(frozen=True)

    text: Text
    id: Annotated[Id | None, _OPTIONAL_STRING] = None
    url: Annotated[Id | None, _OPTIONAL_STRING] = None
    event: Annotated[Name | None, _OPTIONAL_STRING] = None
    title: Annotated[Name | None, _OPTIONAL_STRING] = None
    source: Annotated[Name | None, _OPTIONAL_STRING] = None
    language: Annotated[Annotated[Name, AfterValidator(_normalize_language_tag)] | None, _OPTIONAL_STRING] = None
    published: Annotated[Annotated[Name, AfterValidator(_parse_any_date)] | None, _OPTIONAL_STRING] = None
    fetched: Annotated[Annotated[Name, AfterValidator(_parse_any_date)] | None, _OPTIONAL_STRING] = None
    teaser: Annotated[bool, BeforeValidator(lambda value: value is True)] = False
    """The text is only a summary of the document, and never replaces a stored text."""
    rst: TreeInput | None = None

    @model_validator(mode="after")
    def _validate_tree(self) -> DocumentInput:
        if self.rst:
            validate_tree(self.text, self.rst.edus, self.rst.spans)
        return self

    @property
    def effective_id(self) -> str:
        """`id`, else the URL, else the text's hash. Storing the document may select another of `fallback_ids`."""
        return self.id or self.fallback_ids[0]

    @property
    def fallback_ids(self) -> list[str]:
        """The candidate ids for a record with no `id`, in order of preference.

        A `url` that is a link's label, with spaces, is not a candidate.
        """
        contents = [self.text, *([f"{self.source.casefold()}\0{self.text}"] if self.source else [])]
        hashes = [f"text-{hashlib.sha256(content.encode()).hexdigest()[:24]}" for content in contents]
        return [self.url, *hashes] if self.url and ("://" in self.url or " " not in self.url) else hashes


class Filter(BaseModel):
    """A document filter. `since` and `until` are inclusive, and an empty list matches no document."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    since: Annotated[Name, AfterValidator(_validate_date_only)] | None = None
    until: Annotated[Name, AfterValidator(_validate_date_only)] | None = None
    languages: tuple[Annotated[Name, AfterValidator(_normalize_language_tag)], ...] | None = Field(
        None, max_length=MAX_TEXT_COUNT
    )
    sources: tuple[Name, ...] | None = Field(None, max_length=MAX_TEXT_COUNT)
    copies: bool = True

    @model_validator(mode="after")
    def _validate_date_range(self) -> Filter:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until})")
        return self


class CheckRequest(BaseModel):
    """A claim and the scope to check it against. With no event ids, document ids or texts, that is the whole store."""

    claim: ClaimText
    event_ids: list[Id] | None = None
    document_ids: list[Id] | None = None
    texts: list[Text] | None = None
    filter: Filter = Filter()
    """Applies to the documents of `event_ids`, or to the whole store."""
    as_of: Annotated[Name, AfterValidator(_normalize_iso_date)] | None = None
    """Restricts stored documents to those published by this date or time."""

    @property
    def is_unscoped(self) -> bool:
        return (self.event_ids, self.document_ids, self.texts) == (None, None, None)

    @property
    def effective_filter(self) -> Filter:
        """`filter`, with `until` capped at the date of `as_of`.

        If `as_of` has a time, the cap is one day later, because that day may have begun in another time zone.
        """
        if not self.as_of:
            return self.filter
        as_of_date = min(date.fromisoformat(self.as_of[:10]), date(9999, 1, 1))
        has_time = len(self.as_of) > 10
        last_date = (as_of_date + timedelta(days=1 if has_time else 0)).isoformat()
        return self.filter.model_copy(update={"until": min(self.filter.until or last_date, last_date)})

    @model_validator(mode="after")
    def _validate_limits(self) -> CheckRequest:
        if max(len(items or ()) for items in (self.texts, self.event_ids, self.document_ids)) > MAX_TEXT_COUNT:
            raise ValueError(f"a check takes at most {MAX_TEXT_COUNT} texts, events or documents")
        if sum(map(len, self.texts or ())) > MAX_TOTAL_TEXT_LENGTH:
            raise ValueError(
                f"a check takes at most {MAX_TOTAL_TEXT_LENGTH:,} characters of texts; ingest them instead"
            )
        return self


class FeedSubscription(BaseModel):
    """The URL of a feed and its polling interval in minutes."""

    url: Id
    minutes: float = Field(ge=0.05, le=7 * 24 * 60)


class SearchRequest(BaseModel):
    search: Name


class RenameRequest(BaseModel):
    title: Annotated[Name | None, _OPTIONAL_STRING]


class JustifyRequest(BaseModel):
    """The input of `justify`. Either field may be empty, which gives an empty justification."""

    text: Annotated[str, _create_string_validator(MAX_TEXT_LENGTH)]
    hypothesis: Annotated[str, _create_string_validator(MAX_CLAIM_LENGTH)]


class WordPair(BaseModel):
    source: Name
    target: Name


class GlossaryEntry(_CaseInsensitiveModel):
    term: Annotated[
        str, _create_string_validator(MAX_TERM_LENGTH, requires_words=True), BeforeValidator(_collapse_whitespace)
    ]
    definition: Annotated[
        str, _create_string_validator(MAX_NAME_LENGTH, requires_words=True), BeforeValidator(_collapse_whitespace)
    ]


class Glossary(BaseModel):
    name: Annotated[str, _create_string_validator(MAX_TERM_LENGTH, requires_words=True)]
    entries: list[GlossaryEntry] = Field(min_length=1, max_length=MAX_TERM_COUNT)


class _BatchDocument(BaseModel):
    text: Annotated[str, _create_string_validator(MAX_TEXT_LENGTH)]


class BatchPair(BaseModel):
    """An input line of `justify --batch`: the claims format, or a single `text` instead of `documents`."""

    id: str | int
    hypothesis: str
    text: str = ""
    documents: list[_BatchDocument] = []


class BatchText(BaseModel):
    """An input line of `parse --batch`."""

    id: str | int | None = None
    language: str | None = None
    text: Text


class BatchClaim(BaseModel):
    """An input line of `check --batch`."""

    id: str | int
    hypothesis: ClaimText
    documents: list[BatchText]


def validate_record[Model: BaseModel](model: type[Model], record: object) -> Model:
    """Return `record` as an instance of `model`.

    Raise `BadInputError` with up to 3 invalid fields and their causes. The message never includes the whole input.
    """
    try:
        return model.model_validate(record)
    except ValidationError as error:
        raise BadInputError("; ".join(_format_validation_error(details) for details in error.errors()[:3])) from None


def _format_validation_error(details: Mapping[str, Any]) -> str:
    field = ".".join(map(str, details["loc"]))
    if details["type"] == "missing":
        return f"{field} is missing"
    if details["type"] == "model_type":
        return f"{field or 'the record'} is not an object"
    if details["type"] == "value_error":
        return f"{field} {details['ctx']['error']}".strip()
    return f"{field}: {details['msg']}"
