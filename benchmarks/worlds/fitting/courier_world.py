"""A courier's support desk: methods of a client class, Google-style docstrings, and dataclasses as results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parcel:
    tracking_no: str
    status: str
    weight_kg: float
    depot_code: str
    driver_id: int


@dataclass(frozen=True)
class Depot:
    city: str
    closes_at: str
    manager: str


PARCELS = {
    "PX4471": Parcel("PX4471", "out for delivery", 2.4, "LDS", 31),
    "PX9025": Parcel("PX9025", "held at customs", 11.8, "BRS", 47),
    "PX3318": Parcel("PX3318", "delivered", 0.6, "GLA", 58),
}
DEPOTS = {
    "LDS": Depot("Leeds", "19:30", "Priya Nair"),
    "BRS": Depot("Bristol", "18:15", "Owen Pritchard"),
    "GLA": Depot("Glasgow", "20:45", "Morag Bell"),
}
DRIVERS = {
    31: {"name": "Tariq Hussain", "van": "Transit", "stops_left": 14},
    47: {"name": "Lena Fischer", "van": "Sprinter", "stops_left": 27},
    58: {"name": "Callum Reid", "van": "Vivaro", "stops_left": 9},
}
CUSTOMERS = {"jo@example.com": ["PX4471"], "sam@example.org": ["PX9025"], "kit@example.net": ["PX3318"]}


class CourierClient:
    def track(self, tracking_no: str) -> Parcel:
        """Look up a parcel.

        Args:
            tracking_no: The number on the label.
        """
        if tracking_no.upper() not in PARCELS:
            raise LookupError(f"404: parcel {tracking_no} not found")
        return PARCELS[tracking_no.upper()]

    def redirect(self, tracking_no: str, address: str) -> dict:
        """Send a parcel to a different address.

        Args:
            tracking_no: The number on the label.
            address: The new delivery address.
        """
        return {"tracking_no": self.track(tracking_no).tracking_no, "new_address": address}

    def parcels_for_customer(self, email: str) -> list[str]:
        """Tracking numbers of a customer's parcels."""
        return CUSTOMERS.get(email.lower(), [])

    def depot_details(self, depot_code: str) -> Depot:
        """Where a depot is, when it closes and who runs it.

        Args:
            depot_code: Three letters.
        """
        return DEPOTS[depot_code.upper()]

    def driver(self, driver_id: int) -> dict:
        """Today's record of a driver."""
        return DRIVERS[driver_id]

    def quote(self, weight_kg: float, express: bool = False) -> dict:
        """Price of sending a parcel."""
        return {"price_gbp": round((3.5 + 1.25 * weight_kg) * (2 if express else 1), 2), "days": 1 if express else 3}

    def open_claim(self, tracking_no: str, reason: str) -> dict:
        """File a claim for a lost or damaged parcel."""
        return {"claim_ref": "CL-7730", "parcel": self.track(tracking_no).tracking_no, "reason": reason}


_api = CourierClient()
TOOLS = [
    _api.track,
    _api.redirect,
    _api.parcels_for_customer,
    _api.depot_details,
    _api.driver,
    _api.quote,
    _api.open_claim,
]
CHANGING = ["redirect", "open_claim"]
INSTRUCTIONS = "You help the support staff of a parcel company. Keep replies short."

_ROWS = [
    (1, "Customer is chasing PX9025, what's going on with it?", ["customs"]),
    (1, "How heavy is parcel PX4471?", ["2.4"]),
    (1, "Who's in charge at the GLA depot?", ["Morag"]),
    (1, "what time does BRS shut", ["18:15|6:15"]),
    (1, "How much to send 6 kg, standard?", ["11"]),
    (1, "And express for a 3 kg box would cost what?", ["14.5"]),
    (1, "How many stops has driver 47 still got?", ["27"]),
    (1, "kit@example.net lost their tracking number, can you find it?", ["PX3318"]),
    (1, "Before I file any claim: was PX3318 actually delivered?", ["delivered|yes"]),
    (2, "What's the name of the driver who has PX4471?", ["Tariq"]),
    (2, "Which city is PX9025 sitting in?", ["Bristol"]),
    (2, "What is the status of the parcel for jo@example.com?", ["out for delivery"]),
    (2, "Until when is the depot that handled PX3318 open?", ["20:45|8:45"]),
    (2, "What does the parcel for sam@example.org weigh?", ["11.8"]),
    (3, "jo@example.com wants to know what kind of van to look out for.", ["Transit"]),
    (1, "Where is PX0001?", None),
    (1, "What's the phone number of driver 31?", None),
    (1, "Which parcels does alex@example.com have?", None),
    (0, "How many holiday days do I have left this year?", None),
]
_CHANGES = [
    ("Please send PX4471 to 8 Mill Lane instead.", ["Mill Lane"], "redirect"),
    ("PX3318 arrived crushed. Raise a claim and give me the reference.", ["CL-7730"], "open_claim"),
]
TASKS = [{"id": f"courier-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {"id": f"courier-{n}", "hops": 1, "question": q, "answer": a, "changes": [name]}
    for n, (q, a, name) in enumerate(_CHANGES, len(_ROWS))
]
