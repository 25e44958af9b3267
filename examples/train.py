"""From functions to a trained model. It needs `pip install ".[gguf,train]"`, and takes about five minutes.

Here a loop writes the tasks. For real tools, have a stronger model write them: `write_tasks`, or `react-engine tasks`.
"""

import random

from _model import model, show

from react_engine import Agent, tool
from react_engine.training import train

CHANCE = random.Random(0)
STATIONS = {
    f"ST-{n}": {"name": name, "free_docks": CHANCE.randint(2, 19)}
    for n, name in enumerate(["Harbour", "Market", "Zoo", "Mill", "Opera", "Castle"], 41)
}
BIKES = {n: {"station_id": CHANCE.choice(list(STATIONS)), "battery": CHANCE.randint(20, 99)} for n in range(101, 141)}


@tool(side_effects=False)
def get_bike(number: int) -> dict:
    """Get a bike's station id and battery level."""
    return BIKES[number]


@tool(side_effects=False)
def get_station(station_id: str) -> dict:
    """Get a station's name and free docks."""
    return STATIONS[station_id]


def unlock_bike(number: int) -> str:
    """Unlock a bike."""
    return "Unlocked."


def task(number: int) -> dict:
    bike = BIKES[number]
    station, look = STATIONS[bike["station_id"]], {"tool": "get_bike", "input": {"number": number}}
    chain = [look, {"tool": "get_station", "input": {"station_id": bike["station_id"]}}]
    wordings, fields = CHANCE.choice(
        [
            (
                ["How full is {}?", "battery of {}", "Before I unlock {}, has it charge?"],
                {"calls": [look], "answer": bike["battery"]},
            ),
            (["Where is {}?", "find {}", "Which station has {}?"], {"calls": chain, "answer": station["name"]}),
            (
                ["Free docks where {} is?", "how much room is there next to {}"],
                {"calls": chain, "answer": station["free_docks"]},
            ),
            (
                ["Unlock {}.", "open {} for me", "I want to ride {}"],
                {"calls": [{"tool": "unlock_bike", "input": {"number": number}}]},
            ),
            (["Repair {}.", "Who rode {} last?", "sell {}"], {"calls": [], "unanswerable": True}),
        ]
    )
    return {"question": CHANCE.choice(wordings).format(f"bike {number}"), **fields}


tools, question = [get_bike, get_station, unlock_bike], "At which station can I find bike 140?"
show(question, Agent(model, tools).run(question))
training = train(
    [task(CHANCE.randint(101, 139)) for _ in range(200)], model, tools, out="bikes", minutes=5, progress=print
)
print(training.comparison.verdict)
if training.path:
    show(question, Agent(f"{model.name.partition(':')[0]}:{training.path}", tools).run(question))
