"""`query_table`: read-only SQL over a CSV file."""

import re
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..definition import Tool, ToolExample, tool
from ..table_files import read_table
from .columns import Column, Value, sql_name, typed_columns
from .passages import shortened

MAX_ROWS = 20
MAX_CHARACTERS = 1500
MAX_VALUE_BYTES = 1_000_000

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, 31, 33}  # FUNCTION and RECURSIVE, unnamed before Python 3.11
_QUOTED = re.compile(
    r"""'[^']*'|\bin\s*\([^()]*\)|(?:[=<>]|\b(?:like|then|else|between))\s*"[^"]*"|"([^"`]*)\"""", re.I
)


def query_table(path: str | Path, *, time_limit: float = 5.0) -> Tool:
    """A tool that runs SELECT statements on the file, as it is now, for at most `time_limit` seconds each."""
    table = _Table(Path(path).expanduser().absolute(), time_limit)
    sql = f"SELECT COUNT(*) FROM {table.name}"
    count = table.query(sql)
    return tool(
        table.query,
        name="query_table",
        description=f"Run one SQL SELECT on the table {table.name}, whose columns are: {table.summary}.",
        examples=[ToolExample(f"How many rows does {table.name} have?", sql, count, count)],
        side_effects=False,
        timeout=time_limit + 25,
    )


class _Table:
    def __init__(self, path: Path, time_limit: float) -> None:
        self._path, self._time_limit = path, time_limit
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        columns = typed_columns(read_table(path))
        self._names = [column.name for column in columns]
        self._flaws = {column.name: column.flaw for column in columns if column.flaw}
        self.name = _spelled(re.sub("^sqlite_", "", sql_name(path.stem)) or "data")
        self.summary = ", ".join(_described(column) for column in columns)
        types = (f"`{c.name}` {_affinity(c)} COLLATE NOCASE" for c in columns)
        try:
            with self._database:
                self._database.execute(f"CREATE TABLE {self.name} ({', '.join(types)})")
                rows = zip(*(column.values for column in columns), strict=True)
                self._database.executemany(f"INSERT INTO {self.name} VALUES ({', '.join('?' * len(columns))})", rows)
        except sqlite3.Error as error:
            raise ValueError(f"{path}: {error}") from None
        self._database.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
        )
        if sys.version_info >= (3, 11):
            self._database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Table, (self._path, self._time_limit)

    def query(self, sql: str) -> str:
        sql = re.sub(r"\A```(?:sql)?|```\Z", "", sql.strip(), flags=re.I)
        sql = _QUOTED.sub(self._requoted, sql)
        self._refuse_flawed_columns(sql)
        with self._lock:
            deadline = time.monotonic() + self._time_limit
            self._database.set_progress_handler(lambda: time.monotonic() > deadline, 200)
            try:
                cursor = self._database.execute(sql)
                headings = [column[0] for column in cursor.description or ()]
                rows = cursor.fetchmany(MAX_ROWS + 1)
                cursor.close()
            except (sqlite3.Error, sqlite3.Warning) as error:
                raise ValueError(self._explained(str(error))) from None
        if not headings:
            raise ValueError(self._explained("not authorized"))
        return _as_text(headings, rows)

    def _explained(self, error: str) -> str:
        if error == "interrupted":
            return f"the query took more than {self._time_limit:g} seconds; write a simpler one"
        if "authoriz" in error:
            return "the table is read-only; write one SELECT statement"
        return f"{error}; the table is {self.name}({', '.join(map(_spelled, self._names))})"

    def _requoted(self, match: re.Match[str]) -> str:
        """SQLite takes an unknown "name" for a string, so that SUM("typo") is 0. In backticks it is an error."""
        if match[1] is None:
            return match[0]
        return f"`{sql_name(match[1]) if sql_name(match[1]) in self._names else match[1]}`"

    def _refuse_flawed_columns(self, sql: str) -> None:
        """SQLite would sum, sort and compare such text without complaint, and get it wrong."""
        for name, flaw in self._flaws.items():
            column = rf"[`\[]?\b{name}\b[`\]]?"
            before = r"\b(?!count\b)\w+\([^()]{0,200}|order\s+by\b.{0,200}|[<>+/-]=?\s*|[\w)]\s*\*\s*"
            after = r"\s*(?:[<>+*/-]|between\b|(?:=|like)\s*'\d+-)"
            if re.search(f"(?:{before}){column}|{column}{after}", sql, re.I | re.S):
                raise ValueError(f"can't calculate with {name} until the file is fixed: {flaw}")


def _spelled(name: str) -> str:
    """The name, in quotes if it is one of SQL's own words."""
    with closing(sqlite3.connect(":memory:")) as scratch, suppress(sqlite3.Error):
        if scratch.execute(f"SELECT {name} FROM (SELECT 7 AS `{name}`)").fetchone() == (7,):
            return name
    return f'"{name}"'


def _described(column: Column) -> str:
    if column.is_number:
        return f"{_spelled(column.name)} (number{f', in {column.unit}' if column.unit else ''})"
    sample = next((str(value) for value in column.values if value), "")
    return _spelled(column.name) + (f" (text, like {sample!r})" if 0 < len(sample) <= 30 else " (text)")


def _affinity(column: Column) -> str:
    # Whole numbers that a float holds exactly are stored as floats, so that 7 / 2 is 3.5 and not 3.
    if not column.is_number:
        return "TEXT"
    return "NUMERIC" if any(isinstance(value, int) and abs(value) > 2**53 for value in column.values) else "REAL"


def _as_text(headings: list[str], rows: list[tuple[Value, ...]]) -> str:
    if not rows:
        return "No rows."
    if len(rows) == len(headings) == 1:
        return shortened(_cell(rows[0][0]), MAX_CHARACTERS)
    lines = [shortened(" | ".join(headings), MAX_CHARACTERS // 3)]
    for row in rows[:MAX_ROWS]:
        line = shortened(" | ".join(map(_cell, row)), MAX_CHARACTERS // 2)
        if sum(map(len, lines)) + len(line) > MAX_CHARACTERS:
            break
        lines.append(line)
    if len(lines) <= len(rows):
        lines.append(f"(only the first {len(lines) - 1} rows are shown)")
    return "\n".join(lines)


def _cell(value: Value) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else f"{value:.14g}"
    return "NULL" if value is None else " ".join(str(value).split())
