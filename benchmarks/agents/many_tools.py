"""How often the right tool is among those listed, when each BFCL request is given 200 tools.

usage: python benchmarks agents/many_tools DATA

The tools are those that the requests at odd positions want, filled up with others of theirs. No language model runs.
"""

import sys
from pathlib import Path

import _bfcl as bfcl

from react_engine import Agent, Tool
from react_engine.models import Abilities, Chunk, Model

COUNT = 200


class Listener(Model):
    name = "listener"

    def abilities(self):
        return Abilities(context_size=16_000, own_tools=True)

    def stream(self, request):
        self.listed = [tool["name"] for tool in request.prompt.tools]
        yield Chunk("Noted.", finish="stop")


def main(folder):
    by_category = [bfcl.sample(Path(folder), category, "odd", COUNT) for category in bfcl.SINGLE_CALL[:4]]
    tools, asked = {}, []
    for task in (task for row in zip(*by_category, strict=False) for task in row):
        spec = next(each for each in task["functions"] if each["name"] == task["answers"][0]["name"])
        if len(tools) < COUNT and spec["name"] not in tools:
            tools[spec["name"]] = Tool(spec["name"], spec.get("description", ""), spec["parameters"], None)
            asked.append((task["question"], spec["name"]))
    for spec in (spec for tasks in by_category for task in tasks for spec in task["functions"]):
        if len(tools) < COUNT:
            tools.setdefault(spec["name"], Tool(spec["name"], spec.get("description", ""), spec["parameters"], None))
    model, found = Listener(), 0
    agent = Agent(model, tools.values())
    for question, name in asked:
        agent.run(question)
        found += name in model.listed
    print(f"Of {len(tools)} tools, {len(model.listed)} are listed. The right one is in {found} of {len(asked)} lists.")


if __name__ == "__main__":
    main(*sys.argv[1:])
