"""Finished runs, in SQLite. Each is committed on its own, so that a killed process loses none."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .attempt import Attempt

FORMAT_VERSION = 1

Key = tuple[str, str, int]  # the candidate's, the task's, and the repeat

_WHERE = "WHERE candidate = ? AND task = ? AND repeat = ?"


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def failed(self, key: Key) -> bool | None:
        """Whether the server failed this run, or None if it has not been tried."""
        row = self._database.execute(f"SELECT failed FROM runs {_WHERE}", key).fetchone()
        return bool(row[0]) if row else None

    def get(self, key: Key) -> Attempt:
        (text,) = self._database.execute(f"SELECT attempt FROM runs {_WHERE}", key).fetchone()
        return Attempt(**json.loads(text))

    def put(self, key: Key, attempt: Attempt) -> None:
        self._database.execute(
            "REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", (*key, attempt.failed, json.dumps(vars(attempt)))
        )


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """With no folder, the runs last until the store is closed."""
    path = folder / "runs.sqlite" if folder else ""
    with ExitStack() as stack:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_only_writer(folder))
        try:
            database = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None)))
            _prepare(database, str(path))
            yield Store(database)
        except sqlite3.Error as error:
            raise ValueError(f"The runs can't be kept in {path or 'a temporary file'}: {error}.") from None


def _prepare(database: sqlite3.Connection, path: str) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise ValueError(f"{path} has format {version}, and this release reads {FORMAT_VERSION}: upgrade react-engine.")
    if not version and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise ValueError(f"{path} is some other database: choose another folder.")
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
    if not version:
        database.executescript(
            "BEGIN; CREATE TABLE runs (candidate TEXT, task TEXT, repeat INTEGER, failed INTEGER, attempt TEXT, "
            f"PRIMARY KEY (candidate, task, repeat)); PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
        )


@contextmanager
def _only_writer(folder: Path) -> Iterator[None]:
    """SQLite's lock on an empty file works on every system, and ends with the process, however that ends."""
    (folder / ".lock").touch()
    with closing(sqlite3.connect(folder / ".lock", timeout=0.5)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise ValueError(
                f"Another comparison is running in {folder}: wait for it, or use another folder."
            ) from None
        yield
