"""Reads one completion of a ReAct loop."""

from .results import ERROR_CODES, REPAIRS, Action, Finish, FormatError, Piece, Result

LABELS = ("Thought", "Action", "Action Input", "Observation", "Final Answer", "Question")


def parse(text, tools=None, **options):
    raise NotImplementedError


class StreamParser:
    pass


class Dialect:
    pass
