"""Check the free disk space of the local store. Ingestion pauses before the disk is full, which would stop Neo4j."""

import shutil

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime.home import HomePaths
from crossclaim.runtime.settings import Settings

_MIN_FREE_MB = 16


def get_free_megabytes(home_paths: HomePaths) -> int:
    return shutil.disk_usage(home_paths.neo4j_directory).free >> 20


def is_disk_full(home_paths: HomePaths) -> bool:
    """Return whether less than `_MIN_FREE_MB` is free, in which case Neo4j cannot run."""
    return get_free_megabytes(home_paths) < _MIN_FREE_MB


def require_free_space(home_paths: HomePaths) -> None:
    if is_disk_full(home_paths):
        raise UnavailableError(f"The disk of {home_paths.root} is full. No data was lost; free disk space and retry.")


def get_low_disk_space_message(settings: Settings) -> str | None:
    """Return a message if the local store's disk has less than `settings.disk_reserve_mb` free, else None."""
    home_paths = HomePaths(settings.home)
    if not (home_paths.neo4j_directory / "data").exists():
        return None
    free_mb = get_free_megabytes(home_paths)
    if free_mb < settings.disk_reserve_mb:
        return (
            f"The store's disk is full: {free_mb} MB are free, and {settings.disk_reserve_mb} MB are reserved. "
            "Queued reports are kept, and ingestion resumes when disk space is freed."
        )
    return None
