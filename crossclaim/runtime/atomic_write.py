"""Write a file atomically through a temporary file, so that an interruption never leaves a partial file."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def write_atomically(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a new, empty file with the permissions `mode`, and rename it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"part.{secrets.token_hex(8)}{path.suffix}")
    temporary_path.touch(mode, exist_ok=False)
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
