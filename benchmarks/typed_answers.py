"""Fifty extractions into five types, with no tools: how many have a valid shape, and how many the right values.

usage: python benchmarks/typed_answers.py [MODEL [URL]]

The texts are invented, and their values model-labelled.
"""

import sys
from dataclasses import asdict, dataclass, is_dataclass
from typing import Literal

from pydantic import BaseModel
from typing_extensions import TypedDict

from react_engine import Agent, load_model


class Invoice(BaseModel):
    customer: str
    total: float
    paid: bool


@dataclass
class Trip:
    origin: str
    destination: str
    travellers: int


class Ticket(TypedDict):
    number: int
    priority: Literal["low", "high"]


PEOPLE = ["Ana Ruiz", "Bo Chen", "Carl Dahl", "Dee Okoro", "Eli Stern", "Fay Moss", "Gus Petit", "Hana Ito", "Ivo Kral"]
PEOPLE += ["Jo Lamb"]
CITIES = ["Oslo", "Lima", "Porto", "Accra", "Perth", "Turin", "Quito", "Hanoi", "Basel", "Cork", "Graz", "Pune"]


def cases():
    for n, name in enumerate(PEOPLE):
        total, paid, count, number, odd = 40.5 + 37 * n, n % 3 == 0, 2 + n, 4100 + 53 * n, n % 2
        here, there, third = CITIES[n : n + 3]
        text = f"{name} was billed {total} euros" if odd else f"The invoice over {total} EUR went to {name}"
        values = {"customer": name, "total": total, "paid": paid}
        yield Invoice, f"{text}. It {'has been paid' if paid else 'is still unpaid'}.", values
        text = f"{count} of us fly from {here} to {there}." if odd else f"To {there} for {count}, leaving from {here}."
        yield Trip, text, {"origin": here, "destination": there, "travellers": count}
        text = f"Ticket {number} can wait, it is a minor typo." if odd else f"Urgent! #{number}: the site is down."
        yield Ticket, text, {"number": number, "priority": "low" if odd else "high"}
        yield list[str], f"List the cities: {name} left {here}, saw {there} and got to {third}.", [here, there, third]
        yield int, f"{name}, who is {31 + n}, keeps {count} hens and {15 + n} goats. How many goats?", 15 + n


def main(spec=None, url=None):
    model, valid, right = load_model(spec, base_url=url) if spec else load_model(), 0, 0
    for kind, text, wanted in sorted(cases(), key=lambda case: str(case[0])):
        result = Agent(model, output_type=kind).run(text)
        value = result.output
        value = value.model_dump() if isinstance(value, BaseModel) else asdict(value) if is_dataclass(value) else value
        valid, right = valid + result.success, right + (value == wanted)
        if value != wanted:
            print(f"{text!r} gave {result.answer!r}")
    print(f"Of 50, {valid} have a valid shape and {right} the right values.")


if __name__ == "__main__":
    main(*sys.argv[1:])
