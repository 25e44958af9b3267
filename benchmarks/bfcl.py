"""The share of right calls on the Berkeley Function Calling Leaderboard: our gateway beside llama.cpp's own.

    python benchmarks/bfcl.py bfcl.jsonl http://127.0.0.1:8080

Both get the same requests, and the same llama.cpp server (started with --jinja) does the generating for both.
A reply is right if it makes one call, to the expected function, with an accepted value for each argument.
"""

import argparse
import json
import math
import random
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import requests

from react_engine import load_model
from react_engine.compare import wilson_interval
from react_engine.gateway import Gateway, Server

Z = 1.96  # for 95% intervals


@dataclass(frozen=True)
class Attempt:
    verdict: str  # "right", or what went wrong
    reply: object
    completion_tokens: int = 0

    @property
    def right(self):
        return self.verdict == "right"


def draw_sample(path, size):
    """The categories take turns, in a fixed order, so a smaller sample is the start of a larger one."""
    tasks = [json.loads(line) for line in Path(path).read_text("utf-8-sig").splitlines() if line.strip()]
    random.Random(0).shuffle(tasks)
    categories = sorted({task["category"] for task in tasks})
    groups = [[task for task in tasks if task["category"] == category] for category in categories]
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))[:size]


def arguments_fit(given, accepted):
    """`accepted` has a list of values for each key, and "" among them lets the key be left out."""
    if not isinstance(given, dict) or given.keys() - accepted.keys():
        return False
    return all(
        any(value_fits(given[key], value) for value in values) if key in given else "" in values
        for key, values in accepted.items()
    )


def value_fits(given, wanted):
    if isinstance(wanted, dict):
        return arguments_fit(given, wanted)
    if isinstance(wanted, list):
        return isinstance(given, list) and len(given) == len(wanted) and all(map(value_fits, given, wanted))
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)


def judge(calls, answers):
    if len(calls) != 1:
        return "several calls" if calls else "no call"
    accepted = [answer["arguments"] for answer in answers if answer["name"] == calls[0]["name"]]
    if not accepted:
        return "wrong function"
    try:
        arguments = json.loads(calls[0]["arguments"])
    except ValueError:
        return "broken JSON"
    return "right" if any(arguments_fit(arguments, each) for each in accepted) else "wrong arguments"


def messages_and_tools(task):
    return {
        "messages": [{"role": "user", "content": task["question"]}],
        "tools": [{"type": "function", "function": function} for function in task["functions"]],
    }


def shows_tools(server_url, task):
    response = requests.post(f"{server_url}/apply-template", json=messages_and_tools(task), timeout=60)
    if not response.ok:
        sys.exit(f"llama.cpp refuses tools. Was it started with --jinja? It said: {response.text[:300]}")
    return task["functions"][0]["name"] in response.json()["prompt"]


def attempt(base_url, tool_choice, max_tokens, task):
    body = {
        "model": "any",
        **messages_and_tools(task),
        "tool_choice": tool_choice,
        "parallel_tool_calls": False,
        "temperature": 0,
        "max_tokens": max_tokens,
    }
    response = requests.post(f"{base_url}/chat/completions", json=body, timeout=1800)
    if not response.ok:
        return Attempt(f"HTTP {response.status_code}", response.text[:300])
    reply = response.json()
    message = reply["choices"][0]["message"]
    calls = [call["function"] for call in message.get("tool_calls") or ()]
    return Attempt(judge(calls, task["answers"]), calls or message.get("content"), reply["usage"]["completion_tokens"])


def measure(label, base_url, tool_choice, tasks, options):
    started, attempts = time.monotonic(), []
    with ThreadPoolExecutor(options.workers) as pool:
        for each in pool.map(partial(attempt, base_url, tool_choice, options.max_tokens), tasks):
            attempts.append(each)
            print(f"\r{label}: {len(attempts)}/{len(tasks)}", end="", file=sys.stderr)
    print(f" in {time.monotonic() - started:.0f} s", file=sys.stderr)
    report(label, tasks, attempts, options.show)
    return attempts


def report(label, tasks, attempts, show):
    pairs = list(zip(tasks, attempts, strict=True))
    right = Counter(task["category"] for task, each in pairs if each.right)
    categories = Counter(task["category"] for task in tasks)
    low, high = wilson_interval(right.total(), len(tasks))
    print(f"{label}: {right.total() / len(tasks):.0%} right (95% interval {low:.0%} to {high:.0%})")
    print("  " + ", ".join(f"{category} {right[category]}/{count}" for category, count in categories.items()))
    verdicts = Counter(each.verdict for each in attempts).most_common()
    print("  " + ", ".join(f"{verdict} {count}" for verdict, count in verdicts))
    print(f"  {statistics.mean(each.completion_tokens for each in attempts):.0f} tokens generated a request")
    for task, each in pairs if show else ():
        if not each.right:
            print(f"  - {task['id']}: {each.verdict}\n      asked  {task['question']!r}")
            print(f"      wanted {task['answers']!r}\n      got    {each.reply!r}")
    sys.stdout.flush()


def report_lead(label, ours, native):
    """Task by task, since both were given the same ones."""
    differences = [100 * (first.right - second.right) for first, second in zip(ours, native, strict=True)]
    lead, half = statistics.mean(differences), Z * statistics.pstdev(differences) / math.sqrt(len(differences))
    low, high = max(lead - half, -100), min(lead + half, 100)
    print(f"lead, {label}: {lead:+.0f} points (95% interval {low:+.0f} to {high:+.0f})\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="JSON Lines, with id, category, question, functions and answers")
    parser.add_argument("url", help="the llama.cpp server")
    parser.add_argument("--native-url", help="another one for the baseline, such as one with another chat template")
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--only", choices=("ours", "native"))
    parser.add_argument("--tool-choice", choices=("auto", "required"), help="both by default")
    parser.add_argument("--max-tokens", type=int, default=128)
    parser.add_argument("--template", default="classic")
    parser.add_argument("--show", action="store_true", help="print each failure")
    options = parser.parse_args()

    tasks = draw_sample(options.data, options.sample)
    model = load_model("llamacpp:", base_url=options.url)
    model.abilities()  # A server that is down must end the run, not score 0.
    native = (options.native_url or options.url).rstrip("/").removesuffix("/v1")
    if options.only != "ours" and not shows_tools(native, tasks[0]):
        print("This server's chat template leaves the tools out of the prompt, so the baseline never sees them.\n")
    with Server(Gateway(model, template=options.template, parallel=options.workers), port=0) as server:
        urls = {"ours": server.url, "native": f"{native}/v1"}
        for choice in [options.tool_choice] if options.tool_choice else ["auto", "required"]:
            names = [options.only] if options.only else list(urls)
            results = [measure(f"{name}, {choice}", urls[name], choice, tasks, options) for name in names]
            if not options.only:
                report_lead(choice, *results)


if __name__ == "__main__":
    main()
