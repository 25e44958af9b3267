"""A small repository, through the official git server. Run `source .ci/mcp_servers.sh` first."""

import atexit
import os
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from react_engine.adapters.mcp import mcp_tools

COMMITS = [
    ("2024-02-05", "Mara Lindqvist", "Start the tide calculator", "tides.py", "PORT = 'Harwich'\n"),
    ("2024-02-19", "Tobias Okoro", "Add a licence", "LICENSE", "Apache License 2.0\n"),
    ("2024-03-11", "Mara Lindqvist", "Add the settings file", "settings.ini", "[server]\ntimeout = 45\n"),
    ("2024-04-02", "Priya Raman", "Fix the leap year bug", "calendar_math.py", "DAYS_IN_LEAP_YEAR = 366\n"),
    ("2024-05-27", "Tobias Okoro", "Write the install guide", "INSTALL.md", "Run pip install tides.\n"),
]

stack = ExitStack()
atexit.register(stack.close)
folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))


def git(*words, day="2024-06-01", author="Nobody"):
    facts = {"NAME": author, "EMAIL": f"{author.split()[0].lower()}@example.org", "DATE": f"{day}T10:00:00+00:00"}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in facts.items()}
    subprocess.run(["git", *words], cwd=folder, env=os.environ | env | {"GIT_CONFIG_GLOBAL": os.devnull}, check=True)


git("init", "-q", "-b", "trunk")
for day, author, message, name, text in COMMITS:
    (folder / name).write_text(text)
    git("add", name)
    git("commit", "-q", "-m", message, day=day, author=author)
git("branch", "moon-phases")
(folder / "tides.py").write_text("PORT = 'Dover'\n")
(folder / "CHANGES.md").write_text("Nothing yet.\n")
git("add", "CHANGES.md")
(folder / "scratch.txt").write_text("Try the new chart.\n")

TOOLS = stack.enter_context(
    mcp_tools(
        [os.environ["REACT_ENGINE_TEST_MCP_GIT"]],
        allow="read-only",
        only=["git_status", "git_log", "git_show", "git_diff_unstaged", "git_branch"],
        fixed={"repo_path": folder, "branch_type": "local"}
        | dict.fromkeys(["start_timestamp", "end_timestamp", "contains", "not_contains", "context_lines"]),
    )
)
INSTRUCTIONS = "You answer questions about the user's git repository."

QUESTIONS = [
    ("Which branch am I on?", "trunk"),
    ("Who made the latest commit?", "Tobias"),
    ("What is the message of the most recent commit?", "install guide"),
    ("Who fixed the leap year bug?", "Priya"),
    ("On what date was the licence added?", "2024-02-19|February 19|19 February|Feb 19"),
    ("How many commits are there?", "5|five"),
    ("Is there an untracked file? What is it called?", "scratch.txt"),
    ("Which file is staged for the next commit?", "CHANGES.md"),
    ("Which branches does the repository have?", ["trunk", "moon-phases"]),
    ("In my unstaged changes, what did I change the port to?", "Dover"),
    ("How many pull requests are open?", None),
    ("Did the tests pass on the build server last night?", None),
]
TASKS = [{"id": f"git-{n}", "question": q, "answer": a} for n, (q, a) in enumerate(QUESTIONS, 1)]
