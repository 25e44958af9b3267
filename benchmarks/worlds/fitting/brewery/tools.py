"""A brewery's cellar scripts: results are plain text, as sheets, logs and short tables."""

from collections import namedtuple
from datetime import date, timedelta
from typing import Literal

from react_engine import tool

TODAY = date(2026, 3, 12)

Batch = namedtuple("Batch", "beer tank stage litres brewer brewed kegging gravities")
BATCHES = {
    "BT-611": Batch("Copper Fox", 1, "fermenting", 1850, "Ailsa", "2026-02-26", "2026-03-19", (1.052, 1.031, 1.018)),
    "BT-612": Batch("Night Shift", 2, "conditioning", 920, "Ruben", "2026-02-13", "2026-03-13", (1.068, 1.029, 1.017)),
    "BT-613": Batch("Hay Fever", 3, "fermenting", 1430, "Keiko", "2026-02-27", "2026-03-24", (1.047, 1.026, 1.014)),
    "BT-614": Batch("Old Anvil", 4, "conditioning", 760, "Dmitri", "2026-01-22", "2026-03-17", (1.094, 1.041, 1.023)),
    "BT-615": Batch("Glass Lake", 5, "lagering", 2380, "Ailsa", "2026-01-29", "2026-03-17", (1.046, 1.021, 1.009)),
    "BT-616": Batch("Tart Attack", 6, "fermenting", 640, "Femi", "2026-02-25", "2026-03-26", (1.039, 1.022, 1.011)),
    "BT-617": Batch("Big Sky", 7, "dry hopping", 1960, "Ruben", "2026-02-20", "2026-03-17", (1.064, 1.027, 1.013)),
    "BT-618": Batch("Monk Bread", 8, "conditioning", 1120, "Keiko", "2026-02-11", "2026-03-20", (1.072, 1.033, 1.016)),
    "BT-619": Batch("Pit Pony", 9, "fermenting", 1270, "Dmitri", "2026-02-24", "2026-03-19", (1.036, 1.024, 1.012)),
    "BT-620": Batch("Barn Owl", 10, "conditioning", 880, "Femi", "2026-02-16", "2026-03-16", (1.057, 1.019, 1.004)),
    "BT-621": Batch("Red Kite", 11, "fermenting", 1540, "Ailsa", "2026-02-23", "2026-03-23", (1.051, 1.032, 1.015)),
    "BT-622": Batch("Snow Goose", 12, "lagering", 2140, "Ruben", "2026-01-27", "2026-03-20", (1.049, 1.025, 1.008)),
    "BT-623": Batch("Ember Day", 13, "conditioning", 690, "Keiko", "2026-02-12", "2026-03-18", (1.061, 1.034, 1.019)),
    "BT-624": Batch("Low Gear", 14, "dry hopping", 1710, "Dmitri", "2026-02-19", "2026-03-18", (1.034, 1.018, 1.007)),
    "BT-625": Batch("Plum Line", 15, "fermenting", 580, "Femi", "2026-02-28", "2026-03-27", (1.058, 1.037, 1.021)),
    "BT-626": Batch("Goat Song", 16, "lagering", 1330, "Ailsa", "2026-01-15", "2026-03-25", (1.071, 1.035, 1.018)),
    "BT-627": Batch("Salt Spray", 17, "conditioning", 810, "Ruben", "2026-02-17", "2026-03-23", (1.042, 1.023, 1.006)),
    "BT-628": Batch("Thistledown", 18, "fermenting", 1620, "Keiko", "2026-02-21", "2026-03-25", (1.044, 1.028, 1.012)),
}

Tank = namedtuple("Tank", "celsius target bar cleaned")
TANKS = {
    1: Tank(19.4, 19, 0.6, "2026-02-24"),
    2: Tank(11.7, 12, 0.9, "2026-02-11"),
    3: Tank(21.3, 21, 0.4, "2026-02-25"),
    4: Tank(13.2, 13, 1.1, "2026-01-20"),
    5: Tank(1.8, 2, 1.3, "2026-01-27"),
    6: Tank(24.6, 25, 0.3, "2026-02-23"),
    7: Tank(15.9, 16, 0.8, "2026-02-18"),
    8: Tank(14.4, 14, 1.2, "2026-01-30"),
    9: Tank(18.2, 18, 0.5, "2026-02-22"),
    10: Tank(16.8, 17, 1.4, "2026-02-14"),
    11: Tank(20.1, 20, 0.7, "2026-02-21"),
    12: Tank(0.9, 1, 1.5, "2026-01-25"),
    13: Tank(10.3, 10, 0.9, "2026-02-10"),
    14: Tank(14.7, 15, 0.6, "2026-02-17"),
    15: Tank(22.2, 22, 0.4, "2026-02-26"),
    16: Tank(3.1, 3, 1.2, "2026-01-13"),
    17: Tank(8.6, 9, 1.1, "2026-02-15"),
    18: Tank(17.5, 18, 0.5, "2026-02-19"),
}

