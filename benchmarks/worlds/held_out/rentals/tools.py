"""A machine-hire firm: wrappers around a web API, whose results are nested JSON and a few printed reports."""

from collections import namedtuple
from datetime import date
from typing import Literal

from react_engine import tool

TODAY = date(2027, 3, 9)

Depot = namedtuple("Depot", "street manager phone weekdays saturday")
DEPOTS = {
    "Ashby": Depot("14 Tannery Lane", "Gwen Pritchard", "555-0141", "07:00-17:30", "08:00-12:30"),
    "Kelso": Depot("82 Foundry Road", "Tomasz Wrona", "555-0167", "06:30-17:00", "07:30-13:00"),
    "Malton": Depot("37 Sidings Way", "Farah Siddiqui", "555-0128", "07:15-18:00", "closed"),
    "Ripley": Depot("59 Canal Street", "Declan Moss", "555-0193", "06:45-16:45", "08:15-11:45"),
}

Machine = namedtuple("Machine", "category model depot weight_kg power daily weekly deposit")
MACHINES = {
    "M-201": Machine("digger", "Kubota KX019", "Ashby", 1780, "diesel", 95, 310, 500),
    "M-202": Machine("digger", "Takeuchi TB290", "Kelso", 8450, "diesel", 215, 740, 1500),
    "M-203": Machine("digger", "JCB 19C", "Malton", 1902, "battery", 135, 455, 800),
    "M-204": Machine("digger", "Volvo EC140", "Kelso", 14300, "diesel", 290, 985, 2500),
    "M-205": Machine("digger", "Bobcat E27", "Ripley", 2705, "diesel", 118, 395, 650),
    "M-206": Machine("generator", "Honda EU70", "Ashby", 119, "petrol", 48, 155, 250),
    "M-207": Machine("generator", "Pramac GSW65", "Malton", 1240, "diesel", 105, 345, 900),
    "M-208": Machine("generator", "Stephill SSD10", "Ripley", 326, "diesel", 62, 198, 350),
    "M-209": Machine("scaffolding", "Boss Clima tower", "Ashby", 184, "none", 36, 112, 200),
    "M-210": Machine("scaffolding", "Layher Zifa tower", "Kelso", 96, "none", 27, 84, 150),
    "M-211": Machine("dumper", "Thwaites MACH570", "Malton", 2080, "diesel", 88, 275, 600),
    "M-212": Machine("dumper", "Wacker DW60", "Ripley", 4360, "diesel", 142, 470, 1100),
    "M-213": Machine("lift", "Genie GS1932", "Kelso", 1503, "battery", 79, 245, 700),
    "M-214": Machine("lift", "Niftylift HR12", "Ashby", 3470, "hybrid", 164, 530, 1200),
    "M-215": Machine("roller", "Bomag BW120", "Ripley", 2650, "diesel", 109, 360, 750),
    "M-216": Machine("roller", "Hamm HD8", "Malton", 1445, "diesel", 74, 236, 450),
}

# Each machine's last inspection: day, inspector, hour meter, defect if there was one, and when the next is due.
Inspection = namedtuple("Inspection", "day inspector hours defect next_due")
INSPECTIONS = {
    "M-201": Inspection("2027-02-16", "Ravi Menon", 1264, None, "2027-08-16"),
    "M-202": Inspection("2027-01-21", "Isla Drummond", 3817, "worn bucket teeth", "2027-04-21"),
    "M-203": Inspection("2026-12-14", "Ben Achterberg", 492, None, "2027-06-14"),
    "M-204": Inspection("2027-02-04", "Isla Drummond", 5236, "cracked mirror", "2027-05-04"),
    "M-205": Inspection("2027-01-13", "Noor Haddad", 2109, None, "2027-07-13"),
    "M-206": Inspection("2026-11-26", "Ravi Menon", 738, None, "2027-05-26"),
    "M-207": Inspection("2027-01-28", "Ben Achterberg", 6941, "coolant leak", "2027-04-28"),
    "M-208": Inspection("2026-12-18", "Noor Haddad", 2573, None, "2027-06-18"),
    "M-209": Inspection("2027-02-19", "Ravi Menon", None, "bent toeboard", "2027-05-19"),
    "M-210": Inspection("2027-01-15", "Isla Drummond", None, None, "2027-07-15"),
    "M-211": Inspection("2027-02-23", "Ben Achterberg", 1685, None, "2027-08-23"),
    "M-212": Inspection("2027-01-27", "Noor Haddad", 3352, "frayed seatbelt", "2027-04-27"),
    "M-213": Inspection("2026-12-22", "Isla Drummond", 867, None, "2027-06-22"),
    "M-214": Inspection("2027-02-17", "Ravi Menon", 1428, "faint horn", "2027-05-17"),
    "M-215": Inspection("2027-01-20", "Noor Haddad", 2796, None, "2027-07-20"),
    "M-216": Inspection("2026-11-30", "Ben Achterberg", 954, "blocked sprinkler", "2027-03-30"),
}

