"""A marina's harbour office: a web API's nested records and lists, joined by ids."""

from collections import namedtuple
from datetime import date
from typing import Literal

from react_engine import tool

TODAY = date(2026, 6, 9)

Vessel = namedtuple("Vessel", "name kind length draft skipper berth insurer insured_until last_haul_out")
VESSELS = {
    "VS-301": Vessel("Sea Wren", "sloop", 9.4, 1.6, 51, "A01", "Northgale", "2027-02-17", "2025-10-21"),
    "VS-302": Vessel("Blue Petrel", "ketch", 13.2, 2.1, 52, "B01", "Tidewell", "2026-11-30", "2025-04-15"),
    "VS-303": Vessel("Marigold", "motor cruiser", 10.8, 0.9, 53, "B02", "Keelsure", "2026-08-23", "2024-11-12"),
    "VS-304": Vessel("Halcyon", "catamaran", 14.6, 1.2, 54, "C01", "Northgale", "2027-01-19", "2026-03-24"),
    "VS-305": Vessel("Little Auk", "dayboat", 6.3, 0.7, 55, "A02", "Tidewell", "2026-12-14", "2026-02-18"),
    "VS-306": Vessel("Tamarisk", "yawl", 11.7, 1.8, 56, "B03", "Keelsure", "2026-10-27", "2025-09-16"),
    "VS-307": Vessel("Northern Light", "trawler", 16.4, 2.4, 57, "C02", "Saltmark", "2027-03-22", "2025-05-28"),
    "VS-308": Vessel("Second Wind", "sloop", 8.7, 1.5, 52, "A03", "Saltmark", "2026-07-25", "2025-12-11"),
    "VS-309": Vessel("Osprey", "cutter", 12.3, 1.9, 58, "B04", "Northgale", "2026-09-18", "2026-01-26"),
    "VS-310": Vessel("Dulcinea", "schooner", 18.9, 2.7, 59, "C03", "Tidewell", "2027-04-13", "2025-08-19"),
    "VS-311": Vessel("Puffin", "launch", 7.1, 0.6, 60, "A04", "Keelsure", "2026-12-29", "2025-03-20"),
    "VS-312": Vessel("Red Herring", "motor cruiser", 11.2, 1.1, 61, "B05", "Saltmark", "2027-05-16", "2026-04-22"),
    "VS-313": Vessel("Whimbrel", "sloop", 9.8, 1.7, 62, "A05", "Tidewell", "2026-10-11", "2025-11-25"),
    "VS-314": Vessel("Calypso", "catamaran", 15.1, 1.3, 63, "C04", "Keelsure", "2027-02-28", "2025-06-17"),
    "VS-315": Vessel("Grey Seal", "trawler", 13.8, 2.2, 64, "B06", "Northgale", "2026-08-14", "2024-10-23"),
    "VS-316": Vessel("Firefly", "dayboat", 5.9, 0.5, 60, "A06", "Saltmark", "2027-01-24", "2026-05-13"),
    "VS-317": Vessel("Morwenna", "ketch", 17.3, 2.5, 62, "C05", "Tidewell", "2026-11-15", "2025-07-29"),
    "VS-318": Vessel("Spindrift", "cutter", 10.4, 1.4, 63, "B07", "Keelsure", "2027-03-12", "2026-02-27"),
    "VS-319": Vessel("Tern Again", "launch", 7.6, 0.8, 64, "A07", "Northgale", "2026-09-26", "2025-01-14"),
    "VS-320": Vessel("Orinoco", "yawl", 12.9, 2.3, 61, "B08", "Saltmark", "2026-12-20", "2025-10-30"),
}

