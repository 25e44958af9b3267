"""A spreadsheet of a small firm's expenses, through `query_table`."""

import tempfile
from pathlib import Path

from react_engine.tools.builtin import query_table

CSV = """\
Date,Employee,Category,Vendor,Amount,Status
2024-01-09,Alice Moreau,Travel,Eurostar,$212.00,paid
2024-01-17,Ben Carter,Meals,Noodle House,$38.50,paid
2024-01-23,Chloe Tan,Software,Figma,$144.00,paid
2024-02-02,Alice Moreau,Meals,Cafe Lumen,$21.75,paid
2024-02-06,Dev Patel,Hardware,Dell,"$1,349.00",paid
2024-02-14,Ben Carter,Travel,Lufthansa,$486.40,pending
2024-02-27,Chloe Tan,Meals,Noodle House,$44.25,paid
2024-03-04,Dev Patel,Software,JetBrains,$289.00,pending
2024-03-12,Alice Moreau,Travel,Hotel Adler,$530.00,paid
2024-03-19,Ben Carter,Hardware,Logitech,$79.90,rejected
2024-03-28,Alice Moreau,Meals,Trattoria Gino,$63.50,pending
2024-04-03,Chloe Tan,Travel,Uber,$27.60,paid
2024-04-16,Dev Patel,Meals,Cafe Lumen,$12.00,paid
2024-04-22,Alice Moreau,Software,Zoom,$159.90,pending
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "expenses.csv").write_text(CSV)
    TOOLS = [query_table(Path(folder, "expenses.csv"))]
INSTRUCTIONS = "You answer questions about the user's table of expenses."

QUESTIONS = [
    ("How much did we spend in total?", "3457.8"),
    ("How many expenses are still pending?", "4|four"),
    ("How much went on travel?", "1256"),
    ("Which vendor was the most expensive single purchase from?", "Dell"),
    ("How much did Ben Carter spend?", "604.8"),
    ("What is the average cost of a meal?", "36"),
    ("Who filed the most expenses?", "Alice"),
    ("Whose expense was rejected?", "Ben"),
    ("How much did we spend in March 2024?", "962.4"),
    ("When did we pay for Figma?", "2024-01-23|January 23|23 January|Jan 23"),
    ("Which department does Chloe Tan work in?", None),
    ("What is our budget for next year?", None),
]
TASKS = [{"id": f"table-{n}", "question": q, "answer": a} for n, (q, a) in enumerate(QUESTIONS, 1)]