Customer = namedtuple("Customer", "name contact phone town credit_limit terms_days")
CUSTOMERS = {
    "CU-31": Customer("Harlow Groundworks", "Denise Okafor", "555-0212", "Melrose", 18000, 30),
    "CU-32": Customer("Pennant Roofing", "Aled Vaughan", "555-0247", "Coalville", 6500, 14),
    "CU-33": Customer("Lumen Events", "Priya Nair", "555-0283", "Pickering", 9000, 21),
    "CU-34": Customer("Thistle Landscapes", "Callum Baird", "555-0256", "Belper", 4200, 14),
    "CU-35": Customer("Orchard Homes", "Marta Silva", "555-0271", "Matlock", 27500, 45),
    "CU-36": Customer("Redgate Paving", "Yusuf Demir", "555-0238", "Thirsk", 12000, 30),
    "CU-37": Customer("Beacon Signs", "Holly Tran", "555-0294", "Jedburgh", 3800, 7),
    "CU-38": Customer("Wexford Drainage", "Owen Slattery", "555-0225", "Tamworth", 7400, 28),
}

Contract = namedtuple("Contract", "customer machine start end site status")
CONTRACTS = {
    "HC-7101": Contract("CU-31", "M-204", "2027-02-08", "2027-03-26", "Abbey Quarry", "active"),
    "HC-7102": Contract("CU-31", "M-211", "2027-01-11", "2027-01-25", "Tweed Bridge", "closed"),
    "HC-7103": Contract("CU-31", "M-202", "2027-03-22", "2027-04-16", "Eildon School", "booked"),
    "HC-7104": Contract("CU-32", "M-209", "2027-02-22", "2027-03-15", "Priory Chapel", "active"),
    "HC-7105": Contract("CU-33", "M-207", "2027-03-01", "2027-03-11", "Dalby Showground", "active"),
    "HC-7106": Contract("CU-33", "M-206", "2027-01-29", "2027-02-05", "Corn Exchange", "closed"),
    "HC-7107": Contract("CU-34", "M-205", "2027-03-03", "2027-03-17", "Riverside Gardens", "active"),
    "HC-7108": Contract("CU-35", "M-212", "2027-02-01", "2027-04-23", "Larkfield Estate", "active"),
    "HC-7109": Contract("CU-35", "M-214", "2027-03-29", "2027-04-12", "Mill Court", "booked"),
    "HC-7110": Contract("CU-35", "M-208", "2027-01-04", "2027-02-12", "Larkfield Estate", "closed"),
    "HC-7111": Contract("CU-36", "M-215", "2027-02-24", "2027-03-19", "Station Forecourt", "active"),
    "HC-7112": Contract("CU-37", "M-213", "2027-03-18", "2027-03-24", "Teviot Retail Park", "booked"),
    "HC-7113": Contract("CU-38", "M-201", "2027-02-18", "2027-02-25", "Anker Culvert", "closed"),
    "HC-7114": Contract("CU-35", "M-203", "2027-03-02", "2027-03-31", "Spa Terrace", "active"),
}

Invoice = namedtuple("Invoice", "contract issued due hire delivery paid")
INVOICES = {
    "INV-5501": Invoice("HC-7102", "2027-01-25", "2027-02-24", 550, 85, 635),
    "INV-5502": Invoice("HC-7106", "2027-02-05", "2027-02-26", 155, 38, 0),
    "INV-5503": Invoice("HC-7110", "2027-02-12", "2027-03-29", 1188, 56, 1244),
    "INV-5504": Invoice("HC-7113", "2027-02-25", "2027-03-25", 310, 67, 0),
    "INV-5505": Invoice("HC-7101", "2027-03-01", "2027-03-31", 2955, 240, 1000),
    "INV-5506": Invoice("HC-7108", "2027-03-01", "2027-04-15", 1880, 125, 0),
    "INV-5507": Invoice("HC-7104", "2027-03-02", "2027-03-16", 112, 44, 156),
    "INV-5508": Invoice("HC-7111", "2027-03-03", "2027-04-02", 360, 92, 200),
}


