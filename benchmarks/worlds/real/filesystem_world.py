"""A folder of household files, through the official filesystem server. Run `source .ci/mcp_servers.sh` first."""

import atexit
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from react_engine.adapters.mcp import mcp_tools

FILES = {
    "todo.txt": "Return the ladder to Ines\nBook the chimney sweep\nRenew the parking permit\n",
    "contacts.csv": "name,phone\nInes Duarte,555-0173\nOmar Haddad,555-0128\nWen Li,555-0199\n",
    "config.json": '{"theme": "solarized", "port": 8642, "autosave": true}\n',
    "README.md": "# Household files\n\nKept by Rosalind Achebe. Backups run every Sunday.\n",
    "invoices/plumber.txt": "Invoice 2207\nReplace the kitchen tap\nTotal: 184.50 EUR\nDue: 14 March\n",
    "invoices/roofer.txt": "Invoice 3915\nMend the gutter\nTotal: 620.00 EUR\nDue: 2 April\n",
    "invoices/electrician.txt": "Invoice 1048\nFit two sockets\nTotal: 97.20 EUR\nDue: 30 January\n",
    "recipes/pancakes.md": "# Pancakes\n\n250 g flour\n3 eggs\n500 ml milk\n",
    "recipes/lentil-soup.md": "# Lentil soup\n\n200 g red lentils\n1 onion\nSimmer for 25 minutes.\n",
}

stack = ExitStack()
atexit.register(stack.close)
folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
for name, text in FILES.items():
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text)

TOOLS = stack.enter_context(
    mcp_tools(
        [os.environ["REACT_ENGINE_TEST_MCP_FILESYSTEM"], str(folder)],
        allow="read-only",
        only=["read_text_file", "list_directory", "get_file_info"],
        fixed={"head": None, "tail": None},
    )
)
INSTRUCTIONS = "You answer questions about the user's files. Paths are relative, and the top folder is '.'."

QUESTIONS = [
    ("What is the first item in todo.txt?", "ladder"),
    ("Which port is set in config.json?", "8642"),
    ("What is Omar's phone number in contacts.csv?", "555-0128"),
    ("According to README.md, on which day do backups run?", "Sunday"),
    ("Which files are in the recipes folder?", ["pancakes", "lentil"]),
    ("How many files are in the invoices folder?", "3|three"),
    ("Which subfolders are there in the top folder?", ["invoices", "recipes"]),
    ("What is the total in invoices/plumber.txt?", "184.5"),
    ("How many bytes is config.json?", str(len(FILES["config.json"]))),
    ("How many eggs does my pancake recipe need? It's in the recipes folder.", "3|three"),
    ("What does passwords.txt say?", None),
    ("What is Wen Li's email address in contacts.csv?", None),
]
TASKS = [{"id": f"filesystem-{n}", "question": q, "answer": a} for n, (q, a) in enumerate(QUESTIONS, 1)]
