"""Time the parser beside LangChain's and LlamaIndex's, in CPU time. Needs the `peers` extra."""

import subprocess
import sys
import time
import timeit
from string import Template

from langchain_classic.agents.output_parsers import ReActSingleInputOutputParser
from llama_index.core.agent.react import ReActOutputParser

from react_engine import parse

TOOLS = ["search", "calculator", "get_weather"]
# Each step needs a repair: single quotes and a trailing comma, a lost tag, a decorated name or a stray token.
CLASSIC = "Thought: $T\nAction: get_weather\nAction Input: {'city': '$C', 'days': $N,}\nObserv"
DIALECTS = {
    "classic": CLASSIC,
    "bracket": "Thought 1: $T\nAction 1: Get Weather[$C, $N days]\nObserv",
    "call": "Thought: $T\nAction: get_weather(city='$C', days=$N,)\nObserv",
    "JSON blob": "Thought: $T\n```json\n{'action': 'get_weather', 'action_input': {'city': '$C', 'days': $N,}}\n```",
    "tool": "Thought: $T\nTool: get_weather\nInput: {'city': '$C', 'days': $N,}\nObserv",
    "Chinese": "思考：$T\n行动：get_weather\n行动输入：{'city': '$C', 'days': $N,}\n观",
    "tagged": "$T\n<tool_call>{'name': 'get_weather', 'arguments': {'city': '$C', 'days': $N,}}</tool_call>",
    "Qwen3-Coder": "$T\n<function=get_weather>\n<parameter=city>\n$C\n</parameter>\n<parameter=days>\n$N\n</function>",
    "GLM": "$T\n<tool_call>Get_Weather<arg_key>city</arg_key><arg_value>$C</arg_value>"
    "<arg_key>days</arg_key><arg_value>$N</arg_value></tool_call>",
    "Mistral": "$T[TOOL_CALLS]get_weather[ARGS]{'city': '$C', 'days': $N,}</s>",
    "Python list": "$T\n[get_weather(city='$C', days=$N,)]",
    "harmony": "<|channel|>analysis<|message|>$T<|end|><|start|>assistant<|channel|>commentary "
    "to=functions.get_weather<|message|>{'city': '$C', 'days': $N,}<|call|>",
}
OTHERS = {
    "clean action": 'Thought: $T\nAction: get_weather\nAction Input: {"city": "$C", "days": $N}',
    "clean answer": "Thought: $T\nFinal Answer: It will rain in $C on $N days.",
}
PARSERS = {
    "react-engine": (lambda text: parse(text, TOOLS), "from react_engine import parse"),
    "LlamaIndex": (ReActOutputParser().parse, "from llama_index.core.agent.react import ReActOutputParser"),
    "LangChain": (
        ReActSingleInputOutputParser().parse,
        "from langchain_classic.agents.output_parsers import ReActSingleInputOutputParser",
    ),
}


def steps(pattern: str, size: int) -> list[str]:
    """Steps that all differ, so that nothing is gained by remembering one."""
    thought = "I need forecast {} before I can answer. " * size
    return [
        Template(pattern).substitute(T=thought.format(*[n] * size).strip(), C=f"Oslo {n} " * size + "S", N=n)
        for n in range(200)
    ]


def call_microseconds(function, texts: list[str]) -> float:
    return timeit.timeit(lambda: list(map(function, texts)), number=1, timer=time.process_time) / len(texts) * 1e6


def fresh_milliseconds(statement: str, setup: str = "pass") -> float:
    code = f"from time import process_time as now; {setup}; start = now(); {statement}; print(now() - start)"
    return float(subprocess.check_output([sys.executable, "-c", code])) * 1e3


def print_row(title: str, rounds: list[list[float]]) -> None:
    """The parsers take turns, and each keeps its best round, so that a busy machine slows them alike."""
    ours, *peers = map(min, zip(*rounds, strict=True))
    print(f"| {title} | {ours:.1f} | " + " | ".join(f"{peer:.1f} ({ours / peer:.3f})" for peer in peers) + " |")


def main() -> None:
    print(f"| | {' | '.join(PARSERS)} |\n|---|---|---|---|")
    for size in (1, 10):
        for title, pattern in {**DIALECTS, **OTHERS}.items():
            # The peers read only the classic dialect, so they get the same step in that.
            texts = [steps(pattern, size), *[steps(OTHERS.get(title, CLASSIC), size)] * 2]
            assert all(parse(text, TOOLS).to_dict()["type"] != "error" for text in texts[0])
            calls = list(zip((call for call, _ in PARSERS.values()), texts, strict=True))
            print_row(f"{title} ×{size}, µs", [[call_microseconds(*call) for call in calls] for _ in range(9)])
    print_row("import, ms", [[fresh_milliseconds(line) for _, line in PARSERS.values()] for _ in range(3)])
    first = min(fresh_milliseconds(f"parse({steps(CLASSIC, 1)[0]!r})", PARSERS["react-engine"][1]) for _ in range(3))
    print(f"\nThe first repaired step of a process, which compiles the patterns: {first:.0f} ms")


if __name__ == "__main__":
    main()