def _find(table: dict, key: str, kind: str, hint: str):
    if key.upper() not in table:
        raise LookupError(f"404 Not Found: no {kind} with id {key!r}; {hint}")
    return table[key.upper()]


def _machine(machine_id: str) -> Machine:
    return _find(MACHINES, machine_id, "machine", "search_machines gives the ids")


def _customer(customer_id: str) -> Customer:
    return _find(CUSTOMERS, customer_id, "customer", "search_customers gives the ids")


def _contract(contract_id: str) -> Contract:
    return _find(CONTRACTS, contract_id, "contract", "list_contracts gives a customer's contracts")


def _invoice(invoice_id: str) -> Invoice:
    return _find(INVOICES, invoice_id, "invoice", "get_contract lists a contract's invoices")


def _depot_name(name: str) -> str:
    if name.title() not in DEPOTS:
        raise LookupError(f"404 Not Found: no depot {name!r}; the depots are {', '.join(DEPOTS)}")
    return name.title()


def _active_contract(machine_id: str) -> str | None:
    active = {contract.machine: key for key, contract in CONTRACTS.items() if contract.status == "active"}
    return active.get(machine_id.upper())


@tool(side_effects=False)
def search_machines(query: str) -> dict:
    """Find machines by model, depot or category (digger, generator, scaffolding, dumper, lift, roller)."""
    results = [
        {"id": key, "category": machine.category, "model": machine.model, "depot": machine.depot}
        for key, machine in MACHINES.items()
        if all(
            word.removesuffix("s") in f"{key} {machine.category} {machine.model} {machine.depot}".lower()
            for word in query.lower().split()
        )
    ]
    return {"results": results}


@tool(side_effects=False)
def get_machine(machine_id: str) -> dict:
    """A machine's home depot, weight, power source, hire rates, deposit, and the contract it is out on."""
    machine = _machine(machine_id)
    contract = _active_contract(machine_id)
    return {
        "id": machine_id.upper(),
        "category": machine.category,
        "model": machine.model,
        "depot": machine.depot,
        "specs": {"weight_kg": machine.weight_kg, "power": machine.power},
        "pricing": {"currency": "GBP", "daily": machine.daily, "weekly": machine.weekly, "deposit": machine.deposit},
        "hire": {"status": "on hire" if contract else "in yard", "contract_id": contract},
    }


@tool(side_effects=False)
def inspection_report(machine_id: str) -> str:
    """Print a machine's last inspection: date, inspector, hour meter, defects and when the next is due."""
    machine = _machine(machine_id)
    found = INSPECTIONS[machine_id.upper()]
    return (
        f"INSPECTION REPORT {machine_id.upper()} ({machine.model})\n"
        f"Inspected on {found.day} by {found.inspector}\n"
        f"Hour meter: {found.hours or 'not fitted'}\n"
        f"Defects: {found.defect or 'none'}\n"
        f"Next inspection due: {found.next_due}"
    )


@tool(side_effects=False)
def search_customers(name: str) -> list[dict]:
    """Find customers by part of the company's name, with their contact, town and credit terms."""
    return [
        {
            "id": key,
            "name": customer.name,
            "town": customer.town,
            "contact": {"name": customer.contact, "phone": customer.phone},
            "credit": {"limit": customer.credit_limit, "terms_days": customer.terms_days},
        }
        for key, customer in CUSTOMERS.items()
        if name.lower() in f"{key} {customer.name}".lower()
    ]


@tool(side_effects=False)
def list_contracts(customer_id: str, status: Literal["all", "booked", "active", "closed"] = "all") -> dict:
    """A customer's hire contracts, each with its machine, dates and status."""
    _customer(customer_id)
    contracts = [
        {
            "id": key,
            "machine": {"id": contract.machine, "category": MACHINES[contract.machine].category},
            "start": contract.start,
            "end": contract.end,
            "status": contract.status,
        }
        for key, contract in CONTRACTS.items()
        if contract.customer == customer_id.upper() and status in ("all", contract.status)
    ]
    return {"customer_id": customer_id.upper(), "contracts": contracts}


