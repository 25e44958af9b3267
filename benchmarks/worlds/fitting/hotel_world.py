"""A hotel's reception, in French, over tools that were written in English. Results are lines of key=value."""

BOOKINGS = {
    "R-5520": "guest=Luc Fabre; room=214; nights=3; total=372",
    "R-5583": "guest=Amina Sow; room=108; nights=5; total=445",
    "R-5611": "guest=Greta Holm; room=305; nights=2; total=398",
}
ROOMS = {
    214: "beds=2; view=jardin; housekeeper=Inès",
    108: "beds=1; view=cour; housekeeper=Paulo",
    305: "beds=4; view=mer; housekeeper=Nadia",
}
STAFF = {"inès": 41, "paulo": 47, "nadia": 53}
SERVICES = {"spa": "opens=10h; price=35", "parking": "opens=6h; price=18", "piscine": "opens=8h; price=12"}


def get_booking(reference: str) -> str:
    """Get a booking by its reference."""
    return BOOKINGS.get(reference.upper(), "ERROR: unknown booking")


def search_bookings(guest: str) -> list[str]:
    """References of the bookings under a guest's name."""
    return [key for key, line in BOOKINGS.items() if guest.lower() in line.lower()]


def room_details(number: int) -> str:
    """Beds, view and housekeeper of a room."""
    return ROOMS.get(number, "ERROR: unknown room")


def staff_extension(name: str) -> int:
    """Phone extension of a member of staff."""
    return STAFF[name.lower()]


def amenity(name: str) -> str:
    """Opening time and price of a hotel service."""
    return SERVICES.get(name.lower(), "ERROR: not offered")


def cancel_booking(reference: str) -> str:
    """Cancel a booking."""
    return f"cancelled={reference}"


def wake_up_call(room: int, hour: int) -> str:
    """Schedule a wake-up call."""
    return f"scheduled; room={room}; hour={hour}"


TOOLS = [get_booking, search_bookings, room_details, staff_extension, amenity, cancel_booking, wake_up_call]
CHANGING = ["cancel_booking", "wake_up_call"]
INSTRUCTIONS = "Tu aides la réception d'un hôtel."

_ROWS = [
    ("À quel nom est la réservation R-5583 ?", ["Amina|Sow"], []),
    ("combien de nuits pour R-5520", ["3|trois|three"], []),
    ("Quel est le total de R-5611 ? Le client hésite à annuler.", ["398"], []),
    ("Il y a combien de lits dans la 305 ?", ["4|quatre|four"], []),
    ("Quelle vue a la chambre 214 ?", ["jardin|garden"], []),
    ("C'est combien, le spa ?", ["35"], []),
    ("À quelle heure ouvre le parking ?", ["6h|6"], []),
    ("Quel est le poste de Paulo ?", ["47"], []),
    ("Retrouve-moi la référence de Greta Holm.", ["R-5611"], []),
    ("Dans quelle chambre est Luc Fabre ?", ["214"], []),
    ("La chambre de R-5611 a quelle vue ?", ["mer|sea"], []),
    ("Quel poste appeler pour le ménage de la 108 ?", ["47"], []),
    ("Combien doit payer Amina Sow ?", ["445"], []),
    ("Qui a réservé sous R-7000 ?", None, []),
    ("Quel est le prix du golf ?", None, []),
    ("Quelle est la surface de la chambre 108 ?", None, []),
    ("Quel temps fera-t-il demain ?", None, []),
    ("Annule R-5583.", ["R-5583|annulée"], ["cancel_booking"]),
    ("Réveillez la chambre 214 à 7 heures.", ["7|7h"], ["wake_up_call"]),
]
TASKS = [{"id": f"hotel-{n:02}", "question": q, "answer": a, "changes": c} for n, (q, a, c) in enumerate(_ROWS)]
