"""A question about a CSV file, answered in several steps: a query, and then a product."""

from pathlib import Path

from _model import model, show

from react_engine import Agent
from react_engine.tools.builtin import calculator, query_table

here = Path(__file__).parent
agent = Agent(model, [query_table(here / "harvest.csv"), calculator], template=here / "harvest.j2")
question = "At 380 euros a tonne, what is the value of the apples?"
show(question, agent.run(question))
