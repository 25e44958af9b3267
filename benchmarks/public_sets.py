"""GSM8K with the calculator, and HotpotQA with search and lookup, beside the same model with no tools.

DATA holds gsm8k.jsonl and hotpotqa.jsonl (id, question, answer), and hotpotqa_pages.jsonl (title, text).
"""

import argparse
import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from react_engine import Agent, load_model
from react_engine.compare import get_scorer, wilson_interval
from react_engine.models import Chunk, Request, Retry
from react_engine.prompting import Prompt, Turn
from react_engine.tools import load_tools

SHORT_ANSWERS = "Give only the answer itself, in a few words."
STEP_BY_STEP = "Think step by step, and end with the answer."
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


def alone(model, advice, reply_start="", stop=()):
    """The model in its own chat template, free of our format, which would only hold back a model with no tools."""

    def attempt(question):
        prompt = Prompt("", (Turn("user", f"{question}\n{advice}"),), reply_start)
        reply, last = "", Chunk()
        for last in model.stream(Request(prompt, 512, stop=stop)):
            reply = "" if isinstance(last, Retry) else reply + last.text
        return reply.strip() if last.finish == "stop" else None, last.completion_tokens

    return attempt


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("url", help="a llama.cpp server")
    options.add_argument("data", type=Path)
    options.add_argument("--sets", nargs="+", choices=["gsm8k", "hotpotqa"], default=["gsm8k", "hotpotqa"])
    options.add_argument("--only", choices=["tools", "no tools"])
    options.add_argument("--sample", type=int, default=50)
    options.add_argument("--workers", type=int, default=1)
    args = options.parse_args()
    model = load_model("llamacpp:", base_url=args.url)
    pages = args.data / "hotpotqa_pages.jsonl"
    setups = {
        "gsm8k": ("calculator", "", alone(model, STEP_BY_STEP), "number"),
        "hotpotqa": (f"search:{pages}", SHORT_ANSWERS, alone(model, SHORT_ANSWERS, "Answer:", ("\n",)), "exact"),
    }
    print(HEADING)
    for name in args.sets:
        tools, instructions, without_tools, scorer = setups[name]
        with (args.data / f"{name}.jsonl").open(encoding="utf-8") as lines:
            tasks = random.Random(0).sample([json.loads(line) for line in lines], args.sample)
        with_tools = ours(Agent(model, load_tools(tools), instructions=instructions))
        for label, attempt in (("tools", with_tools), ("no tools", without_tools)):
            if args.only in (None, label):
                print_row(f"{name}, {label}", attempt, tasks, get_scorer(scorer), args.workers)


if __name__ == "__main__":
    main()
