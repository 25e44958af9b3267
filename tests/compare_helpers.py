"""A small world for comparisons: questions that name a number, and a model that needs a hint to repeat it."""

import re

HINT = "Be precise."


def numbered_tasks(count):
    return [{"id": f"t{n}", "question": f"Say item{n}.", "answer": str(n)} for n in range(count)]


def number_asked(prompt):
    return int(re.findall(r"item(\d+)", prompt)[-1])


def needs_a_hint(prompt):
    """Right on every task with the hint, and on every fourth without it."""
    number = number_asked(prompt)
    return f" Easy.\nFinal Answer: {number if HINT in prompt or number % 4 == 0 else f'1{number}'}"


def two_templates(folder):
    plain, hinted = folder / "plain.j2", folder / "hinted.j2"
    plain.write_text("Question: {{ question }}")
    hinted.write_text(HINT + "\nQuestion: {{ question }}")
    return [plain, hinted]
