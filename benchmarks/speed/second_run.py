"""Time a second `react-engine run` with 12 tools, from the start of the process, beside another version.

usage: python benchmarks speed/second_run OTHER [--runs N]

OTHER is the Python of an environment with another version, or a checkout whose dependencies are installed here.
Each side uses its own default model. The first run of each is shown apart: it converts the model if need be, and reads
the tools. Then they take turns, each round with a new question, so that the machine's load falls on both. The figures
for those runs are medians.
"""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
WORLD = HERE / "worlds" / "fitting" / "marina"


def measure(python, checkout, question):
    """Seconds on the clock, seconds of CPU time, and the tokens generated."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("REACT_ENGINE_")}
    environment["PYTHONPATH"] = str(checkout or "")
    command = [python, "-m", "react_engine", "run", question, "--tools", WORLD / "tools.py", "--json"]
    with tempfile.TemporaryDirectory() as elsewhere:  # in a checkout, `-m` would find that checkout's package
        before, started = os.times(), time.perf_counter()
        done = subprocess.run(command, cwd=elsewhere, env=environment, capture_output=True, text=True)
        seconds, after = time.perf_counter() - started, os.times()
    if not done.stdout.strip():
        sys.exit(f"{checkout or python} gave no result:\n{done.stderr}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, cpu, json.loads(done.stdout)["usage"]["completion_tokens"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", metavar="OTHER", type=Path, help="another version: its Python, or its checkout")
    parser.add_argument("--runs", type=int, default=5, metavar="N")
    args = parser.parse_args()
    questions = [task["question"] for task in runpy.run_path(str(WORLD / "tasks.py"))["TASKS"]]
    if not 0 < args.runs < len(questions):
        parser.error(f"--runs must be from 1 to {len(questions) - 1}")
    other = args.other.absolute()
    sides = {
        "this": (sys.executable, HERE.parent),
        "other": (sys.executable, other) if other.is_dir() else (other, None),
    }
    first, *rounds = [
        {name: measure(*side, question) for name, side in sides.items()} for question in questions[: args.runs + 1]
    ]

    print(
        "| version | first run, seconds | later runs, seconds | CPU seconds | tokens generated |\n|---|---|---|---|---|"
    )
    medians = {}
    for name in sides:
        columns = zip(*(runs[name] for runs in rounds), strict=True)
        seconds, cpu, tokens = medians[name] = [statistics.median(column) for column in columns]
        print(f"| {name} | {first[name][0]:.1f} | {seconds:.1f} | {cpu:.1f} | {tokens:,.0f} |")
    clock, cpu, _ = (ours / theirs for ours, theirs in zip(*medians.values(), strict=True))
    print(f"\nA later run takes {clock:.2f} of the other version's time, and {cpu:.2f} of its CPU time.")


if __name__ == "__main__":
    main()
