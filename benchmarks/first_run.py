"""Time the README's question from the start of the process, beside another installation of react-engine.

usage: python benchmarks/first_run.py OTHER_PYTHON [--runs N]

Each side uses its own default model and back end. One run of each is not timed, so that the models are on disk and
converted. Then they take turns, so that the machine's load falls on both. The figures are medians.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

COMMAND = ["-m", "react_engine", "run", "What is 1234 times 56?", "--tools", "calculator", "--json"]


def measure(python):
    """Seconds on the clock, seconds of CPU time, tokens read, and whether the answer is right."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("REACT_ENGINE_")}
    with tempfile.TemporaryDirectory() as elsewhere:  # in a checkout, `-m` would find that checkout's package
        before, started = os.times(), time.perf_counter()
        done = subprocess.run([python, *COMMAND], cwd=elsewhere, env=environment, capture_output=True, text=True)
        seconds, after = time.perf_counter() - started, os.times()
    if not done.stdout.strip():
        sys.exit(f"{python} gave no result:\n{done.stderr}")
    result = json.loads(done.stdout)
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, cpu, result["usage"]["prompt_tokens"], "69104" in (result["answer"] or "").replace(",", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", metavar="OTHER_PYTHON", help="the Python of an environment with another version")
    parser.add_argument("--runs", type=int, default=5, metavar="N")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    pythons = {"this": sys.executable, "other": os.path.abspath(args.other)}
    _, *rounds = [{name: measure(python) for name, python in pythons.items()} for _ in range(args.runs + 1)]

    print("| version | seconds | CPU seconds | tokens read | right |\n|---|---|---|---|---|")
    medians = {}
    for name in pythons:
        *figures, right = zip(*(runs[name] for runs in rounds), strict=True)
        seconds, cpu, tokens = medians[name] = [statistics.median(column) for column in figures]
        print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {tokens:,.0f} | {sum(right)} of {args.runs} |")
    clock, cpu, _ = (ours / theirs for ours, theirs in zip(*medians.values(), strict=True))
    print(f"\nThis version takes {clock:.2f} of the other's time, and {cpu:.2f} of its CPU time.")


if __name__ == "__main__":
    main()