Skipper = namedtuple("Skipper", "name phone email home_port")
SKIPPERS = {
    51: Skipper("Maren Holt", "555-0411", "maren@holt.example", "Bergen"),
    52: Skipper("Declan Furey", "555-0428", "dfurey@post.example", "Kinsale"),
    53: Skipper("Yasmin Okoro", "555-0433", "yokoro@post.example", "Falmouth"),
    54: Skipper("Bastien Roux", "555-0447", "b.roux@voile.example", "Lorient"),
    55: Skipper("Edith Pryce", "555-0452", "edith@pryce.example", "Conwy"),
    56: Skipper("Joris Dekker", "555-0469", "joris@dekker.example", "Harlingen"),
    57: Skipper("Sunniva Aas", "555-0474", "s.aas@post.example", "Stavanger"),
    58: Skipper("Callum Rennie", "555-0486", "rennie@post.example", "Oban"),
    59: Skipper("Pilar Ibarra", "555-0495", "pilar@ibarra.example", "Vigo"),
    60: Skipper("Hugh Trevail", "555-0502", "hugh@trevail.example", "Fowey"),
    61: Skipper("Anouk Maes", "555-0517", "amaes@post.example", "Ostend"),
    62: Skipper("Tegan Bray", "555-0523", "tegan@bray.example", "Padstow"),
    63: Skipper("Nikos Vlachos", "555-0538", "nikos@vlachos.example", "Piraeus"),
    64: Skipper("Greta Lindqvist", "555-0544", "greta.l@post.example", "Visby"),
}

Berth = namedtuple("Berth", "max_length depth amps power nightly_fee")
BERTHS = {
    "A01": Berth(10, 2.2, 16, "on", 27),
    "A02": Berth(8, 1.4, 10, "off", 19),
    "A03": Berth(10, 2.3, 16, "on", 28),
    "A04": Berth(8, 1.3, 10, "off", 18),
    "A05": Berth(10, 2.4, 16, "on", 29),
    "A06": Berth(7, 1.1, 10, "off", 17),
    "A07": Berth(8, 1.5, 10, "on", 21),
    "A08": Berth(9, 1.9, 16, "off", 23),
    "A09": Berth(10, 2.1, 16, "off", 26),
    "B01": Berth(14, 3.1, 32, "on", 44),
    "B02": Berth(12, 2.6, 16, "on", 36),
    "B03": Berth(12, 2.8, 32, "off", 38),
    "B04": Berth(13, 2.9, 32, "on", 41),
    "B05": Berth(12, 2.5, 16, "on", 35),
    "B06": Berth(14, 3.2, 32, "on", 45),
    "B07": Berth(12, 2.7, 16, "off", 37),
    "B08": Berth(14, 3.3, 32, "on", 46),
    "B09": Berth(13, 3.4, 32, "off", 42),
    "C01": Berth(16, 3.6, 63, "on", 68),
    "C02": Berth(18, 4.2, 63, "on", 74),
    "C03": Berth(20, 4.7, 63, "on", 89),
    "C04": Berth(16, 3.7, 32, "off", 66),
    "C05": Berth(18, 4.1, 63, "on", 76),
    "C06": Berth(17, 3.9, 32, "off", 71),
    "C07": Berth(22, 5.3, 63, "off", 97),
}

Invoice = namedtuple("Invoice", "vessel status due lines")
INVOICES = {
    "INV-2041": Invoice("VS-301", "unpaid", "2026-06-26", {"mooring": 810, "electricity": 47}),
    "INV-2042": Invoice("VS-301", "paid", "2026-05-22", {"mooring": 837, "diesel": 126}),
    "INV-2043": Invoice("VS-302", "overdue", "2026-05-18", {"mooring": 1320, "pump-out": 25, "diesel": 214}),
    "INV-2044": Invoice("VS-302", "paid", "2026-04-17", {"mooring": 1364}),
    "INV-2045": Invoice("VS-302", "unpaid", "2026-06-19", {"mooring": 1276, "electricity": 88}),
    "INV-2046": Invoice("VS-303", "unpaid", "2026-06-23", {"mooring": 1080, "hull wash": 145}),
    "INV-2047": Invoice("VS-304", "paid", "2026-04-24", {"crane": 460, "antifouling": 725}),
    "INV-2048": Invoice("VS-306", "overdue", "2026-05-27", {"mooring": 1140, "rigging check": 195}),
    "INV-2049": Invoice("VS-307", "unpaid", "2026-06-29", {"mooring": 2220, "diesel": 638, "ice": 34}),
    "INV-2050": Invoice("VS-309", "unpaid", "2026-06-16", {"mooring": 1230}),
    "INV-2051": Invoice("VS-310", "paid", "2026-05-14", {"mooring": 2670, "electricity": 173}),
    "INV-2052": Invoice("VS-312", "unpaid", "2026-06-21", {"crane": 380, "hull wash": 135}),
    "INV-2053": Invoice("VS-313", "overdue", "2026-05-20", {"mooring": 870, "pump-out": 25}),
    "INV-2054": Invoice("VS-314", "paid", "2026-05-25", {"mooring": 1980}),
    "INV-2055": Invoice("VS-314", "unpaid", "2026-06-24", {"mooring": 2046, "diesel": 302}),
    "INV-2056": Invoice("VS-315", "overdue", "2026-04-28", {"mooring": 1350, "ice": 52, "electricity": 96}),
    "INV-2057": Invoice("VS-317", "unpaid", "2026-06-30", {"mooring": 2280, "rigging check": 240}),
    "INV-2058": Invoice("VS-320", "paid", "2026-05-12", {"mooring": 1380, "antifouling": 590}),
}

