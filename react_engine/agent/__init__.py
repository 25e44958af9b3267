"""The loop, with its corrections, limits, memory and traces."""

from .agent import Agent
from .chat import Chat
from .events import Acting, Completed, Correction, End, Event, Notice, Observed, Prompted, Text, Withdrawn
from .long_term import LongTermMemory
from .result import STATUSES, Result, Usage
from .settings import Price, Settings
from .trace import read_trace

__all__ = [
    "STATUSES",
    "Acting",
    "Agent",
    "Chat",
    "Completed",
    "Correction",
    "End",
    "Event",
    "LongTermMemory",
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
