"""Read a user's text file, in whichever encoding it was saved."""

from pathlib import Path

# With more code pages to choose from, a short Western file is often taken for another: £12 becomes Ł12.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "gb18030", "cp932")


def read_text(path: str | Path, name: str | None = None) -> str:
    """The file's text, with \\n for line ends. Raises ValueError, which calls the file `name` if that is given."""
    import chardet

    try:
        data = Path(path).read_bytes()
        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
        return data.decode(found["encoding"] or "utf-8").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise ValueError(f"{name or path} can't be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{name or path} is not text in a known encoding: save it as UTF-8") from None
