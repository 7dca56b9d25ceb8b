"""Iterate lazily over the pages of a GraphQL connection."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain

from crossclaim.client import responses
from crossclaim.client.connection import Connection
from crossclaim.client.responses import JsonObject
from crossclaim.domain.inputs import Filter, validate_record


class Listing[Node]:
    """An iterator over a list's items. `undated` counts the documents that a date filter excluded as undated."""

    def __init__(self, pages: Iterator[JsonObject], parse_node: Callable[[JsonObject], Node]) -> None:
        first_page = next(pages)
        self.undated: int = first_page["undated"]
        self._items = (parse_node(node) for page in chain([first_page], pages) for node in page["nodes"])

    def __iter__(self) -> Listing[Node]:
        return self

    def __next__(self) -> Node:
        return next(self._items)


def fetch_listing[Node](
    connection: Connection,
    node_type: type[Node],
    field_name: str,
    filter: Mapping[str, object] | None,
    *,
    search: str | None = None,
    event_id: str | None = None,
) -> Listing[Node]:
    """Return the nodes of the connection `field_name`, on the event `event_id` or else on the query root."""
    optional_variables = {
        "search": ("String!", search),
        "filter": ("Filter", None if filter is None else validate_filter(filter)),
    }
    variables = {name: pair for name, pair in optional_variables.items() if pair[1] is not None}
    declarations = "".join(f"${name}: {type_name}, " for name, (type_name, _) in variables.items())
    arguments = "".join(f"{name}: ${name}, " for name in variables)
    page_fields = f"nodes {{ {responses.FIELDS_BY_TYPE[node_type]} }} undated {responses.PAGE_INFO_FIELDS}"
    selection = f"{field_name}({arguments}first: 500, after: $after) {{ {page_fields} }}"
    if event_id is not None:
        declarations, selection = f"{declarations}$id: ID!, ", f"event(id: $id) {{ {selection} }}"
    values = {name: value for name, (_, value) in variables.items()}
    pages = connection.iter_pages(f"query({declarations}$after: String) {{ {selection} }}", id=event_id, **values)
    return Listing(pages, partial(responses.parse_node, node_type))


def validate_filter(filter: Mapping[str, object]) -> dict[str, object]:
    return validate_record(Filter, filter).model_dump()
