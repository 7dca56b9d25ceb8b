"""Extract records from JSON: a single record, a list, an API response, a GlobeSumm event or a CDCL-NLI pair."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from crossclaim.domain.errors import BadInputError
from crossclaim.ingest.files import MAX_FILE_SIZE, Failure, Row, iter_json_lines, read_text
from crossclaim.ingest.records import ReadOptions

_CDCL_PAIR_KEYS = ("news1_origin", "news2_origin")
_MAX_NESTING_DEPTH = 3


def read_json_lines(path: Path, options: ReadOptions) -> Iterator[Row | Failure]:
    for row in iter_json_lines(path, options.encoding):
        yield from _extract_rows(row.where, row.value, options) if isinstance(row, Row) else [row]


def read_json(path: Path, options: ReadOptions) -> Iterator[Row | Failure]:
    """Yield the records in the JSON file `path`. Fall back to JSON Lines, which is often saved as .json too."""
    try:
        value = json.loads(read_text(path, options.encoding, MAX_FILE_SIZE), strict=False)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise BadInputError(f"is not JSON: {error.msg} at line {error.lineno}, column {error.colno}") from None
        yield from read_json_lines(path, options)
    except RecursionError, ValueError:
        raise BadInputError("nests too deeply, or has a number with too many digits") from None
    else:
        yield from _extract_rows(str(path), value, options)


def _extract_rows(location: str, value: object, options: ReadOptions, depth: int = 0) -> Iterator[Row]:
    if isinstance(value, list) and depth <= _MAX_NESTING_DEPTH:
        for index, item in enumerate(value):
            yield from _extract_rows(f"{location}[{index}]", item, options, depth + 1)
    elif not isinstance(value, Mapping) or depth > _MAX_NESTING_DEPTH:
        yield Row(location, value)
    elif isinstance(articles := value.get("news"), list) and "description" in value:
        event_id = _build_event_id("globesumm", value.get("date"), value["description"])
        yield from (
            Row(f"{location}.news[{index}]", _add_event_id(article, event_id)) for index, article in enumerate(articles)
        )
    elif all(key in value for key in _CDCL_PAIR_KEYS):
        event_id = _build_event_id("cdcl", *(value[key] for key in _CDCL_PAIR_KEYS))
        yield from (Row(f"{location}.{key}", _add_event_id(value[key], event_id)) for key in _CDCL_PAIR_KEYS)
    elif (container_key := _find_sole_container_key(value, options)) is not None:
        yield from _extract_rows(f"{location}.{container_key}", value[container_key], options, depth + 1)
    else:
        yield Row(location, value)


def _find_sole_container_key(value: Mapping[str, object], options: ReadOptions) -> str | None:
    """Return the container key of `value` if it has exactly one and no `text` field, else None."""
    container_keys = _find_container_keys(value)
    other_keys = (key for key in value if key not in container_keys)
    return container_keys[0] if len(container_keys) == 1 and not options.count_recognized_fields(other_keys) else None


def _find_container_keys(value: Mapping[str, object]) -> list[str]:
    """Return the keys whose value is a list of records, as in {"articles": [...]}, or an object with such a list."""

    def is_record_list(candidate: object) -> bool:
        return isinstance(candidate, list) and bool(candidate) and isinstance(candidate[0], Mapping)

    return [
        key
        for key, child in value.items()
        if is_record_list(child) or (isinstance(child, Mapping) and any(map(is_record_list, child.values())))
    ]


def _add_event_id(article: object, event_id: str) -> object:
    return {**article, "event": event_id} if isinstance(article, Mapping) else {"text": article, "event": event_id}


def _build_event_id(dataset_name: str, *parts: object) -> str:
    return f"{dataset_name}-{hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]}"
