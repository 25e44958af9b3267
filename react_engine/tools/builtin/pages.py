"""Read the user's documents: a folder, a JSON Lines file or one text file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..decoding import read_text
from .files import visible_files

_TEXT_SUFFIXES = (".txt", ".md", ".markdown", ".rst")
_RECORD_SUFFIXES = (".jsonl", ".ndjson")
_TEXT_KEYS = ("text", "content", "contents", "body", "page_content")
_TITLE_KEYS = ("title", "name", "id")


@dataclass(frozen=True)
class Page:
    title: str
    text: str


def read_pages(path: Path) -> list[Page]:
    suffixes = _TEXT_SUFFIXES + _RECORD_SUFFIXES
    if not path.exists():
        raise ValueError(f"{path}: no such file or folder")
    root = path if path.is_dir() else path.parent
    files = [file for file in (visible_files(path) if path.is_dir() else [path]) if file.suffix.lower() in suffixes]
    pages = [page for file in files for page in _pages_of(file, root) if page.text.strip()]
    if not pages:
        raise ValueError(f"{path} holds no text to search: it takes files that end in {', '.join(suffixes)}")
    return pages


def _pages_of(file: Path, root: Path) -> Iterator[Page]:
    text = read_text(file)
    if file.suffix.lower() in _RECORD_SUFFIXES:
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield _record(line, file, number)
    elif (heading := re.match(r"\s*# (.+)\n", text)) and text[heading.end() :].strip():
        yield Page(heading[1].strip(), text[heading.end() :])
    else:
        yield Page(file.relative_to(root).with_suffix("").as_posix(), text)


def _record(line: str, file: Path, number: int) -> Page:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError(f"{file}, line {number}: not JSON; each line must hold one whole object") from None
    fields = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
    text = next((fields[key] for key in _TEXT_KEYS if key in fields), None)
    if not isinstance(text, str):
        raise ValueError(f'{file}, line {number}: expected an object like {{"title": "...", "text": "..."}}')
    title = next((str(fields[key]) for key in _TITLE_KEYS if fields.get(key)), f"{file.stem} {number}")
    return Page(" ".join(title.split()), text)
