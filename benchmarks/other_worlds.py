"""Two more invented worlds, with other tools and wording, to tell a real gain from one that fits `shop_world.py`.

Each has TOOLS and TASKS in that file's form. The depot's tools take typed arguments, and return bare values.
"""

from types import SimpleNamespace

KEEPERS = {"Bongo": "Hilda", "Pepper": "Anton", "Nori": "Selma", "Waffle": "Dmitri"}
PHONES = {"Hilda": 4471, "Anton": 2093, "Selma": 8816, "Dmitri": 5302}
RATIONS = {"otter": 3, "zebra": 11, "camel": 14, "tapir": 9}
STOCK = {"bolt": 412, "hinge": 87, "valve": 236, "gasket": 159}
ORDERS = {1042: "valve", 2217: "bolt", 3308: "gasket", 4671: "hinge"}
ROADS = {("leeds", "york"): 39, ("bath", "exeter"): 127, ("derby", "hull"): 151, ("dover", "luton"): 172}


def _entry(table: dict, key: str) -> tuple:
    for name, value in table.items():
        if name.lower() == key.strip().lower():
            return name, value
    raise KeyError(f"no record of {key}")


def keeper_of(animal: str) -> str:
    """Tells who looks after an animal, given the animal's name."""
    return "{} is looked after by {}.".format(*_entry(KEEPERS, animal))


def phone_extension(keeper: str) -> str:
    """Tells a keeper's phone extension."""
    return "{} is on extension {}.".format(*_entry(PHONES, keeper))


def daily_ration(species: str) -> str:
    """Tells how many kilograms of food one animal of a species eats in a day."""
    return "A {} eats {} kg a day.".format(*_entry(RATIONS, species))


def stock_level(part: str) -> int:
    """Count the units of a part that are in the warehouse."""
    return _entry(STOCK, part)[1]


def order_details(order_id: int) -> dict:
    """Look up an order by its number."""
    return {"order": order_id, "part": ORDERS[order_id]}


def road_distance(origin: str, destination: str) -> str:
    """The distance by road between two towns."""
    return f"{ROADS[tuple(sorted((origin.lower(), destination.lower())))]} km"


def _world(name: str, tools: list, rows: list[tuple]) -> SimpleNamespace:
    from react_engine.tools.builtin import calculator

    tasks = [
        {"id": f"{name}-{n:02}", "hops": hops, "question": question, "answer": str(answer)}
        for n, (hops, question, answer) in enumerate(rows)
    ]
    return SimpleNamespace(TOOLS=[*tools, calculator], TASKS=tasks)


def zoo() -> SimpleNamespace:
    rows = []
    for n, ((animal, keeper), (species, ration)) in enumerate(zip(KEEPERS.items(), RATIONS.items(), strict=True)):
        days, other = 17 + 6 * n, list(PHONES)[n - 1]
        rows += [
            (1, f"Who takes care of {animal}?", keeper),
            (1, f"Which extension do I dial to reach {other}?", PHONES[other]),
            (1, f"How much food does a {species} get each day?", ration),
            (2, f"How many kilograms will one {species} eat in {days} days?", ration * days),
            (2, f"What is the phone extension of {animal}'s keeper?", PHONES[keeper]),
        ]
    return _world("zoo", [keeper_of, phone_extension, daily_ration], rows)


def depot() -> SimpleNamespace:
    rows = []
    for n, ((order, part), ((start, end), km)) in enumerate(zip(ORDERS.items(), ROADS.items(), strict=True)):
        other, used = list(STOCK)[n], 28 + 9 * n
        rows += [
            (1, f"How many {other}s do we have?", STOCK[other]),
            (1, f"Which part was order {order} for?", part),
            (1, f"How far is {end.title()} from {start.title()}?", km),
            (2, f"If we ship {used} {other}s, how many are left in the warehouse?", STOCK[other] - used),
            (2, f"How many units are in stock of the part in order {order}?", STOCK[part]),
        ]
    return _world("depot", [stock_level, order_details, road_distance], rows)
