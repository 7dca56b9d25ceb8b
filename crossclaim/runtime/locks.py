"""Acquire file locks. The operating system releases a lock when its process exits, so a crash leaves no stale lock."""

import fcntl
from pathlib import Path
from typing import IO


def acquire_lock(path: Path, *, shared: bool = False) -> IO[str]:
    """Block until the lock on `path` is acquired. Closing the returned file releases it."""
    return _open_and_lock_file(path, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)


def try_acquire_lock(path: Path, *, shared: bool = False) -> IO[str] | None:
    """Acquire the lock on `path` without blocking, or return None if a conflicting lock is held."""
    try:
        return _open_and_lock_file(path, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return None


def is_lock_held(path: Path) -> bool:
    """Return whether any process holds the lock on `path` exclusively."""
    lock_file = try_acquire_lock(path, shared=True)
    if lock_file:
        lock_file.close()
    return lock_file is None


def _open_and_lock_file(path: Path, flock_flags: int) -> IO[str]:
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("a")
    try:
        fcntl.flock(file, flock_flags)
    except BaseException:
        file.close()
        raise
    return file
