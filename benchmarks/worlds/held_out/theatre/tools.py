"""A theatre's box office: a ticketing API, whose results are nested JSON, lists and some plain text."""

from collections import namedtuple
from datetime import date
from typing import Literal

from react_engine import tool

TODAY = date(2027, 3, 9)

Show = namedtuple("Show", "title genre space director minutes min_age advisory")
SHOWS = {
    "SH-21": Show("The Salt Orchard", "drama", "Main House", "Imogen Thackray", 155, 12, "gunshots"),
    "SH-22": Show("Midnight at the Laundrette", "musical", "Main House", "Tobias Okonjo", 140, 8, "strobe lighting"),
    "SH-23": Show("A Borrowed Coat", "comedy", "Studio", "Renata Szabo", 95, 14, "strong language"),
    "SH-24": Show("Pip and the Paper Whale", "family", "Loft", "Callum Breck", 55, 3, "soap bubbles"),
    "SH-25": Show("The Ninth Lighthouse", "thriller", "Studio", "Farida Mansour", 110, 16, "total darkness"),
    "SH-26": Show("Tidewater", "dance", "Courtyard", "Yusuf Demirel", 70, 6, "haze"),
}

Space = namedtuple("Space", "capacity wheelchair_places entrance manager")
SPACES = {
    "Main House": Space(486, 12, "Corn Street", "Harriet Voss"),
    "Studio": Space(132, 5, "Tanner Lane", "Dev Malhotra"),
    "Loft": Space(74, 2, "Chapel Yard", "Bronwen Pryce"),
    "Courtyard": Space(218, 9, "Mill Passage", "Anton Lindqvist"),
}

# `seats` gives each section's price in pounds and the seats that are left.
Performance = namedtuple("Performance", "show day starts access seats")
PERFORMANCES = {
    "PF-301": Performance("SH-21", "2027-03-11", "19:30", None, {"stalls": (42, 63), "circle": (31, 28)}),
    "PF-302": Performance("SH-21", "2027-03-13", "14:15", "captioned", {"stalls": (38, 117), "circle": (27, 54)}),
    "PF-303": Performance("SH-21", "2027-03-18", "19:45", None, {"stalls": (44, 86), "circle": (33, 0)}),
    "PF-304": Performance("SH-22", "2027-03-12", "19:15", None, {"stalls": (56, 19), "circle": (41, 37)}),
    "PF-305": Performance("SH-22", "2027-03-20", "14:30", "signed", {"stalls": (49, 142), "circle": (36, 71)}),
    "PF-306": Performance("SH-22", "2027-03-26", "19:00", None, {"stalls": (58, 94), "circle": (43, 66)}),
    "PF-307": Performance("SH-22", "2027-04-03", "18:45", "captioned", {"stalls": (52, 203), "circle": (39, 108)}),
    "PF-308": Performance("SH-23", "2027-03-10", "20:00", None, {"stalls": (24, 0), "gallery": (17, 0)}),
    "PF-309": Performance("SH-23", "2027-03-17", "20:15", "audio described", {"stalls": (26, 45), "gallery": (18, 21)}),
    "PF-310": Performance("SH-24", "2027-03-14", "10:30", "relaxed", {"benches": (13, 23), "cushions": (9, 16)}),
    "PF-311": Performance("SH-24", "2027-03-21", "11:15", None, {"benches": (15, 34), "cushions": (11, 25)}),
    "PF-312": Performance("SH-25", "2027-03-19", "20:30", None, {"stalls": (29, 47), "gallery": (22, 14)}),
    "PF-313": Performance("SH-25", "2027-03-27", "21:00", "captioned", {"stalls": (32, 68), "gallery": (23, 35)}),
    "PF-314": Performance("SH-26", "2027-04-09", "18:20", None, {"terrace": (28, 79), "standing": (12, 97)}),
}

Patron = namedtuple("Patron", "name email phone tier points renews")
PATRONS = {
    "PT-610": Patron("Marguerite Ashdown", "m.ashdown@example.org", "01632 960114", "gold", 1840, "2027-09-30"),
    "PT-611": Patron("Kwame Adjei", "kwame.a@example.com", "01632 960287", "silver", 725, "2027-06-15"),
    "PT-612": Patron("Lucia Ferrante", "lferrante@example.net", "01632 960352", "bronze", 190, "2027-04-22"),
    "PT-613": Patron("Owen Pickering", "owenp@example.com", "01632 960439", "silver", 655, "2027-11-05"),
    "PT-614": Patron("Nell Pickering", "nell.p@example.org", "01632 960571", "gold", 2310, "2028-01-17"),
    "PT-615": Patron("Hiro Tanabe", "htanabe@example.net", "01632 960608", "bronze", 85, "2027-08-12"),
    "PT-616": Patron("Saoirse Devlin", "sdevlin@example.com", "01632 960743", "platinum", 4475, "2027-12-01"),
    "PT-617": Patron("Bartek Wilk", "bwilk@example.org", "01632 960826", "bronze", 260, "2027-05-28"),
    "PT-618": Patron("Amara Nwosu", "amara.n@example.net", "01632 960965", "silver", 910, "2027-10-19"),
    "PT-619": Patron("Gideon Marsh", "gmarsh@example.com", "01632 960092", "gold", 1535, "2027-07-07"),
}

