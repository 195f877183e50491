"""Noticing that a file has been edited."""

from pathlib import Path

Stamp = tuple[int, int] | None
"""A file's modification time and size, or None if it is missing."""


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
