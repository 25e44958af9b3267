"""The built-in tools. `calculator` and `date` are Tools; the others are functions that make one or several."""

from .calculation import calculator
from .dates import date
from .files import read_file
from .open_meteo import weather
from .reminder_list import reminders
from .search import documents
from .tables import query_table
from .web_lookups import web_search, wikipedia

__all__ = [
    "calculator",
    "date",
    "documents",
    "query_table",
    "read_file",
    "reminders",
    "weather",
    "web_search",
    "wikipedia",
]
