"""Copy the local store into a new Neo4j database by backup and restore. A purge runs this as a child process."""

import os
from contextlib import closing
from functools import partial

from crossclaim.graphdb.store import GraphStore
from crossclaim.models.loader import Models
from crossclaim.runtime.home import HomePaths
from crossclaim.runtime.processes.child_processes import run_child_process
from crossclaim.runtime.processes.purge import TARGET_URI_VARIABLE
from crossclaim.runtime.settings import load_settings
from crossclaim.usecases.backups import create_backup, restore_backup
from crossclaim.usecases.definitions.custom_entries import DictionaryEditor


def main() -> None:
    settings = load_settings()
    target_paths = HomePaths(settings.home).purge_paths
    with (
        closing(GraphStore.open_database(settings)) as source,
        closing(GraphStore.open_database(load_settings(neo4j_uri=os.environ[TARGET_URI_VARIABLE]))) as target,
    ):
        backup_path = target_paths.run_directory / "store.backup"
        create_backup(source, backup_path)
        dictionary_editor = DictionaryEditor(target, Models(settings), target_paths.custom_entries_marker)
        restore_backup(target, backup_path, partial(dictionary_editor.add_glossary, replace=True))


if __name__ == "__main__":
    run_child_process(main)
