"""A question about a CSV file, answered in several steps: a query, and then a sum."""

from pathlib import Path

from _model import model, show

from react_engine import Agent
from react_engine.tools.builtin import calculator, query_table

agent = Agent(model, [query_table(Path(__file__).with_name("harvest.csv")), calculator])
question = "Find the total tonnes of apples. At 380 euros a tonne, what are they worth?"
show(question, agent.run(question))
