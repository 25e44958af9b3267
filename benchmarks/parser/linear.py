"""Time the parser on runs of one mark, at a size and at a tenth of it, whole and in token-sized pieces."""

import argparse
import time

from react_engine import StreamParser, parse

INPUT = "Action: search\nAction Input: "
RUNS = {
    "spaces": ("Action: ", " "),
    "brackets": (INPUT + "x", "[{("),
    "array items": (INPUT + "[", "1, "),
    "quotes": (INPUT, '"a" '),
    "fences": ("Final Answer: ", "```\n"),
    "think tags": ("", "<think></think>"),
    "repeated labels": ("", "Action:\n"),
    "nested objects": (INPUT + "[", '{"a":[]},'),
    "escapes": (INPUT + '{"a": "', "\\n"),
    "line breaks": ("Final Answer: x", "\n"),
    "short lines": ("", "a\n"),
    "labels in an answer": ("Final Answer: x", "\nAction: a"),
    "other JSON": ("", '{"a": 1}\n'),
    "HTML": ("Final Answer: ", "<p>a</p>"),
    "special tokens": ("", "</s>"),
    "parameters": ("<function=a>", "<parameter=b>c</parameter>"),
    "calls": ("<tool_call>[", "a(b=1), "),
    "open fences": ("<|channel|>final<|message|>x", "```json\n{a: 1}"),
    "list entries": ("Final Answer: x\nThey are:\n", "- a: It is.\n"),
    "lists": ("Final Answer: ", "x\nThey are:\n- a: It is.\nQuestion: "),
    "a long answer": ("Final Answer: ", "It rains. "),
}


def whole(text: str) -> None:
    parse(text)


def in_pieces(text: str) -> None:
    stream = StreamParser()
    for start in range(0, len(text), 4):
        stream.feed(text[start : start + 4])
    stream.close()


def seconds(read, opening: str, unit: str, size: int) -> float:
    text = opening + unit * (size // len(unit))
    start = time.process_time()
    read(text)
    return time.process_time() - start


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--size", type=int, default=1_000_000, help="characters in the longer text")
    size = options.parse_args().size
    print("| run of | whole, s | × a tenth | in pieces of 4, s | × a tenth |\n|---|---|---|---|---|")
    for title, run in RUNS.items():
        cells = []
        for read in (whole, in_pieces):
            _warm_up, short, long = (seconds(read, *run, length) for length in (100, size // 10, size))
            cells.append(f"{long:.2f} | {long / short:.1f}")
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
