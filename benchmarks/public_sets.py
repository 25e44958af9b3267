"""GSM8K with the calculator, and HotpotQA with search and lookup, beside the same model with no tools.

DATA holds gsm8k.jsonl and hotpotqa.jsonl (id, question, answer), and hotpotqa_pages.jsonl (title, text).
"""

import argparse
import json
import random
from pathlib import Path

from scoring import HEADING, ours, print_row

from react_engine import Agent, load_model
from react_engine.compare import get_scorer
from react_engine.tools import load_tools

SHORT_ANSWERS = "Give only the answer itself, in a few words."


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("url", help="a llama.cpp server")
    options.add_argument("data", type=Path)
    options.add_argument("--sets", nargs="+", choices=["gsm8k", "hotpotqa"], default=["gsm8k", "hotpotqa"])
    options.add_argument("--only", choices=["tools", "no tools"])
    options.add_argument("--sample", type=int, default=50)
    options.add_argument("--max-steps", type=int, default=5)
    options.add_argument("--workers", type=int, default=1)
    args = options.parse_args()
    model = load_model("llamacpp:", base_url=args.url)
    setups = {
        "gsm8k": ("calculator", "number", ""),
        "hotpotqa": (f"search:{args.data / 'hotpotqa_pages.jsonl'}", "exact", SHORT_ANSWERS),
    }
    print(HEADING)
    for name in args.sets:
        tool_spec, scorer, instructions = setups[name]
        with (args.data / f"{name}.jsonl").open(encoding="utf-8") as lines:
            tasks = random.Random(0).sample([json.loads(line) for line in lines], args.sample)
        for label, tools in (("tools", load_tools(tool_spec)), ("no tools", ())):
            if args.only in (None, label):
                agent = Agent(model, tools, instructions=instructions, max_steps=args.max_steps, max_tokens=256)
                print_row(f"{name}, {label}", ours(agent), tasks, get_scorer(scorer), args.workers)


if __name__ == "__main__":
    main()
