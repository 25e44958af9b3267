"""Draw the README's chart as SVG, from the records of agents/score."""

import argparse
from html import escape
from pathlib import Path

from _suites import worlds

ROW, LABELS, PANEL = 30, 330, 270  # pixels


def shares(folder, suites):
    """The share of the answerable tasks that were right, and of all tasks that were wrong."""
    runs = [(task, suite.verdict(task, record)) for suite in suites for task, record in suite.done(folder)]
    answerable = [verdict for task, verdict in runs if task["answer"] is not None]
    return answerable.count("right") / len(answerable), sum(verdict == "wrong" for _, verdict in runs) / len(runs)


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}" {style}>{escape(words)}</text>'


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rows", nargs="+", metavar="LABEL=FOLDER", help="a folder is OUT/MODEL/SYSTEM")
parser.add_argument("--worlds", nargs="+", default=["held_out"], help="as for agents/score")
args = parser.parse_args()
suites = [suite for name in args.worlds for suite in worlds(name)]
size = f'width="{LABELS + 2 * PANEL - 90}" height="{ROW * (len(args.rows) + 1) + 14}"'
print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14" fill="#222">')
print(f'<rect {size} fill="white"/>')
for panel, title in enumerate(["Right answers", "Wrong, given as right"]):
    print(text(LABELS + panel * PANEL, 22, title, 'font-weight="bold"'))
for number, row in enumerate(args.rows, 1):
    (label, folder), y = row.split("=", 1), number * ROW + 6
    print(text(LABELS - 12, y + 15, label, 'text-anchor="end"'))
    for panel, (share, colour) in enumerate(zip(shares(Path(folder), suites), ["#2b6cb0", "#dd6b20"], strict=True)):
        x, width = LABELS + panel * PANEL, share * (PANEL - 20)
        print(f'<rect x="{x}" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>')
        print(text(x + width + 6, y + 15, f"{share:.0%}"))
print("</svg>")
