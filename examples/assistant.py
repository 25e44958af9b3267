"""A personal assistant: a conversation with a calendar, a calculator and reminders."""

import tempfile
from pathlib import Path

from _model import model, show

from react_engine import Agent
from react_engine.tools.builtin import calculator, date, reminders

MESSAGES = [
    "Good morning!",
    "What is the date now?",
    "What is 84 divided by 6?",
    "Remind me to renew my passport tomorrow at 9am.",
    "Which reminders do I have?",
]

with tempfile.TemporaryDirectory() as folder:  # name a lasting file to keep the reminders
    chat = Agent(model, [date, calculator, reminders(Path(folder) / "reminders.db")]).chat()
    for message in MESSAGES:
        show(message, chat.send(message))
