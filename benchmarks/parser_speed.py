"""Time the parser beside LangChain's and LlamaIndex's, in CPU time. Needs the `peers` extra."""

import subprocess
import sys
import time
import timeit

from langchain_classic.agents.output_parsers import ReActSingleInputOutputParser
from llama_index.core.agent.react import ReActOutputParser

from react_engine import parse

TOOLS = ["search", "calculator", "get_weather"]
THOUGHT = "Thought: I need the forecast before I can answer.\n"
STEPS = {
    "clean action": THOUGHT + 'Action: get_weather\nAction Input: {"city": "Oslo", "days": 3}',
    "clean answer": THOUGHT + "Final Answer: It will rain in Oslo on two of the three days.",
    "repaired action": THOUGHT + "Action: get_weather\nAction Input: {'city': 'Oslo', 'days': 3,}\nObserv",
}
PARSERS = {
    "react-engine": (lambda text: parse(text, TOOLS), "from react_engine import parse"),
    "LlamaIndex": (ReActOutputParser().parse, "from llama_index.core.agent.react import ReActOutputParser"),
    "LangChain": (
        ReActSingleInputOutputParser().parse,
        "from langchain_classic.agents.output_parsers import ReActSingleInputOutputParser",
    ),
}


def call_microseconds(function, text: str) -> float:
    return timeit.timeit(lambda: function(text), number=300, timer=time.process_time) / 300 * 1e6


def fresh_milliseconds(statement: str, setup: str = "pass") -> float:
    code = f"from time import process_time as now; {setup}; start = now(); {statement}; print(now() - start)"
    return float(subprocess.check_output([sys.executable, "-c", code])) * 1e3


def print_row(title: str, rounds: list[list[float]]) -> None:
    """The parsers take turns, and each keeps its best round, so that a busy machine slows them alike."""
    ours, *peers = map(min, zip(*rounds, strict=True))
    print(f"| {title} | {ours:.1f} | " + " | ".join(f"{peer:.1f} ({ours / peer:.3f})" for peer in peers) + " |")


def main() -> None:
    print(f"| | {' | '.join(PARSERS)} |\n|---|---|---|---|")
    for title, text in STEPS.items():
        print_row(f"{title}, µs", [[call_microseconds(call, text) for call, _ in PARSERS.values()] for _ in range(15)])
    print_row("import, ms", [[fresh_milliseconds(line) for _, line in PARSERS.values()] for _ in range(3)])
    first = min(
        fresh_milliseconds(f"parse({STEPS['repaired action']!r})", PARSERS["react-engine"][1]) for _ in range(3)
    )
    print(f"\nThe first repaired step of a process, which compiles the patterns: {first:.0f} ms")


if __name__ == "__main__":
    main()
