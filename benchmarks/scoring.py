"""Runs an agent over tasks, and prints one row of a Markdown table."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

from react_engine.compare import wilson_interval

HEADING = """\
| agent | solved | 95% interval | wrong answers | honest failures | tokens a solved task | seconds a solved task |
|---|---|---|---|---|---|---|"""


def ours(agent):
    def attempt(question):
        result = agent.run(question)
        return result.answer if result.success else None, result.usage.completion_tokens

    return attempt


def print_row(name, attempt, tasks, correct, workers=1):
    """`attempt(question)` gives the answer, or None for a failure that the agent admits, and the tokens generated."""

    def scored(task):
        answer, tokens = attempt(task["question"])
        outcome = "failed" if answer is None else "solved" if correct(answer, task["answer"]) else "wrong"
        print(f"{name}: {task['id']} {outcome}: {answer and answer[-80:]!r}", file=sys.stderr, flush=True)
        return outcome, tokens

    started = time.monotonic()
    with ThreadPoolExecutor(workers) as pool:
        outcomes, tokens = zip(*pool.map(scored, tasks), strict=True)
    seconds, solved = time.monotonic() - started, outcomes.count("solved")
    low, high = wilson_interval(solved, len(tasks))
    costs = [f"{sum(tokens) / solved:.0f}", f"{seconds / solved:.1f}"] if solved else ["", ""]
    cells = [
        name,
        f"{solved}/{len(tasks)}",
        f"{low:.0%} to {high:.0%}",
        outcomes.count("wrong"),
        outcomes.count("failed"),
    ]
    print(f"| {' | '.join(map(str, [*cells, *costs]))} |", flush=True)
