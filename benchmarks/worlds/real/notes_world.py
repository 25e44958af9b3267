"""A folder of someone's notes from work and home, through `documents`."""

import tempfile
from pathlib import Path

from react_engine.tools.builtin import documents

NOTES = {
    "work/onboarding.md": """---
title: First week at Quillon
tags: [work]
---
My manager is Helena Voss. Stand-up is at 9:45 every day in the Birch room.

## Equipment
Laptops come from the IT desk on the third floor. The printer code is 7719.

## Leave
We get 27 days of holiday a year. Requests go through the staff portal, two weeks ahead.
""",
    "work/meeting-2024-05-14.md": """# Planning meeting, 14 May

Present: Helena, Jonas, Amara.

- The launch moves to 9 September.
- Jonas will write the migration plan.
- The marketing budget is cut to 18,000 euros.
""",
    "home/flat.md": """# The flat

The landlord is Mr Castellano, phone 555-0164. Rent is 940 euros, due on the first of the month.
The lease ends in August 2026.

The stopcock is under the kitchen sink. Recycling is collected on Wednesdays.
""",
    "home/cat.txt": "Biscuit had her vaccinations on 3 February. The vet is Dr Imani at the Elm Street clinic.\n"
    "She gets 55 grams of dry food a day, and is allergic to chicken.\n",
    "recipes/dal.md": """# Weeknight dal

Rinse 300 g of lentils. Fry cumin, garlic and ginger, then add the lentils and a litre of water.
Simmer for 35 minutes and finish with lemon.
""",
    "travel/kyoto.md": """# Kyoto in autumn

We land at Kansai on 6 November and stay at the Kamogawa Inn. I still need to buy a rail pass.
Things to see: the moss temple, Nishiki market.
""",
    "running.md": """# Running log

My best 10k is 52 minutes, from the river race. New shoes since April. I want to try a half marathon next spring.
""",
}

with tempfile.TemporaryDirectory() as folder:
    for name, text in NOTES.items():
        Path(folder, name).parent.mkdir(exist_ok=True)
        Path(folder, name).write_text(text)
    TOOLS = list(documents(folder))
INSTRUCTIONS = "You answer questions from the user's notes."

QUESTIONS = [
    ("Who is my manager?", "Helena"),
    ("What's the code for the printer?", "7719"),
    ("How many vacation days do I get?", "27"),
    ("When is the launch now?", "9 September|September 9|September 9th"),
    ("Who is writing the migration plan?", "Jonas"),
    ("How much is my rent?", "940"),
    ("What day do they pick up the recycling?", "Wednesday|Wednesdays"),
    ("What is my cat allergic to?", "chicken"),
    ("How long does the dal need to simmer?", "35"),
    ("Where are we staying in Kyoto?", "Kamogawa"),
    ("What is my landlord's email address?", None),
    ("When does my passport expire?", None),
]
TASKS = [{"id": f"notes-{n}", "question": q, "answer": a} for n, (q, a) in enumerate(QUESTIONS, 1)]