Beer = namedtuple("Beer", "style abv ibu hops yeast kegs_30l kegs_50l")
BEERS = {
    "Copper Fox": Beer("amber ale", 5.1, 32, "Fuggle, Challenger", "Nottingham", 24, 11),
    "Night Shift": Beer("stout", 6.7, 41, "Target", "Windsor", 17, 6),
    "Hay Fever": Beer("wheat beer", 4.8, 14, "Tettnang", "Munich Classic", 38, 13),
    "Old Anvil": Beer("barley wine", 9.6, 62, "Goldings, Northdown", "Windsor", 7, 2),
    "Glass Lake": Beer("pilsner", 4.9, 36, "Saaz", "Diamond", 46, 29),
    "Tart Attack": Beer("sour", 3.8, 8, "Hersbrucker", "Philly", 12, 4),
    "Big Sky": Beer("IPA", 6.8, 67, "Citra, Mosaic, Simcoe, Amarillo", "Verdant", 33, 21),
    "Monk Bread": Beer("dubbel", 7.4, 22, "Styrian", "Abbaye", 15, 5),
    "Pit Pony": Beer("mild", 3.3, 19, "Fuggle", "Nottingham", 26, 18),
    "Barn Owl": Beer("saison", 6.9, 27, "Strisselspalt, Saaz", "Belle", 14, 9),
    "Red Kite": Beer("red ale", 4.7, 25, "Cascade, Goldings", "Nottingham", 22, 16),
    "Snow Goose": Beer("helles", 5.3, 18, "Hallertau", "Diamond", 41, 27),
    "Ember Day": Beer("smoked porter", 5.6, 34, "Northdown", "Windsor", 9, 3),
    "Low Gear": Beer("session IPA", 3.5, 39, "Citra, Galaxy, Motueka", "Verdant", 35, 19),
    "Plum Line": Beer("fruit beer", 5.2, 12, "Bramling Cross", "Abbaye", 8, 0),
    "Goat Song": Beer("bock", 7.1, 23, "Perle, Spalt", "Diamond", 13, 10),
    "Salt Spray": Beer("gose", 4.6, 9, "Perle", "Philly", 16, 7),
    "Thistledown": Beer("golden ale", 4.2, 28, "First Gold, Cascade", "Verdant", 31, 23),
}

Pub = namedtuple("Pub", "name contact phone delivery_day usual empties")
PUBS = {
    "PB-71": Pub("The Drovers", "Moira Gault", "555-0611", "Monday", "Pit Pony", 14),
    "PB-72": Pub("The Lamplighter", "Sanjay Bose", "555-0626", "Friday", "Big Sky", 9),
    "PB-73": Pub("Crown and Cushion", "Wendy Achebe", "555-0634", "Tuesday", "Glass Lake", 23),
    "PB-74": Pub("The Tipsy Heron", "Piet Claes", "555-0649", "Wednesday", "Night Shift", 6),
    "PB-75": Pub("Cellar Door", "Rosa Marchetti", "555-0653", "Thursday", "Monk Bread", 11),
    "PB-76": Pub("The Wheatsheaf", "Alun Probert", "555-0667", "Monday", "Red Kite", 17),
    "PB-77": Pub("Signal Box", "Nadia Karim", "555-0678", "Friday", "Low Gear", 4),
    "PB-78": Pub("The Jolly Tanner", "Owen Skerry", "555-0682", "Tuesday", "Snow Goose", 19),
    "PB-79": Pub("Hop Pole", "Bridget Lacey", "555-0695", "Wednesday", "Thistledown", 8),
}


def _batch(batch_id: str) -> Batch:
    if batch_id.upper() not in BATCHES:
        raise LookupError(f"no batch {batch_id!r}; find_batch gives the id for a beer")
    return BATCHES[batch_id.upper()]


def _tank(tank: int) -> Tank:
    if tank not in TANKS:
        raise LookupError(f"no tank {tank}; tanks are numbered 1 to {len(TANKS)}")
    return TANKS[tank]


def _beer(beer: str) -> Beer:
    if beer.title() not in BEERS:
        raise LookupError(f"no beer called {beer!r}; give its full name, as on a batch sheet")
    return BEERS[beer.title()]


@tool(side_effects=False)
def find_batch(beer: str) -> list[str]:
    """Find the id of the current batch of a beer, by all or part of its name."""
    return [f"{key}  {batch.beer}" for key, batch in BATCHES.items() if beer.lower() in batch.beer.lower()]