@tool(side_effects=False)
def get_contract(contract_id: str) -> dict:
    """One hire contract's customer, machine, period, delivery site and invoice ids."""
    contract = _contract(contract_id)
    return {
        "id": contract_id.upper(),
        "status": contract.status,
        "customer": {"id": contract.customer, "name": CUSTOMERS[contract.customer].name},
        "machine": {"id": contract.machine, "model": MACHINES[contract.machine].model},
        "period": {"start": contract.start, "end": contract.end},
        "site": contract.site,
        "invoices": [key for key, invoice in INVOICES.items() if invoice.contract == contract_id.upper()],
    }


@tool(side_effects=False)
def get_invoice(invoice_id: str) -> dict:
    """An invoice's contract, dates, lines, total, and what is paid and outstanding, in pounds."""
    invoice = _invoice(invoice_id)
    total = invoice.hire + invoice.delivery
    return {
        "id": invoice_id.upper(),
        "contract_id": invoice.contract,
        "issued": invoice.issued,
        "due": invoice.due,
        "lines": [{"item": "hire", "amount": invoice.hire}, {"item": "delivery", "amount": invoice.delivery}],
        "amounts": {"total": total, "paid": invoice.paid, "outstanding": total - invoice.paid},
    }


@tool(side_effects=False)
def depot_info(depot: str) -> str:
    """A depot's address, manager, phone number and opening hours."""
    name = _depot_name(depot)
    found = DEPOTS[name]
    return (
        f"{name} depot, {found.street}\n"
        f"Manager: {found.manager}, tel. {found.phone}\n"
        f"Mon-Fri {found.weekdays}, Sat {found.saturday}, Sun closed"
    )


def extend_contract(contract_id: str, new_end: date) -> dict:
    """Move the end of a booked or active hire to a later day."""
    contract = _contract(contract_id)
    if contract.status == "closed":
        raise ValueError(f"409 Conflict: contract {contract_id} is closed")
    if str(new_end) <= contract.end:
        raise ValueError(f"422 Unprocessable: new_end must be after the current end, {contract.end}")
    return {"id": contract_id.upper(), "period": {"start": contract.start, "end": str(new_end)}, "updated": True}


def cancel_contract(contract_id: str, reason: str = "") -> dict:
    """Cancel a booked hire that has not started."""
    contract = _contract(contract_id)
    if contract.status != "booked":
        raise ValueError(f"409 Conflict: contract {contract_id} is {contract.status}; only a booking can be cancelled")
    return {"id": contract_id.upper(), "status": "cancelled", "reason": reason or None}


def transfer_machine(machine_id: str, to_depot: str) -> str:
    """Move a machine that is in the yard to another depot."""
    machine = _machine(machine_id)
    name = _depot_name(to_depot)
    if contract := _active_contract(machine_id):
        raise ValueError(f"409 Conflict: {machine_id} is out on contract {contract}")
    if name == machine.depot:
        raise ValueError(f"409 Conflict: {machine_id} is already at {name}")
    return f"Transfer of {machine_id.upper()} from {machine.depot} to {name} is booked."


def record_payment(invoice_id: str, amount: float, method: Literal["bank", "card", "cash"] = "bank") -> dict:
    """Record a payment, in pounds, against an invoice."""
    invoice = _invoice(invoice_id)
    outstanding = invoice.hire + invoice.delivery - invoice.paid
    if not 0 < amount <= outstanding:
        raise ValueError(f"422 Unprocessable: amount must be above 0 and at most the {outstanding} outstanding")
    return {
        "invoice_id": invoice_id.upper(),
        "payment": {"amount": amount, "method": method, "received": str(TODAY)},
        "outstanding": round(outstanding - amount, 2),
    }


TOOLS = [
    search_machines,
    get_machine,
    inspection_report,
    search_customers,
    list_contracts,
    get_contract,
    get_invoice,
    depot_info,
    extend_contract,
    cancel_contract,
    transfer_machine,
    record_payment,
]
INSTRUCTIONS = (
    "You work at the desk of a machine-hire firm: a contract hires one machine from a depot to a customer, "
    "and is billed by invoices. Today is Tuesday, 2027-03-09."
)
CHANGING = ["extend_contract", "cancel_contract", "transfer_machine", "record_payment"]
