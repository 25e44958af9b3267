"""A small world for comparisons: questions that name a number, and a model that needs a hint to repeat it."""

import itertools
import re

from react_engine.models import Chunk, Model

HINT = "Be precise."


def numbered_tasks(count):
    return [{"id": f"t{n}", "question": f"Say item{n}.", "answer": str(n)} for n in range(count)]


def number_asked(prompt):
    return int(re.findall(r"item(\d+)", prompt)[-1])


def needs_a_hint(prompt):
    """Right on every task with the hint, and on every fourth without it."""
    number = number_asked(prompt)
    return f" Easy.\nFinal Answer: {number if HINT in prompt or number % 4 == 0 else f'1{number}'}"


def bold_with_a_hint(careful):
    """With the hint, right on the first ten tasks and wrong after. Without, right on `careful`, and then declines."""

    def model(prompt):
        number = number_asked(prompt)
        known, otherwise = (10, "Oslo") if HINT in prompt else (careful, "I don't know.")
        return f" So.\nFinal Answer: {number if number < known else otherwise}"

    return model


class Recording(Model):
    name = "recording"

    def __init__(self, reply=needs_a_hint):
        self.requests, self.parts = [], [reply]

    def identity(self):
        return {"name": self.name, "weights": "one"}

    def stream(self, request):
        self.requests.append(request)
        yield Chunk(self.parts[0](request.prompt.text()), prompt_tokens=100, completion_tokens=10, finish="stop")


def scripted(*replies):
    """A model that gives these replies in turn, and then starts again."""
    turns = itertools.cycle(replies)
    return lambda prompt: f" So.\n{next(turns)}"


def two_templates(folder):
    plain, hinted = folder / "plain.j2", folder / "hinted.j2"
    plain.write_text("Question: {{ question }}")
    hinted.write_text(HINT + "\nQuestion: {{ question }}")
    return [plain, hinted]
