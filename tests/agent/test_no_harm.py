"""A model that is always right gets exactly its calls and its answer, whatever the tools are called."""

import asyncio
import json
import random

import pytest

from react_engine import Agent, Tool
from react_engine.models import Abilities, Chunk, Model, Token

WORDS = ["get", "return", "delete", "calculator", "order", "refund", "time", "not", "failed"]
WORDS += ["Größe", "zahlen", "precio", "查询", "删除", "цена", "поиск", "注文"]
FRAME = ('<tool_call>\n{"name": "', '", "arguments": ', "}\n</tool_call>")


class Follower(Model):
    """Writes the next step of its trajectory, going by the results that it is shown."""

    name = "follower"

    def __init__(self, calls, answer, **abilities):
        self.calls, self.answer, self._abilities = calls, answer, Abilities(context_size=32_000, **abilities)

    def abilities(self):
        return self._abilities

    def stream(self, request):
        done = sum(f"§{number}§" in request.prompt.text() for number in range(len(self.calls)))
        own = self._abilities.own_tools
        if done == len(self.calls):
            text = self.answer if own else f" So.\nFinal Answer: {self.answer}"
        else:
            name, arguments = self.calls[done][0], json.dumps(self.calls[done][1], ensure_ascii=False)
            text = f"{FRAME[0]}{name}{FRAME[1]}{arguments}{FRAME[2]}"
            text = text if own else f" So.\nAction: {name}\nAction Input: {arguments}"
            assert request.grammar is None or name in request.grammar
        for at in range(0, len(text), 5):
            sure = (Token(text[at : at + 5], -0.1),) if request.alternatives is not None else ()
            yield Chunk(text[at : at + 5], tokens=sure)
        yield Chunk(finish="stop")


def invent(chance):
    def phrase():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 5)))

    def value(kind):
        number = chance.randint(-50, 5000)
        return {"string": phrase(), "integer": number, "number": number / 4, "boolean": number > 2500}[kind]

    def function(**arguments):
        ran.append(arguments)
        text = f"§{len(ran) - 1}§ {phrase()} {value('number')}"
        if chance.random() < 0.25:
            raise chance.choice([LookupError, RuntimeError])(text)
        return chance.choice([text, {"error": text}, [text]])

    ran, tools, calls, last_change = [], [], [], None
    for number in range(chance.choice([1, 2, 3, 5, 12])):
        kinds = chance.choices(["string", "integer", "number", "boolean"], k=chance.randint(0, 3))
        fields = {f"{chance.choice(WORDS)}{n}": {"type": kind} for n, kind in enumerate(kinds)}
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        name = f"{'_'.join(chance.sample(WORDS, 2))}{number or ''}"
        tools.append(Tool(name, phrase(), schema, function, side_effects=chance.random() < 0.6))
    for tool in chance.choices(tools, k=chance.randint(0, 6)):
        call = tool.name, {name: value(field["type"]) for name, field in tool.parameters["properties"].items()}
        if call != last_change:
            calls.append(call)
            last_change = call if tool.side_effects else last_change
    return tools, f"{phrase()} {value('integer')}?", calls, chance.choice([phrase(), str(value("number"))])


@pytest.mark.parametrize("own_tools", [False, True])
@pytest.mark.parametrize("probabilities", [False, True])
@pytest.mark.parametrize("grammar", [False, True])
def test_a_right_model_is_left_alone(grammar, probabilities, own_tools):
    for seed in range(60):
        tools, question, calls, answer = invent(random.Random(seed))
        abilities = {"grammar": grammar, "probabilities": probabilities, "own_tools": own_tools}
        agent = Agent(Follower(calls, answer, call_frame=FRAME if own_tools else None, **abilities), tools)
        result = asyncio.run(agent.arun(question)) if seed % 5 == 0 else agent.run(question)
        made = [(step.tool, step.outcome.arguments) for step in result.steps]
        assert (made, result.answer, result.status, result.discarded) == (calls, answer, "answered", ()), seed
