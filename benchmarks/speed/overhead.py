"""The engine's own time for a step, beside LangChain's AgentExecutor, with a model that answers at once."""

import asyncio
import runpy
import time
from pathlib import Path

from _langchain import langchain_agent

from react_engine import Agent

TOOLS = runpy.run_path(str(Path(__file__).parents[1] / "worlds" / "shop_world.py"))["TOOLS"]
QUESTION = "How much do 13 kettles cost in total?"
REPLIES = {
    "Observation: 481": " I now know the final answer.\nFinal Answer: 481",
    "costs 37": " Now I multiply.\nAction: calculator\nAction Input: 13 * 37",
    QUESTION: " I need the price.\nAction: get_price\nAction Input: kettle",
}


def instant(prompt, stop=None):
    return next(reply for sign, reply in REPLIES.items() if sign in prompt)


def microseconds_a_step(run_all, runs=50):
    started = time.process_time()
    assert run_all(runs) == ["481"] * runs
    return (time.process_time() - started) / runs / len(REPLIES) * 1e6


def blocking(answer):
    return lambda runs: [answer(QUESTION) for _ in range(runs)]


def on_a_loop(answer):
    async def run_all(runs):
        return [await answer(QUESTION) for _ in range(runs)]

    return lambda runs: asyncio.run(run_all(runs))


def main():
    agent, peer = Agent(instant, TOOLS), langchain_agent(instant, TOOLS, 6)

    async def ours_async(question):
        return (await agent.arun(question)).answer

    async def theirs_async(question):
        return (await peer.ainvoke({"input": question}))["output"]

    pairs = {
        "blocking": (
            blocking(lambda question: agent.run(question).answer),
            blocking(lambda question: peer.invoke({"input": question})["output"]),
        ),
        "async": (on_a_loop(ours_async), on_a_loop(theirs_async)),
    }
    for name, pair in pairs.items():
        rounds = [[microseconds_a_step(run_all) for run_all in pair] for _ in range(5)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        print(f"{name}: react-engine {ours:.0f} µs a step, LangChain {theirs:.0f} µs, a ratio of {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
