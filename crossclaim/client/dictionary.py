"""The client for a store's dictionary, exposed as `Store.dictionary`."""

import time
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from crossclaim.client import responses
from crossclaim.client.connection import Connection
from crossclaim.client.ingestion import ProgressCallback
from crossclaim.domain.definitions.synsets import Addition
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import MAX_REQUEST_BYTES
from crossclaim.ingest.export.turtle import PREFIXES
from crossclaim.ingest.files import Entry, Failure, read_text

_ADDITION_SELECTION = "{ kind name size credit }"
_MAX_REPORTED_FAILURE_COUNT = 20


class StoredDictionary:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def load(self, progress: ProgressCallback | None = None) -> None:
        """Load the definition graph into Neo4j, unless it is already loaded. Paths and verdicts do not need this."""
        while (loaded_fraction := self._connection.execute_query("mutation { loadDictionary }")["loadDictionary"]) < 1:
            if progress:
                progress(int(100 * loaded_fraction), 100)
            time.sleep(0.5)

    def turtle(self) -> Iterator[str]:
        """Yield the definition graph as RDF Turtle: the prefixes, then one string per synset."""
        yield PREFIXES
        query = f"""query($after: String) {{
            synsets(first: 1000, after: $after) {{ nodes {{ turtle }} {responses.PAGE_INFO_FIELDS} }}
        }}"""
        yield from (node["turtle"] for page in self._connection.iter_pages(query) for node in page["nodes"])

    def additions(self) -> list[Addition]:
        """Return the glossaries and wordnets that have been added."""
        nodes = self._connection.execute_query(f"{{ additions {_ADDITION_SELECTION} }}")["additions"]
        return [Addition(**node) for node in nodes]

    def add_glossary(
        self, path: str | PathLike[str], name: str | None = None, *, replace: bool = False, encoding: str = "utf-8"
    ) -> Addition:
        """Add the glossary at `path` atomically: any invalid line raises `BadInputError`, and nothing is added.

        `name` defaults to the file name without its extension.
        """
        from crossclaim.ingest.formats.glossaries import read_glossary

        rows = list(read_glossary(Path(path), encoding))
        if failures := [str(row) for row in rows if isinstance(row, Failure)]:
            raise BadInputError("\n".join([*failures[:_MAX_REPORTED_FAILURE_COUNT], "Nothing was added."]))
        if not rows:
            raise BadInputError(f"{path}: has no terms")
        query = f"""mutation($name: String!, $entries: [GlossaryEntry!]!, $replace: Boolean!) {{
            addGlossary(name: $name, entries: $entries, replace: $replace) {_ADDITION_SELECTION}
        }}"""
        entries = [row.record.model_dump() for row in rows if isinstance(row, Entry)]
        name = name or Path(Path(path).name.removesuffix(".gz")).stem
        node = self._connection.execute_query(query, name=name, entries=entries, replace=replace)["addGlossary"]
        return Addition(**node)

    def add_wordnet(self, path: str | PathLike[str]) -> Addition:
        query = f"mutation($content: String!) {{ addWordnet(content: $content) {_ADDITION_SELECTION} }}"
        try:
            content = read_text(Path(path), "utf-8", MAX_REQUEST_BYTES)
            return Addition(**self._connection.execute_query(query, content=content)["addWordnet"])
        except BadInputError as error:
            raise BadInputError(f"{path}: {error}") from None

    def remove_glossary(self, name: str) -> None:
        self._connection.execute_query("mutation($name: String!) { removeGlossary(name: $name) }", name=name)

    def remove_wordnet(self, language: str) -> None:
        self._connection.execute_query("mutation($name: String!) { removeWordnet(language: $name) }", name=language)
