"""`schema.graphql` is current, so that a change to the API shows in a diff."""

from pathlib import Path

from crossclaim.api.graphql.schema import schema

SCHEMA_PATH = Path(__file__).parents[2] / "schema.graphql"


def test_schema_file_equals_the_served_schema():
    assert SCHEMA_PATH.read_text("utf-8") == f"{schema}\n", "Run `make schema`, and review the diff."
