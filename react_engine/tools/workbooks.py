"""Read the sheets of an Excel workbook as rows of text."""

import re
import warnings
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

_Sheets = dict[str, list[list[str]]]


def read_sheets(path: Path) -> _Sheets:
    """Each visible sheet by name. A formula gives its saved result, or its own text if none was saved."""
    try:
        sheets = _sheets(path, results=False)
        if any(cell.startswith("=") for rows in sheets.values() for row in rows for cell in row):
            for name, rows in _sheets(path, results=True).items():
                for row, results in zip(sheets[name], rows, strict=True):
                    row[:] = [result or cell for cell, result in zip(row, results, strict=True)]
        return sheets
    except Exception as error:  # For a damaged file, openpyxl passes on whatever its parsers raise.
        raise ValueError(f"{path} can't be read as an .xlsx workbook: {error}") from None


def _sheets(path: Path, results: bool) -> _Sheets:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles that would be lost on saving.
        with closing(load_workbook(path, read_only=True, data_only=results)) as book:
            visible: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # Some programs state too few rows, and the rest would be skipped.
            return {sheet.title: [list(map(_text, row)) for row in sheet.iter_rows()] for sheet in visible}


def _text(cell: Any) -> str:
    """Numbers keep all their digits, and the percent sign or leading zeros of their format. Dates are in ISO form."""
    value = cell.value
    if value is None:
        return " " if cell.data_type == "str" else ""  # A space stands for a formula whose saved result is empty.
    if cell.data_type == "f":
        return value if isinstance(value, str) else "=…"
    if cell.data_type == "n":
        layout = re.sub(r'"[^"]*"|[\\_].', "", cell.number_format)
        if "%" in layout:
            return f"{value * 100:.15g}%"
        return f"{value:.15g}".zfill(len(layout) if not layout.strip("0") else 0)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).upper() if isinstance(value, bool) else str(value)
