#!/usr/bin/env python3
"""Score react_engine.parse on case files, which docs/parser.md describes.

usage: python benchmarks parser/score [--show] [--right PERCENT] [--wrong PERCENT] CASES.jsonl...
Exits 1 when fewer than --right percent are right or more than --wrong percent are wrong.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path


def _plain(value: object) -> str:
    """Line ends, the space around a whole string and the order of keys do not count. Types do."""
    return json.dumps(value.replace("\r\n", "\n").strip() if isinstance(value, str) else value, sort_keys=True)


def _same(got: dict, want: dict) -> bool:
    keys = {"action": ("tool", "input"), "final": ("answer",), "error": ()}[want["type"]]
    return got["type"] == want["type"] and all(_plain(got.get(key)) == _plain(want.get(key)) for key in keys)


def verdict(got: dict, case: dict) -> str:
    if any(_same(got, want) for want in [case["expect"], *case.get("also", [])]):
        return "right"
    return "refused" if got["type"] == "error" else "wrong"


def read_cases(paths: list[Path]) -> list[dict]:
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").split("\n") if line]


def main() -> int:
    from react_engine import parse

    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("files", nargs="+", type=Path)
    options.add_argument("--show", action="store_true", help="print each case that is not right")
    options.add_argument("--right", type=float, default=0)
    options.add_argument("--wrong", type=float, default=100)
    args = options.parse_args()
    counts: Counter[str] = Counter()
    for case in read_cases(args.files):
        got = parse(case["text"], tools=case["tools"]).to_dict()
        counts[outcome := verdict(got, case)] += 1
        if args.show and outcome != "right":
            print(f"{outcome} {case['id']} ({case['kind']})\n  text {case['text']!r}")
            print(f"  want {case['expect']}\n  got  {got}")
    share = {name: 100 * counts[name] / counts.total() for name in ("right", "refused", "wrong")}
    print(f"{counts.total()} cases: " + ", ".join(f"{value:.1f}% {name}" for name, value in share.items()))
    return int(share["right"] < args.right or share["wrong"] > args.wrong)


if __name__ == "__main__":
    sys.exit(main())
