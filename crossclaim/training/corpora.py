"""Read the data directory: RST treebanks, claim sets and news, as gzipped JSON Lines."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crossclaim.domain.discourse.rst_tree import Offsets, Span
from crossclaim.domain.errors import BadInputError

CASES_DIRECTORY = Path(__file__).with_name("cases")
"""The model-written cases that ship with the package."""

Record = dict[str, Any]


@dataclass(frozen=True)
class GoldDocument:
    """An annotated document. `tree` is None where only the segmentation is known."""

    text: str
    edus: tuple[Offsets, ...]
    tree: tuple[Span, ...] | None
    has_open_license: bool


def read_records(data_directory: Path, name: str) -> list[Record]:
    path = data_directory / f"{name}.jsonl.gz"
    if not path.exists():
        raise BadInputError(f"{path} is missing. docs/models.md describes the data directory.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_treebank(data_directory: Path, name: str) -> list[GoldDocument]:
    """Return the documents of the treebank `name`, with its relation names mapped to the parser's."""
    records = read_records(data_directory, f"rst/{name}")
    relations_path = data_directory / "rst/disrpt_relations.json"
    relation_map = json.loads(relations_path.read_text("utf-8")) | {"same-unit": "same-unit"}
    return [
        GoldDocument(
            record["text"],
            tuple((start, end) for start, end in record["edus"]),
            record["nodes"]
            and tuple(
                Span(start, split, stop, nuclearity, relation_map[relation])
                for start, split, stop, nuclearity, relation in record["nodes"]
            ),
            record["open_licence"],
        )
        for record in records
    ]


def group_by_triple(records: Iterable[Record]) -> list[list[Record]]:
    """Group `records` into triples: claims that were written together, one for each label."""
    groups = defaultdict(list)
    for record in records:
        groups[record["triple"]].append(record)
    return list(groups.values())


def has_clear_event(record: Record) -> bool:
    return not record.get("event_unclear")


def select_event_split(records: list[Record], split: str) -> list[Record]:
    """Return the `records` with a clear event in the first half of the events if `split` is "dev", else in the rest.

    The first half has an even number of events, which keeps each pair of similar events in one split.
    """
    clear_records = [record for record in records if has_clear_event(record)]
    split_order = ("dev", "train", "test")
    event_keys = {(split_order.index(record.get("split", "dev")), record["event"]) for record in clear_records}
    events = [event for _, event in sorted(event_keys)]
    dev_events = set(events[: 2 * ((len(events) + 3) // 4)])
    return [record for record in clear_records if (record["event"] in dev_events) == (split == "dev")]
