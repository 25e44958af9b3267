"""Compare react-engine, a model's own function calling and forge on one llama.cpp server.

    python benchmarks/agents.py MODEL.gguf --out results --data DATA --forge FORGE_VENV/bin/python

Each task's record is kept in --out, so a run goes on where it stopped. The tables show every system that has records
there for the chosen tasks, and with no model they are only printed. Unless --worlds or --categories chooses, the tasks
are those of the held-out worlds and, with --data, of every BFCL category.
"""

import argparse
import signal
import sys
import time
from pathlib import Path

import bfcl
import servers
import systems
from suites import Suite, worlds
from tables import print_tables


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("models", nargs="*", help="a GGUF file, served here on one thread, or the URL of a llama.cpp server")
    add("--out", type=Path, required=True, help="the folder of the records")
    add("--systems", nargs="+", help='us, own, forge, or with keywords, as "us redraws=0" (default: the first three)')
    add("--label", help="added to our system's name, to keep versions of the engine apart")
    add("--forge", metavar="PYTHON", help="a Python with forge-guardrails; without it, forge is left out")
    add("--worlds", nargs="+", default=[], help="held_out, fitting, or paths of world files")
    add("--data", type=Path, help="a folder of bfcl*.jsonl files, with id, category, question, functions and answers")
    add("--categories", nargs="+", default=[], choices=[*bfcl.CATEGORIES, "six", "all"], help="of BFCL")
    add("--sample", type=int, default=25, help="tasks of each category (default: 25)")
    add("--half", choices=["even", "odd"], default="odd", help="even is for development, odd (default) is held out")
    add("--show", action="store_true", help="print each task's record")
    args = parser.parse_args()
    args.models = [model.rstrip("/").removesuffix("/v1") for model in args.models]
    args.systems = args.systems or ["us", "own", *["forge"] * bool(args.forge)]
    names = {system.partition(" ")[0] for system in args.systems}
    if names - {"us", "own", "forge"}:
        parser.error('a system is us, own or forge, in quotes with its keywords, as "us redraws=0"')
    if "forge" in names and args.models and not args.forge:
        parser.error("forge needs --forge")
    if args.categories and not args.data:
        parser.error("--categories needs --data")
    if not args.worlds and not args.categories:
        args.worlds, args.categories = ["held_out"], ["all"] * bool(args.data)
    return args


def chosen_suites(args):
    groups = {"six": bfcl.SINGLE_CALL, "all": bfcl.CATEGORIES}
    categories = dict.fromkeys(name for given in args.categories for name in groups.get(given, [given]))
    return [
        *(world for name in args.worlds for world in worlds(name)),
        *(Suite(name, bfcl.sample(args.data, name, args.half, args.sample)) for name in categories),
    ]


def run(model, system, suites, folder, forge_python):
    """Do the tasks that have no record yet. Each system gets a new server, so none gains from another's cache."""
    left = [(suite, task) for suite in suites for task in suite.left(folder)]
    if not left:
        return
    with servers.llama(model) as server, systems.start(system, server, forge_python) as attempt:
        for number, (suite, task) in enumerate(left, 1):
            started, cpu = time.monotonic(), server.cpu_seconds()
            record = {"id": task["id"], **attempt(suite, task), "seconds": time.monotonic() - started}
            server.get("/props")  # A server that went down must end the run, and not be scored.
            record["cpu_seconds"] = None if cpu is None else server.cpu_seconds() - cpu
            record["verdict"] = suite.verdict(task, record)
            suite.keep(folder, record)
            print(f"{folder.parent.name}, {folder.name}: {number}/{len(left)} {record['verdict']}", file=sys.stderr)


def show(folder, suite):
    for task, record in suite.done(folder):
        print(f"{suite.verdict(task, record):8} {folder.name}, {task['id']}: {task['question']!r}")
        for call in record["calls"]:
            print(f"    {call['name']}({call['arguments']!r}) {call.get('result', '')!r:.200}")
        print(f"    {record['answer']!r:.300} [{record['status']}, confidence {record.get('confidence')}]")
        print(f"    wanted {task['answer' if suite.world else 'answers']!r}\n")


def main():
    args = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    try:
        suites = chosen_suites(args)
        names = {model: servers.model_name(model) for model in args.models}
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {error}")
    ours = {system: f"{system} ({args.label})" for system in args.systems if args.label and system.startswith("us")}
    labels = {system: ours.get(system, system).replace("/", "_") for system in args.systems}
    for model, name in names.items():
        for system, label in labels.items():
            run(model, system, suites, args.out / name / label, args.forge)
    folders = [path for path in sorted(args.out.glob("*/*/")) if not names or path.parent.name in names.values()]
    for folder in folders:
        for suite in suites if args.show and folder.name in labels.values() else ():
            show(folder, suite)
    print_tables(folders, suites)


if __name__ == "__main__":
    main()