# High water and its height, then low water and its height.
TIDES = {
    "2026-06-09": ("10:12", 4.6, "16:31", 1.3),
    "2026-06-10": ("11:04", 4.8, "17:22", 1.1),
    "2026-06-11": ("11:53", 5.1, "18:09", 0.9),
    "2026-06-12": ("12:41", 5.4, "18:57", 0.7),
    "2026-06-13": ("13:28", 5.6, "19:44", 0.5),
    "2026-06-14": ("14:16", 5.7, "20:33", 0.4),
    "2026-06-15": ("15:05", 5.5, "21:19", 0.6),
}


def _get(table: dict, key: str, what: str, hint: str):
    if key.upper() not in table:
        raise LookupError(f"No {what} {key!r}. {hint}")
    return table[key.upper()]


def _vessel(vessel_id: str) -> Vessel:
    return _get(VESSELS, vessel_id, "vessel with id", "search_vessels gives the id for a name.")


def _berth(berth: str) -> Berth:
    return _get(BERTHS, berth, "berth", "Berths are A01 to A09, B01 to B09 and C01 to C07.")


def _invoice(invoice_id: str) -> Invoice:
    return _get(INVOICES, invoice_id, "invoice", "list_invoices gives a vessel's invoice ids.")


def _occupant(berth: str) -> str | None:
    return next((key for key, vessel in VESSELS.items() if vessel.berth == berth.upper()), None)


@tool(side_effects=False)
def search_vessels(name: str) -> list[dict]:
    """Find vessels by all or part of their name."""
    return [{"vessel_id": key, "name": each.name} for key, each in VESSELS.items() if name.lower() in each.name.lower()]


@tool(side_effects=False)
def get_vessel(vessel_id: str) -> dict:
    """A vessel's type, size, berth, skipper id, insurance and last haul-out."""
    vessel = _vessel(vessel_id)
    return {
        "vessel_id": vessel_id.upper(),
        "name": vessel.name,
        "type": vessel.kind,
        "size": {"length_m": vessel.length, "draft_m": vessel.draft},
        "berth": vessel.berth,
        "skipper_id": vessel.skipper,
        "insurance": {"provider": vessel.insurer, "expires": vessel.insured_until},
        "last_haul_out": vessel.last_haul_out,
    }


@tool(side_effects=False)
def get_skipper(skipper_id: int) -> dict:
    """A skipper's name, contact details, home port and vessels."""
    if skipper_id not in SKIPPERS:
        raise LookupError(f"No skipper {skipper_id}. get_vessel gives a vessel's skipper_id.")
    skipper = SKIPPERS[skipper_id]
    return {
        "name": skipper.name,
        "contact": {"phone": skipper.phone, "email": skipper.email},
        "home_port": skipper.home_port,
        "vessels": [key for key, vessel in VESSELS.items() if vessel.skipper == skipper_id],
    }