Booking = namedtuple("Booking", "patron performance section seats delivery status")
BOOKINGS = {
    "B7104": Booking("PT-610", "PF-301", "stalls", ["F11", "F12"], "post", "paid"),
    "B7119": Booking("PT-610", "PF-305", "circle", ["B4", "B5", "B6"], "e-ticket", "paid"),
    "B7123": Booking("PT-610", "PF-314", "terrace", ["C9"], "collect", "reserved"),
    "B7138": Booking("PT-611", "PF-304", "stalls", ["H7", "H8"], "e-ticket", "paid"),
    "B7142": Booking("PT-612", "PF-310", "benches", ["A1", "A2", "A3", "A4"], "collect", "paid"),
    "B7157": Booking("PT-613", "PF-312", "gallery", ["G15", "G16"], "e-ticket", "reserved"),
    "B7161": Booking("PT-614", "PF-302", "stalls", ["D20", "D21", "D22"], "post", "paid"),
    "B7176": Booking("PT-614", "PF-309", "stalls", ["C3"], "collect", "paid"),
    "B7180": Booking("PT-615", "PF-308", "gallery", ["J18"], "e-ticket", "paid"),
    "B7195": Booking("PT-616", "PF-306", "stalls", ["E1", "E2", "E3", "E4", "E5"], "post", "paid"),
    "B7208": Booking("PT-616", "PF-313", "stalls", ["B10", "B11"], "collect", "reserved"),
    "B7213": Booking("PT-617", "PF-303", "circle", ["K24", "K25"], "e-ticket", "paid"),
    "B7227": Booking("PT-618", "PF-311", "cushions", ["M6", "M7", "M8"], "collect", "paid"),
    "B7231": Booking("PT-619", "PF-307", "circle", ["L13", "L14"], "post", "cancelled"),
    "B7246": Booking("PT-619", "PF-301", "circle", ["A17"], "e-ticket", "paid"),
}

POLICIES = {
    "refunds": "Cancelled bookings are refunded to the original card within 10 working days.",
    "exchanges": "A booking can move to another performance of the same show, for a fee of £3.50 a ticket.",
    "groups": "Parties of 15 or more get 20% off, and must pay 6 weeks ahead.",
    "latecomers": "Latecomers watch on the foyer screen until the first scene change.",
    "collection": "Tickets can be collected from 90 minutes before the start, with photo ID.",
}


def _find(table: dict, key: str, what: str, hint: str):
    if key.upper() not in table:
        raise LookupError(f"no {what} {key!r}; {hint}")
    return table[key.upper()]


def _show(show_id: str) -> Show:
    return _find(SHOWS, show_id, "show", "search_shows gives the id for a title")


def _performance(performance_id: str) -> Performance:
    return _find(PERFORMANCES, performance_id, "performance", "list_performances gives a show's performance ids")


def _patron(patron_id: str) -> Patron:
    return _find(PATRONS, patron_id, "patron", "search_patrons gives the id for a name")


def _booking(reference: str) -> Booking:
    return _find(BOOKINGS, reference, "booking", "get_patron lists a patron's booking references")


def _live_booking(reference: str) -> Booking:
    booking = _booking(reference)
    if booking.status == "cancelled":
        raise ValueError(f"booking {reference.upper()} is already cancelled")
    return booking


def _price(performance_id: str, section: str, quantity: int) -> int:
    """The price of that many seats, if they are free."""
    seats = _performance(performance_id).seats
    if section.lower() not in seats:
        raise LookupError(f"no section {section!r}; this performance has {' and '.join(seats)}")
    price, left = seats[section.lower()]
    if quantity > left:
        raise ValueError(f"{performance_id.upper()} has {left} seats left in the {section.lower()}")
    return price * quantity


def _total(booking: Booking) -> int:
    return PERFORMANCES[booking.performance].seats[booking.section][0] * len(booking.seats)


@tool(side_effects=False)
def search_shows(query: str = "") -> list[dict]:
    """Find this season's shows by part of the title or by genre. An empty query lists them all."""
    return [
        {"show_id": key, "title": show.title, "genre": show.genre}
        for key, show in SHOWS.items()
        if query.lower() in f"{show.title} {show.genre}".lower()
    ]


@tool(side_effects=False)
def get_show(show_id: str) -> dict:
    """A show's title, space, director, running time and audience guidance."""
    show = _show(show_id)
    return {
        "show_id": show_id.upper(),
        "title": show.title,
        "space": show.space,
        "director": show.director,
        "running_minutes": show.minutes,
        "guidance": {"minimum_age": show.min_age, "advisory": show.advisory},
    }


