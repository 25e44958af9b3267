"""Telling whether the weights on disk have changed."""

from hashlib import sha256
from pathlib import Path


def revision(path: Path) -> str:
    """A digest of the name, size and date of a file, or of each file in a folder."""
    files = [
        (file.name, file.stat()) for file in (sorted(path.iterdir()) if path.is_dir() else [path]) if file.is_file()
    ]
    return sha256(repr([(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]).encode()).hexdigest()[:16]
