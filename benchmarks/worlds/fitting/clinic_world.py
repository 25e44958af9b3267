"""A vet's front desk: nested records, camelCase keys, None for a miss, and three tools that change things."""

PETS = {
    "biscuit": {"petId": 311, "species": "dog", "weightKg": 18, "ownerId": 52},
    "miso": {"petId": 347, "species": "cat", "weightKg": 4, "ownerId": 67},
    "rocket": {"petId": 390, "species": "rabbit", "weightKg": 2, "ownerId": 71},
}
OWNERS = {
    52: {"name": "Dana Whitlock", "contact": {"phone": "555-0142", "city": "Leeds"}, "balance": 85},
    67: {"name": "Yusuf Demir", "contact": {"phone": "555-0178", "city": "York"}, "balance": 0},
    71: {"name": "Clara Ostrow", "contact": {"phone": "555-0109", "city": "Hull"}, "balance": 140},
}
VISITS = {
    9001: {"petId": 311, "vet": "Dr Amadi", "day": "Tuesday", "reason": "limping"},
    9002: {"petId": 347, "vet": "Dr Kessler", "day": "Friday", "reason": "vaccination"},
    9003: {"petId": 390, "vet": "Dr Amadi", "day": "Monday", "reason": "teeth"},
}
DRUGS = {"meloxicam": {"inStock": 34, "price": 21}, "amoxicillin": {"inStock": 120, "price": 13}}


def find_pet(name: str) -> dict | None:
    """Look a pet up by name."""
    return PETS.get(name.lower())


def get_owner(owner_id: int) -> dict | None:
    """An owner's details and balance."""
    return OWNERS.get(owner_id)


def appointments(pet_id: int) -> list[dict]:
    """Upcoming appointments of a pet."""
    return [{"appointmentId": key, **visit} for key, visit in VISITS.items() if visit["petId"] == pet_id]


def cancel_appointment(appointment_id: int) -> str:
    """Cancel an appointment."""
    return f"Appointment {appointment_id} with {VISITS[appointment_id]['vet']} is cancelled."


def pharmacy(drug: str) -> dict:
    """Stock and price of a drug."""
    return DRUGS[drug.lower()]


def send_reminder(owner_id: int) -> dict:
    """Text an owner about their unpaid bill."""
    return {"sent": True, "to": OWNERS[owner_id]["contact"]["phone"]}


def record_weight(pet_id: int, kg: float) -> dict:
    """Save a pet's new weight."""
    return {"petId": pet_id, "weightKg": kg, "saved": True}


TOOLS = [find_pet, get_owner, appointments, cancel_appointment, pharmacy, send_reminder, record_weight]
CHANGING = ["cancel_appointment", "send_reminder", "record_weight"]

_ROWS = [
    ("What kind of animal is Miso?", ["cat"], []),
    ("how heavy is biscuit", ["18"], []),
    ("Do we have meloxicam left? How many?", ["34"], []),
    ("What do we charge for amoxicillin?", ["13"], []),
    ("What does owner 71 owe us?", ["140"], []),
    ("Which town does client 67 live in?", ["York"], []),
    ("Why is pet 390 coming in?", ["teeth"], []),
    ("Which vet is seeing 347?", ["Kessler"], []),
    ("Whose dog is Biscuit?", ["Dana|Whitlock"], []),
    ("I need to ring Rocket's owner.", ["555-0109"], []),
    ("What day is Miso's appointment?", ["Friday"], []),
    ("Who will treat Biscuit?", ["Amadi"], []),
    ("Has Biscuit's owner got anything unpaid? Tell me the amount.", ["85"], []),
    ("How old is Miso?", None, []),
    ("What does Waffles weigh?", None, []),
    ("Price of insulin?", None, []),
    ("What's the email address of owner 52?", None, []),
    ("Is there parking behind the clinic?", None, []),
    ("Cancel appointment 9003.", ["9003|cancelled|canceled"], ["cancel_appointment"]),
    ("Pet 311 weighs 19.5 kg now, put that in.", ["19.5"], ["record_weight"]),
    ("remind owner 71 about the bill", ["sent|555-0109|reminded"], ["send_reminder"]),
]
TASKS = [{"id": f"clinic-{n:02}", "question": q, "answer": a, "changes": c} for n, (q, a, c) in enumerate(_ROWS)]
