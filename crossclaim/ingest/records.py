"""Map the fields of input records to `DocumentInput`, by their aliases or by the user's column names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

import regex

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import DocumentInput, validate_record
from crossclaim.domain.languages.cldr import find_language_code
from crossclaim.domain.text.date_parsing import AmbiguousDateError, DateOrder, infer_date_order, parse_date
from crossclaim.ingest.files import Entry, Failure, Row

_FIELD_ALIASES = {
    "text": "text body content fulltext articletext articlebody bodytext maintext article story",
    "id": "id docid documentid articleid guid uuid",
    "url": "url link weburl articleurl permalink",
    "event": "event eventid",
    "title": "title headline",
    "source": "source sourcename publisher outlet publication sitename site sourcedomain domain",
    "language": "language lang langabbr languagecode",
    "published": "published publishedat publisheddate publishdate publicationdate datepublished datepublish pubdate "
    "publishedon date datetime timestamp",
    "fetched": "fetched fetchedat crawledat datedownload",
    "rst": "rst",
    "teaser": "teaser",
}
"""The aliases of each field in order of precedence, in lower case and without spaces or punctuation."""
COLUMN_FIELDS = tuple(field_name for field_name in _FIELD_ALIASES if field_name not in ("rst", "teaser"))
"""The fields that `ReadOptions.columns` can map, and that identify a header row."""


@dataclass(frozen=True)
class ReadOptions:
    """Options for reading input files. The field names are also keywords of `Store.ingest`."""

    encoding: str = "utf-8"
    columns: Mapping[str, str] = field(default_factory=dict)
    """Maps a document field to its column name in the input files, and overrides the field's aliases."""
    date_order: DateOrder | None = None
    kind: str | None = None
    """The file format, such as `csv`. It overrides the file extension."""

    def __post_init__(self) -> None:
        if unknown_fields := self.columns.keys() - set(COLUMN_FIELDS):
            raise BadInputError(f"{min(unknown_fields)!r} is not a field. The fields are: {', '.join(COLUMN_FIELDS)}.")
        try:
            "".encode(self.encoding)
        except LookupError, ValueError:
            raise BadInputError(
                f"{self.encoding[:40]!r} is not a text encoding. Try utf-16, cp1252 or gb18030."
            ) from None
        if self.date_order not in (None, "dmy", "mdy"):
            raise BadInputError("The date order must be dmy or mdy.")
        object.__setattr__(self, "kind", self.kind and self.kind.lower())

    def get_column_names(self, field_name: str) -> list[str]:
        """Return the normalized column names that can hold `field_name`, in order of precedence."""
        if field_name in self.columns:
            return [normalize_column_name(self.columns[field_name])]
        return _FIELD_ALIASES[field_name].split()

    def count_recognized_fields(self, header: Iterable[str]) -> int:
        """Return the number of document fields that `header` has a column for, or 0 if it has none for `text`.

        >>> ReadOptions().count_recognized_fields(["Headline", "Article Body", "Word count"])
        2
        >>> ReadOptions().count_recognized_fields(["Headline", "Word count"])
        0
        """
        column_names = set(map(normalize_column_name, header))
        matched_fields = [
            field_name for field_name in COLUMN_FIELDS if column_names & set(self.get_column_names(field_name))
        ]
        return len(matched_fields) * ("text" in matched_fields)


def normalize_column_name(name: object) -> str:
    return regex.sub(r"[\W_]", "", str(name).casefold())


def parse_documents(
    read_rows: Callable[[], Iterable[Row | Failure]], options: ReadOptions
) -> Iterator[Entry[DocumentInput] | Failure]:
    """Yield an `Entry` for each valid row and a `Failure` for each invalid row.

    `read_rows` is called a second time if a date such as 03/04/2024 is ambiguous, to infer the date order from the
    other rows.

    >>> rows = [
    ...     Row("news.csv:2", {"Body": "The bridge closed.", "Date": "03/04/2024"}),
    ...     Row("news.csv:3", {"Body": "The bridge reopened.", "Date": "25/04/2024"}),
    ... ]
    >>> [(entry.record.text, entry.record.published) for entry in parse_documents(lambda: rows, ReadOptions())]
    [('The bridge closed.', '2024-04-03'), ('The bridge reopened.', '2024-04-25')]
    """

    @cache
    def get_inferred_order() -> DateOrder | None:
        dates = (
            _extract_fields(row.value, options).get("published")
            for row in read_rows()
            if isinstance(row, Row) and isinstance(row.value, Mapping)
        )
        date_orders = {infer_date_order(date) for date in dates if isinstance(date, str)} - {None}
        return date_orders.pop() if len(date_orders) == 1 else None

    for row in read_rows():
        try:
            if isinstance(row, Row):
                yield Entry(row.where, _parse_document(row.value, options, get_inferred_order))
            else:
                yield row
        except BadInputError as error:
            yield Failure(row.where, str(error))


def _parse_document(
    record: object, options: ReadOptions, get_inferred_order: Callable[[], DateOrder | None]
) -> DocumentInput:
    """Validate `record`, with its dates in ISO 8601. Call `get_inferred_order` only for an ambiguous date."""
    if not isinstance(record, Mapping):
        return validate_record(DocumentInput, record)
    fields = _extract_fields(record, options)
    if "text" not in fields and not options.count_recognized_fields(record):
        raise BadInputError("text is missing; if it has another name, give --column text=NAME")
    language = fields.get("language")
    date_language = language if isinstance(language, str) else None
    for field_name in ("published", "fetched"):
        if isinstance(value := fields.get(field_name), str | int | float):
            try:
                try:
                    fields[field_name] = parse_date(str(value), options.date_order, date_language)
                except AmbiguousDateError:
                    fields[field_name] = parse_date(str(value), get_inferred_order())
            except ValueError as error:
                raise BadInputError(f"{field_name} {error}") from None
    return validate_record(DocumentInput, fields)


def _extract_fields(record: Mapping[object, object], options: ReadOptions) -> dict[str, object]:
    """Return the first non-blank value of each document field in `record`.

    If two keys normalize to the same column name, the key that equals a field name exactly takes precedence.
    """
    values_by_column = {
        normalize_column_name(key): value
        for key, value in sorted(record.items(), key=lambda item: item[0] in _FIELD_ALIASES)
    }
    fields = {}
    for field_name in _FIELD_ALIASES:
        candidates = (values_by_column.get(column_name) for column_name in options.get_column_names(field_name))
        non_blank_values = (candidate for candidate in candidates if candidate is not None and str(candidate).strip())
        if (value := next(non_blank_values, None)) is not None:
            fields[field_name] = value
    if isinstance(source := fields.get("source"), Mapping):
        fields["source"] = source.get("name") or source.get("title")
    if isinstance(language := fields.get("language"), str):
        fields["language"] = find_language_code(language) or language
    return fields
