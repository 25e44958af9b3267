"""Tasks of the Berkeley Function Calling Leaderboard, and the verdict on a reply to one."""

import json

SINGLE_CALL = ("simple", "multiple", "live_simple", "live_multiple", "irrelevance", "live_irrelevance")
CATEGORIES = (*SINGLE_CALL, "parallel", "parallel_multiple")


def sample(folder, category, half, size):
    """The first tasks at the even or odd positions of a category, from 0, in the folder's bfcl*.jsonl files."""
    lines = [line for path in sorted(folder.glob("bfcl*.jsonl")) for line in path.read_bytes().splitlines()]
    tasks = [task for task in map(json.loads, filter(bytes.strip, lines)) if task["category"] == category]
    if not tasks:
        raise ValueError(f"no bfcl*.jsonl file in {folder} has tasks of the category {category}")
    return tasks[half == "odd" :: 2][:size]


def verdict(task, reply):
    """Right is exactly the wanted calls, in any order. Where none is wanted, that is a reply in text."""
    if reply["status"].startswith("HTTP") or (task["answers"] and not reply["calls"]):
        return "declined"
    return "right" if _pair_off(reply["calls"], task["answers"]) else "wrong"


def _pair_off(calls, answers):
    if not calls or len(calls) != len(answers):
        return len(calls) == len(answers)
    return any(
        _call_fits(calls[0], answer) and _pair_off(calls[1:], answers[:n] + answers[n + 1 :])
        for n, answer in enumerate(answers)
    )


def _call_fits(call, answer):
    try:
        return call["name"] == answer["name"] and _arguments_fit(json.loads(call["arguments"]), answer["arguments"])
    except ValueError:
        return False


def _arguments_fit(given, accepted):
    """`accepted` has a list of values for each key, and "" among them lets the key be left out."""
    if not isinstance(given, dict) or given.keys() - accepted.keys():
        return False
    return all(
        any(_value_fits(given[key], value) for value in values) if key in given else "" in values
        for key, values in accepted.items()
    )


def _value_fits(given, wanted):
    if isinstance(wanted, dict):
        return _arguments_fit(given, wanted)
    if isinstance(wanted, list):
        return isinstance(given, list) and len(given) == len(wanted) and all(map(_value_fits, given, wanted))
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)