@tool(side_effects=False)
def get_berth(berth: str) -> dict:
    """A berth's limits, shore power, nightly fee and the id of the vessel in it."""
    found = _berth(berth)
    return {
        "berth": berth.upper(),
        "limits": {"max_length_m": found.max_length, "depth_m": found.depth},
        "shore_power": {"amps": found.amps, "state": found.power},
        "nightly_fee": {"amount": found.nightly_fee, "currency": "EUR"},
        "vessel_id": _occupant(berth),
    }


@tool(side_effects=False)
def list_free_berths(min_length_m: int | None = None) -> list[dict]:
    """Empty berths, or only those that take a vessel of the given length."""
    return [
        {"berth": code, "max_length_m": berth.max_length}
        for code, berth in BERTHS.items()
        if not _occupant(code) and berth.max_length >= (min_length_m or 0)
    ]


@tool(side_effects=False)
def list_invoices(vessel_id: str, status: Literal["paid", "unpaid", "overdue"] | None = None) -> dict:
    """The ids and statuses of a vessel's invoices."""
    _vessel(vessel_id)
    invoices = [
        {"invoice_id": key, "status": invoice.status}
        for key, invoice in INVOICES.items()
        if invoice.vessel == vessel_id.upper() and status in (None, invoice.status)
    ]
    return {"vessel_id": vessel_id.upper(), "invoices": invoices}


@tool(side_effects=False)
def get_invoice(invoice_id: str) -> dict:
    """An invoice with its due date, lines and total."""
    invoice = _invoice(invoice_id)
    return {
        "invoice_id": invoice_id.upper(),
        "vessel_id": invoice.vessel,
        "status": invoice.status,
        "due": invoice.due,
        "lines": [{"item": item, "amount": amount} for item, amount in invoice.lines.items()],
        "total": {"amount": sum(invoice.lines.values()), "currency": "EUR"},
    }


@tool(side_effects=False)
def get_tides(day: date) -> dict:
    """High and low water at the harbour mouth, up to a week ahead."""
    if str(day) not in TIDES:
        raise LookupError(f"No tide table for {day}. Tables run from {min(TIDES)} to {max(TIDES)}.")
    high, high_m, low, low_m = TIDES[str(day)]
    return {"day": str(day), "high": {"time": high, "height_m": high_m}, "low": {"time": low, "height_m": low_m}}


def move_vessel(vessel_id: str, berth: str) -> dict:
    """Assign a vessel to another berth, which must be empty and long enough."""
    vessel, target = _vessel(vessel_id), _berth(berth)
    if _occupant(berth):
        raise ValueError(f"Berth {berth} is taken by {_occupant(berth)}.")
    if vessel.length > target.max_length:
        raise ValueError(f"Berth {berth} takes {target.max_length} m, and {vessel.name} is {vessel.length} m long.")
    return {"vessel_id": vessel_id.upper(), "berth": {"from": vessel.berth, "to": berth.upper()}}


def set_shore_power(berth: str, state: Literal["on", "off"]) -> str:
    """Switch a berth's electricity on or off."""
    _berth(berth)
    return "OK"


def schedule_haul_out(vessel_id: str, day: date, note: str = "") -> str:
    """Book the crane to lift a vessel out of the water, with an optional note for the yard."""
    vessel = _vessel(vessel_id)
    if day < TODAY:
        raise ValueError(f"{day} is in the past. Today is {TODAY}.")
    return f"Haul-out of {vessel.name} booked for {day}." + (f" Note for the yard: {note}" if note else "")


def void_invoice(invoice_id: str, reason: str = "") -> dict:
    """Cancel an invoice that has not been paid."""
    if _invoice(invoice_id).status == "paid":
        raise ValueError(f"{invoice_id} is paid, and only unpaid or overdue invoices can be voided.")
    return {"invoice_id": invoice_id.upper(), "status": "void", "reason": reason}


TOOLS = [
    search_vessels,
    get_vessel,
    get_skipper,
    get_berth,
    list_free_berths,
    list_invoices,
    get_invoice,
    get_tides,
    move_vessel,
    set_shore_power,
    schedule_haul_out,
    void_invoice,
]
INSTRUCTIONS = "You help the staff of a marina's harbour office. Today is Tuesday, 2026-06-09."
CHANGING = ["move_vessel", "set_shore_power", "schedule_haul_out", "void_invoice"]
