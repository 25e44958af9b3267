"""The loop, with its corrections, limits, memory and traces."""

from .agent import Agent
from .events import Acting, Completed, Correction, End, Event, Notice, Observed, Prompted, Text, Withdrawn
from .result import STATUSES, Result, Usage
from .settings import Price, Settings
from .trace import read_trace

__all__ = [
    "STATUSES",
    "Acting",
    "Agent",
    "Completed",
    "Correction",
    "End",
    "Event",
    "Notice",
    "Observed",
    "Price",
    "Prompted",
    "Result",
    "Settings",
    "Text",
    "Usage",
    "Withdrawn",
    "read_trace",
]
