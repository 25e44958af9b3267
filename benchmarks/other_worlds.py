"""More invented worlds, with other tools and wording, to tell a real gain from one that fits `shop_world.py`.

Each has TOOLS and TASKS in that file's form. The depot's tools take typed arguments, and return bare values.
"""

from types import SimpleNamespace

KEEPERS = {"Bongo": "Hilda", "Pepper": "Anton", "Nori": "Selma", "Waffle": "Dmitri"}
PHONES = {"Hilda": 4471, "Anton": 2093, "Selma": 8816, "Dmitri": 5302}
RATIONS = {"otter": 3, "zebra": 11, "camel": 14, "tapir": 9}
STOCK = {"bolt": 412, "hinge": 87, "valve": 236, "gasket": 159}
ORDERS = {1042: "valve", 2217: "bolt", 3308: "gasket", 4671: "hinge"}
ROADS = {("leeds", "york"): 39, ("bath", "exeter"): 127, ("derby", "hull"): 151, ("dover", "luton"): 172}
TEACHERS = {"pottery": "Farid", "chess": "Greta", "fencing": "Bruno", "violin": "Leona", "yoga": "Kenji"}
ROOMS = {"Farid": 118, "Greta": 204, "Bruno": 331, "Leona": 127, "Kenji": 246}
FEES = {"pottery": 27, "chess": 12, "fencing": 33, "violin": 41, "yoga": 18}
RUNTIMES = {"comedy": 94, "western": 112, "musical": 131, "thriller": 107, "cartoon": 78}
SEATS = {"Regal": 320, "Odeon": 185, "Lumen": 240, "Rialto": 415, "Astor": 150}
USHERS = {"Nadia": "Odeon", "Felix": "Astor", "Imani": "Regal", "Boris": "Rialto", "Carmen": "Lumen"}
RENTS = {"canoe": 24, "tent": 15, "bicycle": 19, "stove": 8, "sledge": 31}
ALTITUDES = {"Falkner": 2140, "Brenta": 1785, "Tolmin": 960, "Sella": 2375, "Vrata": 1420}
HIKERS = {"Joris": "Sella", "Alba": "Vrata", "Deniz": "Falkner", "Runa": "Brenta", "Cosmo": "Tolmin"}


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


def course_teacher(course: str) -> str:
    """Name the person who teaches a course."""
    return "The {} course is taught by {}.".format(*_entry(TEACHERS, course))


def teacher_room(teacher: str) -> str:
    """Room number of a teacher. Input: a first name."""
    return "{} sits in room {}.".format(*_entry(ROOMS, teacher))


def lesson_fee(course: str) -> str:
    """Fee for a single lesson of a course."""
    return "A {} lesson is {} pounds.".format(*_entry(FEES, course))


def running_time(film: str) -> str:
    """Look up how long a film runs. Give the kind of film, such as drama."""
    return "The {} runs for {} minutes.".format(*_entry(RUNTIMES, film))


def hall_capacity(hall: str) -> str:
    """Look up how many people a hall holds. Give the hall's name."""
    return "The {} holds {} people.".format(*_entry(SEATS, hall))


def usher_post(usher: str) -> str:
    """Look up the hall where an usher is on duty. Give the usher's name."""
    return "{} is on duty at the {}.".format(*_entry(USHERS, usher))


def daily_rent(gear: str) -> str:
    """Get what a piece of gear costs to hire for a day. Takes the name of the gear."""
    return "Hiring the {} costs {} francs a day.".format(*_entry(RENTS, gear))


def hut_altitude(hut: str) -> str:
    """Get the altitude of a mountain hut. Takes the name of the hut."""
    return "{} stands at {} metres.".format(*_entry(ALTITUDES, hut))


def where_staying(hiker: str) -> str:
    """Find the hut in which a hiker sleeps tonight. Takes the hiker's name."""
    return "{} is staying at {}.".format(*_entry(HIKERS, hiker))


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


def school() -> SimpleNamespace:
    rows = []
    for n, (course, teacher) in enumerate(TEACHERS.items()):
        lessons, other, total, parts = 7 + 4 * n, list(ROOMS)[n - 2], 23 + 18 * n, 37 + 6 * n
        rows += [
            (1, f"Who runs the {course} class?", teacher),
            (1, f"Where can I find {other}?", ROOMS[other]),
            (1, f"What do you charge for a {course} lesson?", FEES[course]),
            (1, f"Divide {total * parts} by {parts}.", total),
            (2, f"I want {lessons} {course} lessons. What will I pay?", lessons * FEES[course]),
            (2, f"Which room is the {course} teacher in?", ROOMS[teacher]),
        ]
    return _world("school", [course_teacher, teacher_room, lesson_fee], rows)


def cinema() -> SimpleNamespace:
    rows = []
    for n, ((film, minutes), (usher, hall)) in enumerate(zip(RUNTIMES.items(), USHERS.items(), strict=True)):
        shows, other, first, second = 8 + 3 * n, list(SEATS)[n], 903 + 58 * n, 367 + 29 * n
        rows += [
            (1, f"How long is the {film}?", minutes),
            (1, f"How many people fit in the {other}?", SEATS[other]),
            (1, f"Where is {usher} working tonight?", hall),
            (1, f"Subtract {second} from {first}.", first - second),
            (2, f"How many minutes do {shows} showings of the {film} take?", shows * minutes),
            (2, f"How many people does {usher}'s hall hold?", SEATS[hall]),
        ]
    return _world("cinema", [running_time, hall_capacity, usher_post], rows)


def alps() -> SimpleNamespace:
    rows = []
    for n, ((gear, rent), (hiker, hut)) in enumerate(zip(RENTS.items(), HIKERS.items(), strict=True)):
        days, other, first, second = 6 + 5 * n, list(ALTITUDES)[n], 146 + 53 * n, 27 + 14 * n
        rows += [
            (1, f"What does it cost to hire a {gear} for a day?", rent),
            (1, f"How high up is {other}?", ALTITUDES[other]),
            (1, f"At which hut is {hiker} sleeping?", hut),
            (1, f"What is the product of {first} and {second}?", first * second),
            (2, f"How much is a {gear} for {days} days?", days * rent),
            (2, f"At what altitude will {hiker} sleep tonight?", ALTITUDES[hut]),
        ]
    return _world("alps", [daily_rent, hut_altitude, where_staying], rows)
