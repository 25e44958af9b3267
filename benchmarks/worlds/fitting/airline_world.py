"""An airline's help desk: a wrapper around a web API, with long docstrings, nested records and errors returned."""

FLIGHTS = {
    "NV204": {"from": "LIS", "to": "OSL", "departs": "07:45", "gate": "C14", "delay_minutes": 0, "aircraft": "A320"},
    "NV318": {"from": "OSL", "to": "KRK", "departs": "13:10", "gate": "A6", "delay_minutes": 35, "aircraft": "E190"},
    "NV551": {"from": "KRK", "to": "LIS", "departs": "18:25", "gate": "B22", "delay_minutes": 80, "aircraft": "B738"},
}
BOOKINGS = {
    "QX7P2M": {"passenger": {"name": "Daniel Whitcombe", "tier": "gold"}, "flight": "NV318", "seat": "4C", "bags": 1},
    "HT4K9A": {"passenger": {"name": "Amara Diallo", "tier": "basic"}, "flight": "NV551", "seat": "27F", "bags": 0},
    "ZR8W3D": {"passenger": {"name": "Sofia Petrakis", "tier": "silver"}, "flight": "NV204", "seat": "11A", "bags": 2},
}
AIRPORTS = {
    "LIS": {"city": "Lisbon", "terminal": 2, "lounge": "Tejo Lounge"},
    "OSL": {"city": "Oslo", "terminal": 1, "lounge": "Fjord Club"},
    "KRK": {"city": "Krakow", "terminal": 1, "lounge": "Wawel Room"},
}
ALLOWANCES = {"basic": 15, "silver": 23, "gold": 32}


def _response(data: object) -> dict:
    return {"ok": True, "data": data} if data else {"ok": False, "error": {"code": 404, "message": "Not Found"}}


def find_bookings(last_name: str) -> dict:
    """Find the booking references that are held under a passenger's last name.

    Use this when the caller does not have their reference at hand. The match ignores case.

    Parameters
    ----------
    last_name : str
        The passenger's family name as it is on the ticket.
    """
    names = {key: booking["passenger"]["name"].lower() for key, booking in BOOKINGS.items()}
    return _response([key for key, name in names.items() if name.split()[-1] in last_name.lower()])


def get_booking(reference: str) -> dict:
    """Retrieve a booking, with the passenger, their loyalty tier, the flight, the seat and the checked bags.

    Parameters
    ----------
    reference : str
        The six-character booking reference (PNR), for example "ABC123".
    """
    return _response(BOOKINGS.get(reference.upper()))


def cancel_booking(reference: str, reason: str = "") -> dict:
    """Cancel a booking and refund it to the original form of payment. This cannot be undone.

    Parameters
    ----------
    reference : str
        The six-character booking reference.
    reason : str, optional
        Free text for the audit log.
    """
    return _response(reference.upper() in BOOKINGS and {"status": "cancelled", "refund_eur": 149})


def get_flight_status(flight_number: str) -> dict:
    """Get today's live status of one of our flights: route, scheduled time, gate, delay and aircraft type.

    The data is refreshed every minute. Times are local to the airport of departure.

    Parameters
    ----------
    flight_number : str
        Carrier code and number without a space, for example "NV100".
    """
    return _response(FLIGHTS.get(flight_number.replace(" ", "").upper()))


def get_airport(iata_code: str) -> dict:
    """Get the city, our terminal and our lounge at an airport that we serve.

    Parameters
    ----------
    iata_code : str
        The three-letter code of the airport.
    """
    return _response(AIRPORTS.get(iata_code.upper()))


def get_baggage_allowance(tier: str) -> dict:
    """Get the weight that each checked bag may have for a loyalty tier.

    Parameters
    ----------
    tier : str
        One of basic, silver or gold.
    """
    return _response(tier.lower() in ALLOWANCES and {"max_kg": ALLOWANCES[tier.lower()]})


def change_seat(reference: str, seat: str) -> dict:
    """Move the passenger of a booking to another seat. The old seat is released at once.

    Parameters
    ----------
    reference : str
        The six-character booking reference.
    seat : str
        Row and letter of the new seat.
    """
    return _response(reference.upper() in BOOKINGS and {"reference": reference, "seat": seat})


TOOLS = [find_bookings, get_booking, cancel_booking, get_flight_status, get_airport, get_baggage_allowance, change_seat]
CHANGING = ["cancel_booking", "change_seat"]
INSTRUCTIONS = "You are the assistant of Novair's call centre agents. Keep your answers short."

_ROWS = [
    (1, "gate for NV551?", ["B22"]),
    (1, "How late is NV318 running?", ["35"]),
    (1, "The caller on HT4K9A is thinking about changing seats. Where is she sitting now?", ["27F"]),
    (1, "What's our lounge at OSL called?", ["Fjord"]),
    (1, "How heavy can a silver member's suitcase be?", ["23"]),
    (1, "Mrs Petrakis lost her confirmation mail and needs her reference.", ["ZR8W3D"]),
    (1, "Someone wants to cancel QX7P2M but I have to verify them first. What name is it under?", ["Whitcombe"]),
    (1, "What kind of plane is flying NV204 today", ["A320"]),
    (2, "What time is the flight on booking ZR8W3D scheduled to leave?", ["07:45|7:45"]),
    (2, "Which seat does Daniel Whitcombe have?", ["4C"]),
    (2, "How many kilos per bag is the passenger on QX7P2M allowed?", ["32"]),
    (2, "Which lounge can people use while they wait to board NV551?", ["Wawel"]),
    (2, "HT4K9A is asking how long her delay is.", ["80|1 hour and 20"]),
    (3, "I have a Ms Diallo on the line, no reference. Which gate should she go to?", ["B22"]),
    (3, "What's the name of the lounge at the airport that booking ZR8W3D departs from?", ["Tejo"]),
    (1, "When does NV999 leave?", None),
    (1, "Which meal did the passenger on QX7P2M order?", None),
    (1, "What seat is Mr Fontaine in?", None),
    (0, "Book a hotel in Oslo for the passenger on ZR8W3D.", None),
]
TASKS = [{"id": f"airline-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {
        "id": "airline-19",
        "hops": 1,
        "question": "Put ZR8W3D in 9D instead.",
        "answer": ["9D"],
        "changes": ["change_seat"],
    },
    {
        "id": "airline-20",
        "hops": 1,
        "question": "Please cancel HT4K9A, she's ill.",
        "answer": ["149|cancelled|canceled"],
        "changes": ["cancel_booking"],
    },
]
