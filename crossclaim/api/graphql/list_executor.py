"""Serialize long lists of flat objects in bulk. Resolving each field separately costs more than the database query."""

from operator import attrgetter
from typing import Any

from graphql import FieldNode, GraphQLEnumType, GraphQLList, GraphQLResolveInfo, get_named_type
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

_FLAT_TYPE_NAMES = ("Unit", "GraphEdge")
"""GraphQL types whose fields all resolve to attributes of the same name, with JSON-serializable values."""


class FlatListExecutor(StrawberryGraphQLCoreExecutionContext):
    def complete_list_value(
        self, list_type: GraphQLList, field_details: Any, info: GraphQLResolveInfo, path: Any, rows: Any, *rest: Any
    ) -> Any:
        """Serialize `rows` column by column if their type is in `_FLAT_TYPE_NAMES`.

        A selection with a fragment, a directive or `__typename` falls back to the base class.
        """
        row_type: Any = get_named_type(list_type)
        selection_set = info.field_nodes[0].selection_set if len(info.field_nodes) == 1 else None
        if row_type.name in _FLAT_TYPE_NAMES and selection_set:
            plain_fields = [
                field for field in selection_set.selections if isinstance(field, FieldNode) and not field.directives
            ]
            name_by_response_key = {
                (field.alias or field.name).value: field.name.value
                for field in plain_fields
                if field.name.value in row_type.fields
            }
            if len(name_by_response_key) == len(selection_set.selections):
                columns = [
                    _serialize_column(rows, name, get_named_type(row_type.fields[name].type))
                    for name in name_by_response_key.values()
                ]
                return [dict(zip(name_by_response_key, row, strict=True)) for row in zip(*columns, strict=True)]
        return super().complete_list_value(list_type, field_details, info, path, rows, *rest)


def _serialize_column(rows: list[object], field_name: str, leaf_type: object) -> list[object]:
    values = list(map(attrgetter(field_name), rows))
    if isinstance(leaf_type, GraphQLEnumType):
        name_by_value = {member.value: member_name for member_name, member in leaf_type.values.items()}
        return list(map(name_by_value.get, values))
    return values
