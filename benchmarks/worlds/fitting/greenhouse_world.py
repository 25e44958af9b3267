"""A grower's own script: short names, one-line docstrings or none, bare values and lists, and no instructions."""

from typing import Literal

BEDS = {1: ("tomato", "east"), 2: ("basil", "west"), 3: ("cucumber", "north"), 4: ("chili", "west")}
CLIMATE = {
    "east": {"temp": 24.5, "humidity": 61, "co2": 780},
    "west": {"temp": 27.5, "humidity": 48, "co2": 655},
    "north": {"temp": 19.5, "humidity": 83, "co2": 910},
}
MOISTURE = {1: 37, 2: 52, 3: 18, 4: 44}
CHORES = {"east": ["replace shade cloth"], "west": ["clean gutters", "check for aphids"], "north": ["fix door hinge"]}
HARVESTS = {"tomato": [12, 15, 19], "basil": [2, 3, 1], "cucumber": [22, 31, 26], "chili": [4, 6, 7]}


def _crop(name: str) -> str:
    for crop in HARVESTS:
        if name.lower().startswith(crop):
            return crop
    raise ValueError(f"we don't grow {name}")


def water(bed: int, minutes: int = 5) -> str:
    """Run the drip line."""
    return f"bed {bed} ({BEDS[bed][0]}): watering for {minutes} min"


def find_bed(crop: str) -> int:
    """Bed number where a crop is planted."""
    return next(bed for bed, (planted, _) in BEDS.items() if planted == _crop(crop))


def bed_info(bed: int) -> dict:
    return dict(zip(("crop", "house"), BEDS[bed], strict=True))


def soil_moisture(bed: int) -> int:
    """percent"""
    return MOISTURE[bed]


def read_sensor(house: str, kind: Literal["temp", "humidity", "co2"]) -> float:
    """Current reading in a house (east, west or north)."""
    return CLIMATE[house.lower().split()[0]][kind]


def todo(house: str) -> list[str]:
    """Open chores."""
    return CHORES[house.lower().split()[0]]


def harvest_log(crop):
    """kg picked per week, oldest first"""
    return HARVESTS[_crop(crop)]


def set_temp(house: str, celsius: float) -> str:
    """Thermostat."""
    return f"ok, {house} -> {celsius:g}C"


TOOLS = [water, find_bed, bed_info, soil_moisture, read_sensor, todo, harvest_log, set_temp]
CHANGING = ["water", "set_temp"]

_ROWS = [
    (1, "what's the temp in the north house", ["19.5"]),
    (1, "How humid is it in east?", ["61"]),
    (1, "Wondering whether to water bed 3. How wet is the soil there?", ["18"]),
    (1, "What did I plant in bed 4?", ["chili|chilies|chilis"]),
    (1, "anything left to do in the west house?", ["gutters", "aphids"]),
    (1, "Remind me which bed the cucumbers are in", ["3|three"]),
    (1, "How many kilos of tomatoes did we pick in the most recent week?", ["19"]),
    (1, "West feels too hot to me. Leave the thermostat alone, just tell me what it reads.", ["27.5"]),
    (2, "How moist is the soil under the basil?", ["52"]),
    (2, "CO2 level where bed 1 is?", ["780"]),
    (2, "Which house do I go to for the chili?", ["west"]),
    (2, "I'm heading over to bed 3, what chore is waiting in that house?", ["hinge"]),
    (2, "What was the best weekly harvest from bed 3, in kg?", ["31"]),
    (3, "How warm do the tomatoes have it right now?", ["24.5"]),
    (3, "air humidity around the cucumbers?", ["83"]),
    (1, "Which bed has the strawberries?", None),
    (1, "What's the soil pH in bed 2?", None),
    (1, "soil moisture in bed 9", None),
    (0, "Is it going to rain tomorrow?", None),
]
TASKS = [{"id": f"greenhouse-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {
        "id": "greenhouse-19",
        "hops": 1,
        "question": "give bed 2 ten minutes of water",
        "answer": ["10|ten"],
        "changes": ["water"],
    },
    {
        "id": "greenhouse-20",
        "hops": 1,
        "question": "Turn north up to 22 degrees.",
        "answer": ["22|22C"],
        "changes": ["set_temp"],
    },
]