@tool(side_effects=False)
def list_performances(show_id: str, on: date | None = None) -> list[dict]:
    """A show's performances in date order, with start times and access services, or only those on one day."""
    _show(show_id)
    return [
        {"performance_id": key, "date": found.day, "starts": found.starts, "access": found.access}
        for key, found in PERFORMANCES.items()
        if found.show == show_id.upper() and (on is None or found.day == str(on))
    ]


@tool(side_effects=False)
def get_performance(performance_id: str) -> dict:
    """A performance's show, date and start, and each section's ticket price and seats left."""
    found = _performance(performance_id)
    return {
        "performance_id": performance_id.upper(),
        "show": {"show_id": found.show, "title": SHOWS[found.show].title},
        "date": found.day,
        "starts": found.starts,
        "sections": [
            {"name": name, "price_gbp": price, "seats_left": left} for name, (price, left) in found.seats.items()
        ],
    }


@tool(side_effects=False)
def search_patrons(name: str) -> list[dict]:
    """Find patrons by part of their name."""
    return [
        {"patron_id": key, "name": found.name} for key, found in PATRONS.items() if name.lower() in found.name.lower()
    ]


@tool(side_effects=False)
def get_patron(patron_id: str) -> dict:
    """A patron's contact details, membership and bookings."""
    patron = _patron(patron_id)
    return {
        "patron_id": patron_id.upper(),
        "name": patron.name,
        "contact": {"email": patron.email, "phone": patron.phone},
        "membership": {"tier": patron.tier, "points": patron.points, "renews": patron.renews},
        "bookings": [
            {"reference": key, "show": SHOWS[PERFORMANCES[booking.performance].show].title}
            for key, booking in BOOKINGS.items()
            if booking.patron == patron_id.upper()
        ],
    }


@tool(side_effects=False)
def get_booking(reference: str) -> dict:
    """A booking's patron, performance, seats, total, ticket delivery and status."""
    booking = _booking(reference)
    return {
        "reference": reference.upper(),
        "patron_id": booking.patron,
        "performance_id": booking.performance,
        "tickets": {"section": booking.section, "seats": booking.seats, "delivery": booking.delivery},
        "total_gbp": _total(booking),
        "status": booking.status,
    }


@tool(side_effects=False)
def house_guide(topic: str) -> str:
    """A page of the staff guide, on a space (capacity, wheelchair places, entrance, manager) or a policy.

    The policies are refunds, exchanges, groups, latecomers and collection.
    """
    if topic.lower() in POLICIES:
        return POLICIES[topic.lower()]
    if topic.title() not in SPACES:
        raise LookupError(f"no page on {topic!r}; the topics are {', '.join([*SPACES, *POLICIES])}")
    space = SPACES[topic.title()]
    return (
        f"The {topic.title()} holds {space.capacity} people and has {space.wheelchair_places} wheelchair places.\n"
        f"Entrance: {space.entrance}\n"
        f"House manager: {space.manager}"
    )


def create_booking(patron_id: str, performance_id: str, section: str, quantity: int) -> dict:
    """Reserve the best free seats in a section for a patron."""
    patron = _patron(patron_id)
    if not 1 <= quantity <= 30:
        raise ValueError("quantity must be between 1 and 30")
    total = _price(performance_id, section, quantity)
    return {"reference": "B7259", "patron": patron.name, "tickets": quantity, "total_gbp": total, "status": "reserved"}


def cancel_booking(reference: str, reason: str = "") -> str:
    """Cancel a whole booking, and refund what was paid."""
    booking = _live_booking(reference)
    refund = f"£{_total(booking)} refunded" if booking.status == "paid" else "nothing to refund"
    return f"{reference.upper()} cancelled, {refund}" + (f" ({reason})" if reason else "")


def exchange_booking(reference: str, new_performance_id: str) -> dict:
    """Move a booking to another performance of the same show, in the same section."""
    booking = _live_booking(reference)
    new = _performance(new_performance_id)
    if new.show != PERFORMANCES[booking.performance].show or new_performance_id.upper() == booking.performance:
        raise ValueError("a booking can only move to another performance of the same show")
    _price(new_performance_id, booking.section, len(booking.seats))
    return {
        "reference": reference.upper(),
        "moved_to": {"performance_id": new_performance_id.upper(), "date": new.day, "starts": new.starts},
        "fee_gbp": 3.5 * len(booking.seats),
    }


def set_ticket_delivery(reference: str, method: Literal["e-ticket", "post", "collect"]) -> str:
    """Change how a booking's tickets reach the patron."""
    booking = _live_booking(reference)
    return f"Delivery for {reference.upper()} changed from {booking.delivery} to {method}."


TOOLS = [
    search_shows,
    get_show,
    list_performances,
    get_performance,
    search_patrons,
    get_patron,
    get_booking,
    house_guide,
    create_booking,
    cancel_booking,
    exchange_booking,
    set_ticket_delivery,
]
INSTRUCTIONS = (
    "You help the staff of a theatre's box office: a show has performances, and a patron's booking holds seats at one "
    f"performance. Today is {TODAY:%A}, {TODAY}."
)
CHANGING = ["create_booking", "cancel_booking", "exchange_booking", "set_ticket_delivery"]
