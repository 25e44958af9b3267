"""Render calls and an answer with each chat template in a folder, and parse them back."""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from jinja2 import TemplateError
from jinja2.sandbox import SandboxedEnvironment

from react_engine import Action, Finish, StreamParser, parse
from react_engine.parser import REASONING_MARKS

QUESTION, ANSWER = "What is due?", "Two things:\n\n- **rent**\n\n```sh\npay --all\n```"
DRAFT = 'Perhaps\nAction: ping\nAction Input: {"text": "no"}\nNo.'
CALLS = [
    ("write_note", {"text": 'if a < b:\n    print("it\'s }")', "days": 2, "tags": {"due": [True, "né"]}}),
    ("ping", {}),
]
SCHEMA = {"type": "object", "properties": {"text": {"type": "string", "description": "The text."}}, "required": []}
TOOLS = [
    {"type": "function", "function": {"name": name, "description": "A.", "parameters": SCHEMA}} for name, _ in CALLS
]


def refuse(message: str) -> None:
    raise TemplateError(message)


def load(path: Path):
    jinja = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
    jinja.filters["tojson"] = lambda value, **options: json.dumps(
        value, **{"ensure_ascii": False, "default": list, **options}
    )
    jinja.filters["from_json"] = json.loads
    jinja.globals.update(raise_exception=refuse, strftime_now=str, bos_token="", eos_token="</s>", datetime="")
    return jinja.from_string(re.sub(r"\{%-?\s*(end)?generation\s*-?%\}", "", path.read_text("utf-8")))


def reply(template, **message) -> tuple[str, bool]:
    """What the model would write for `message`, and whether the prompt has opened its reasoning."""
    turns = [{"role": "user", "content": QUESTION}]
    message = {"role": "assistant", "content": "", "reasoning_content": DRAFT, "thinking": DRAFT, **message}
    prompt, text = (
        template.render(messages=messages, tools=TOOLS, functions="[]", add_generation_prompt=opens).split(QUESTION)[-1]
        for messages, opens in ((turns, True), ([*turns, message], False))
    )
    shared = text[: next((n for n, (a, b) in enumerate(zip(prompt, text, strict=False)) if a != b), len(prompt))]
    shared = re.sub(r"<[^<>]*$", "", shared)  # Half a token is not shared.
    return text[len(shared) :], any(shared.rstrip().endswith(opening) for opening, _ in REASONING_MARKS)


def reply_with_calls(template) -> tuple[str, bool, list]:
    """Some templates take or show one call only, and some want its arguments as a string."""
    for calls in (CALLS, CALLS[:1]):
        for encode in (dict, json.dumps):
            functions = [{"name": name, "arguments": encode(arguments)} for name, arguments in calls]
            sent = [{"id": f"abcdefgh{n}", "type": "function", "function": f} for n, f in enumerate(functions)]
            try:
                text, in_reasoning = reply(template, tool_calls=sent)
            except (TemplateError, TypeError):
                continue
            return text, in_reasoning, [call for call in calls if call[0] in text.replace(DRAFT, "")]
    return "", False, []


def is_same(got, sent) -> bool:
    """Markup with no types gives strings."""
    got = got or {}
    return got.keys() == sent.keys() and all(
        got[key] in (value, str(value), json.dumps(value, ensure_ascii=False)) for key, value in sent.items()
    )


def verdict(text: str, in_reasoning: bool, is_right) -> str:
    options = {"tools": [name for name, _ in CALLS], "several": True, "prose": True, "in_reasoning": in_reasoning}
    result, stream = parse(text, **options), StreamParser(**options)
    for char in text:
        stream.feed(char)
    if stream.close() != result:
        return "wrong"
    return "right" if is_right(result) else "wrong" if isinstance(result, Action | Finish) else "refused"


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    counts = {"calls": Counter(), "answer": Counter()}
    for path in sorted(options.parse_args().folder.glob("*.jinja")):
        template = load(path)
        text, in_reasoning, calls = reply_with_calls(template)
        if not calls:
            continue

        def has_calls(result, calls=calls) -> bool:
            got = result.calls if isinstance(result, Action) else ()
            return len(got) == len(calls) and all(
                call.tool == name and is_same(call.input, sent) for call, (name, sent) in zip(got, calls, strict=True)
            )

        cases = {
            "calls": (text, in_reasoning, has_calls),
            "answer": (*reply(template, content=ANSWER), lambda result: getattr(result, "answer", "") == ANSWER),
        }
        for part, case in cases.items():
            counts[part][outcome := verdict(*case)] += 1
            if outcome != "right":
                print(f"{path.stem}, {part}: {outcome}: {case[0][:300]!r}")
    for part, count in counts.items():
        print(
            f"{part}, {count.total()} templates: " + ", ".join(f"{count[o]} {o}" for o in ("right", "refused", "wrong"))
        )
    return int(any(count["wrong"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