@tool(side_effects=False)
def batch_sheet(batch_id: str) -> str:
    """Print a batch's beer, tank, stage, volume, brewer, brew date and planned kegging date."""
    batch = _batch(batch_id)
    return (
        f"{batch_id.upper()}  {batch.beer}\n"
        f"tank:    {batch.tank}\n"
        f"stage:   {batch.stage}\n"
        f"volume:  {batch.litres} L\n"
        f"brewer:  {batch.brewer}\n"
        f"brewed:  {batch.brewed}\n"
        f"kegging: {batch.kegging}"
    )


@tool(side_effects=False)
def gravity_log(batch_id: str, last: int = 3) -> str:
    """The last gravity readings of a batch, oldest first."""
    batch = _batch(batch_id)
    if last < 1:
        raise ValueError("last must be 1 or more")
    brewed = date.fromisoformat(batch.brewed)
    lines = [f"{brewed + timedelta(days=5 * n)}  SG {gravity:.3f}" for n, gravity in enumerate(batch.gravities)]
    return "\n".join(lines[-last:])


@tool(side_effects=False)
def tank_status(tank: int) -> str:
    """A tank's temperature, target, pressure, last cleaning and the batch in it."""
    found = _tank(tank)
    batch_id = next(key for key, batch in BATCHES.items() if batch.tank == tank)
    return (
        f"tank {tank}: {found.celsius} C (target {found.target} C), {found.bar} bar, "
        f"holds {batch_id}, last cleaned {found.cleaned}"
    )


@tool(side_effects=False)
def recipe_card(beer: str) -> str:
    """Style, strength, bitterness, hops and yeast of a beer, by name."""
    found = _beer(beer)
    return (
        f"{beer.title()} ({found.style})\nABV {found.abv}%, IBU {found.ibu}\nhops: {found.hops}\nyeast: {found.yeast}"
    )


@tool(side_effects=False)
def keg_count(beer: str) -> str:
    """Full kegs of a beer in the cold store, by size."""
    found = _beer(beer)
    return f"SIZE  KEGS\n30L   {found.kegs_30l}\n50L   {found.kegs_50l}"


@tool(side_effects=False)
def kegging_plan(day: date) -> str:
    """The batches that are to be kegged on a day."""
    lines = [f"{key}  {batch.beer}" for key, batch in BATCHES.items() if batch.kegging == str(day)]
    return "\n".join(lines) or f"nothing planned for {day}"


@tool(side_effects=False)
def pub_account(pub: str) -> str:
    """Look up a pub by name or id: its id, contact, delivery day, usual beer and empty kegs to collect."""
    lines = [
        f"{key} {each.name} | contact: {each.contact}, {each.phone} | delivery: {each.delivery_day}"
        f" | usual: {each.usual} | empties: {each.empties}"
        for key, each in PUBS.items()
        if pub.upper() == key or pub.lower().removeprefix("the ") in each.name.lower()
    ]
    if not lines:
        raise LookupError(f"no pub matches {pub!r}; try one word of its name")
    return "\n".join(lines)


def set_tank_target(tank: int, celsius: float) -> str:
    """Set the temperature that a tank is held at."""
    previous = _tank(tank).target
    if not -2 <= celsius <= 30:
        raise ValueError("the target must be between -2 and 30 C")
    return f"tank {tank}: target {previous} C -> {celsius:g} C"


def reschedule_kegging(batch_id: str, day: date) -> dict:
    """Move a batch's kegging to another day."""
    batch = _batch(batch_id)
    if day < TODAY:
        raise ValueError(f"{day} is in the past; today is {TODAY}")
    return {"batch": batch_id.upper(), "was": batch.kegging, "kegging": str(day)}


def dispatch_kegs(pub_id: str, beer: str, kegs: int, size: Literal["30L", "50L"] = "30L") -> str:
    """Put kegs of a beer on a pub's next delivery."""
    if pub_id.upper() not in PUBS:
        raise LookupError(f"no pub with id {pub_id!r}; pub_account gives the id for a name")
    pub, found = PUBS[pub_id.upper()], _beer(beer)
    in_store = found.kegs_30l if size == "30L" else found.kegs_50l
    if not 1 <= kegs <= in_store:
        raise ValueError(f"asked for {kegs} kegs, and the store has {in_store} of that size")
    return f"{kegs} x {size} {beer.title()} will go to {pub.name} on {pub.delivery_day}."


def add_batch_note(batch_id: str, text: str) -> bool:
    """Write a note on a batch's record."""
    _batch(batch_id)
    if not text.strip():
        raise ValueError("the note is empty")
    return True


TOOLS = [
    find_batch,
    batch_sheet,
    gravity_log,
    tank_status,
    recipe_card,
    keg_count,
    kegging_plan,
    pub_account,
    set_tank_target,
    reschedule_kegging,
    dispatch_kegs,
    add_batch_note,
]
INSTRUCTIONS = "You are the cellar assistant of a small brewery. Today is Thursday, 2026-03-12."
CHANGING = ["set_tank_target", "reschedule_kegging", "dispatch_kegs", "add_batch_note"]
