"""The engine's own time for a step, beside LangChain's AgentExecutor, with a model that answers at once."""

import time

from langchain_peer import langchain_agent
from shop_world import TOOLS

from react_engine import Agent

QUESTION = "How much do 13 kettles cost in total?"
REPLIES = {
    "Observation: 481": " I now know the final answer.\nFinal Answer: 481",
    "costs 37": " Now I multiply.\nAction: calculator\nAction Input: 13 * 37",
    QUESTION: " I need the price.\nAction: get_price\nAction Input: kettle",
}


def instant(prompt, stop=None):
    return next(reply for sign, reply in REPLIES.items() if sign in prompt)


def microseconds_a_step(answer, runs=100):
    started = time.perf_counter()
    for _ in range(runs):
        assert answer(QUESTION) == "481"
    return (time.perf_counter() - started) / runs / len(REPLIES) * 1e6


def main():
    agent = Agent(instant, TOOLS)
    contenders = lambda question: agent.run(question).answer, langchain_agent(instant, TOOLS, 6)
    rounds = [[microseconds_a_step(answer) for answer in contenders] for _ in range(7)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"react-engine {ours:.0f} µs a step, LangChain {theirs:.0f} µs: a ratio of {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
