"""Serialize dataclasses as CSV, with cells escaped against formula injection."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

from crossclaim.domain.text.control_characters import replace_controls

# A spreadsheet that splits at semicolons or tabs also starts a cell after each of those, regardless of quoting.
_FORMULA_START_PATTERN = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]{0,99}[=+\-@＝＋－＠]|[\s"]{100})""")


def to_csv(items: Iterable[Any]) -> str:
    """Return CSV with one row for each item, or for each element of an item's list of dataclasses.

    The output starts with a byte-order mark, so that Excel reads it as UTF-8.

    >>> from crossclaim.domain.events.query_results import Quote
    >>> print(to_csv([Quote("wire-1", 0, 6, "=1 + 2")]).splitlines()[1])
    "wire-1",0,6,"'=1 + 2"
    """
    rows = [row for item in items for row in _flatten_value(item, "")]
    column_names = dict.fromkeys(column_name for row in rows for column_name in row)
    file = io.StringIO()
    writer = csv.DictWriter(file, column_names, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    return f"\ufeff{file.getvalue()}"


def _flatten_value(value: Any, column_name: str) -> list[dict[str, object]]:
    """Return the rows for `value`. The fields of a nested dataclass get dotted column names."""
    if is_dataclass(value):
        rows: list[dict[str, object]] = [{}]
        for field_name in (field.name for field in fields(value) if field.init):
            field_rows = _flatten_value(getattr(value, field_name), f"{column_name}.{field_name}".lstrip("."))
            rows = [row | field_row for row in rows for field_row in field_rows]
        return rows
    if isinstance(value, list | tuple):
        if all(map(is_dataclass, value)):
            return [row for item in value for row in _flatten_value(item, column_name)] or [{}]
        value = ", ".join(value)
    if isinstance(value, str):
        value = _FORMULA_START_PATTERN.sub("'", replace_controls(value))
    return [{column_name: value}]
