"""Download Maven artifacts with jgo's resolver, and verify them against the project's SHA-256 manifests."""

import hashlib
import logging
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime import locks

log = logging.getLogger(__name__)


def fetch_jars(manifest_path: Path, cache_directory: Path, display_name: str) -> Path:
    """Return a directory with exactly the jars that `manifest_path` lists.

    Each line of the manifest is `sha256 group:name:version[:classifier]`. Every call verifies the digests, and
    downloads each jar that is missing or corrupt.
    """
    jar_directory = cache_directory / f"{manifest_path.stem}-{_compute_sha256(manifest_path)[:12]}"
    expected_digests = {
        coordinates: digest for digest, coordinates in map(str.split, manifest_path.read_text().splitlines())
    }
    with locks.acquire_lock(jar_directory.with_suffix(".lock")):
        jar_directory.mkdir(exist_ok=True)
        missing_coordinates = [
            coordinates
            for coordinates, digest in expected_digests.items()
            if _compute_sha256(_get_jar_path(jar_directory, coordinates)) != digest
        ]
        if missing_coordinates:
            log.info("Downloading %s (%d files), once", display_name, len(missing_coordinates))
            download_directory = jar_directory.with_suffix(".part")
            shutil.rmtree(download_directory, ignore_errors=True)

            def install_jar(coordinates: str) -> Path:
                downloaded_path = _download_jar(coordinates, expected_digests[coordinates], download_directory)
                return downloaded_path.replace(_get_jar_path(jar_directory, coordinates))

            with ThreadPoolExecutor(6) as pool:
                jar_paths = pool.map(install_jar, missing_coordinates)
                list(tqdm(jar_paths, display_name, total=len(missing_coordinates), unit="file", disable=None))
            shutil.rmtree(download_directory)
    return jar_directory


def _download_jar(coordinates: str, expected_digest: str, download_directory: Path) -> Path:
    from jgo.maven import MavenContext

    group, name, version, *classifier = coordinates.split(":")
    component = MavenContext(repo_cache=download_directory, timeout=120).project(group, name).at_version(version)
    try:
        path = component.artifact(*classifier).resolve()
    except (OSError, RuntimeError) as error:
        raise UnavailableError(f"Could not download {coordinates}. Check the network and run again.") from error
    if _compute_sha256(path) != expected_digest:
        raise UnavailableError(f"The download of {coordinates} does not have its pinned SHA-256, so it was not used.")
    return path


def _get_jar_path(jar_directory: Path, coordinates: str) -> Path:
    return jar_directory / f"{coordinates.replace(':', '_')}.jar"


def _compute_sha256(path: Path) -> str:
    """Return the hex digest of `path`, or "" if it does not exist."""
    if not path.exists():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
