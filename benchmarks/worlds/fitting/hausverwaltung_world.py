"""A property manager's office, wholly in German: records and lists, a search by name, errors raised and returned."""

from typing import Literal

WOHNUNGEN = {
    "W12": {"adresse": "Lindenweg 4", "zimmer": 3, "flaeche_qm": 78, "kaltmiete": 840, "hausmeister": "Brandt"},
    "W27": {"adresse": "Am Kanal 19", "zimmer": 2, "flaeche_qm": 51, "kaltmiete": 615, "hausmeister": "Yilmaz"},
    "W33": {"adresse": "Gerberstraße 8", "zimmer": 4, "flaeche_qm": 104, "kaltmiete": 990, "hausmeister": "Novak"},
}
MIETER = [
    {"name": "Sabine Krüger", "wohnung": "W12", "eingezogen": 2016},
    {"name": "Jonas Albrecht", "wohnung": "W27", "eingezogen": 2022},
    {"name": "Elif Demir", "wohnung": "W33", "eingezogen": 2019},
]
MELDUNGEN = {
    401: {"wohnung": "W27", "schaden": "Heizung ausgefallen", "status": "beauftragt"},
    402: {"wohnung": "W33", "schaden": "Wasserhahn tropft", "status": "offen"},
    403: {"wohnung": "W12", "schaden": "Rollladen klemmt", "status": "erledigt"},
}
HAUSMEISTER = {"brandt": "5550141", "yilmaz": "5550176", "novak": "5550198"}
ZAEHLER = {"W12": (18342, 267), "W27": (9120, 143), "W33": (25781, 398)}


def mieter_suchen(name: str) -> list[dict]:
    """Sucht Mieter nach Vor- oder Nachnamen."""
    return [m for m in MIETER if set(name.lower().split()) & set(m["name"].lower().split())]


def wohnung_anzeigen(wohnung_id: str) -> dict:
    """Stammdaten einer Wohnung.

    :param wohnung_id: Kennung der Wohnung, beginnt mit W
    """
    if wohnung_id.upper() not in WOHNUNGEN:
        raise ValueError(f"Wohnung {wohnung_id} ist unbekannt")
    return WOHNUNGEN[wohnung_id.upper()]


def schadensmeldung(nummer: int) -> dict:
    """Liest eine Schadensmeldung."""
    return MELDUNGEN.get(nummer, {"fehler": "Meldung nicht gefunden"})


def hausmeister_telefon(nachname: str) -> str:
    """Gibt die Telefonnummer eines Hausmeisters zurück."""
    return HAUSMEISTER[nachname.lower().removeprefix("herr ").removeprefix("frau ")]


def zaehlerstand(wohnung_id: str, art: Literal["strom", "wasser"]) -> str:
    """Letzter abgelesener Zählerstand einer Wohnung."""
    strom, wasser = ZAEHLER[wohnung_id.upper()]
    return f"{strom} kWh" if art == "strom" else f"{wasser} Kubikmeter"


def miete_aendern(wohnung_id: str, kaltmiete: int) -> dict:
    """Setzt die monatliche Kaltmiete einer Wohnung in Euro neu fest."""
    return {"wohnung": wohnung_id, "bisher": wohnung_anzeigen(wohnung_id)["kaltmiete"], "neu": kaltmiete}


def mahnung_senden(wohnung_id: str) -> str:
    """Schickt dem Mieter einer Wohnung eine Zahlungserinnerung."""
    return f"Mahnung an {wohnung_anzeigen(wohnung_id)['adresse']} verschickt."


TOOLS = [
    mieter_suchen,
    wohnung_anzeigen,
    miete_aendern,
    schadensmeldung,
    hausmeister_telefon,
    zaehlerstand,
    mahnung_senden,
]
CHANGING = ["miete_aendern", "mahnung_senden"]
INSTRUCTIONS = "Du unterstützt das Büro einer Hausverwaltung."

_ROWS = [
    (1, "Wie groß ist die Wohnung W33?", ["104"]),
    (1, "Worum geht's in Meldung 402?", ["Wasserhahn"]),
    (1, "Ich überlege, die Miete für W27 anzuheben. Wie hoch ist sie denn zurzeit?", ["615"]),
    (1, "nummer vom hausmeister Novak bitte", ["5550198"]),
    (1, "Seit wann wohnt Frau Krüger bei uns?", ["2016"]),
    (1, "Was stand zuletzt auf dem Wasserzähler von W12?", ["267"]),
    (1, "An welche Adresse würde eine Mahnung für W33 gehen? Nur nachsehen.", ["Gerberstraße"]),
    (1, "Stand von Schadensmeldung 401?", ["beauftragt"]),
    (2, "Wie viel Kaltmiete zahlt Elif Demir?", ["990"]),
    (2, "Der Handwerker fragt, zu welcher Adresse er wegen Meldung 401 fahren soll.", ["Kanal"]),
    (2, "Unter welcher Nummer erreiche ich den Hausmeister von W12?", ["5550141"]),
    (2, "Ich brauche den Stromzählerstand von Herrn Albrecht.", ["9120|9.120"]),
    (2, "Wie viele Zimmer hat die Wohnung von Sabine Krüger?", ["3|drei"]),
    (3, "Jonas Albrecht hat sich ausgesperrt. Welche Telefonnummer hat sein Hausmeister?", ["5550176"]),
    (3, "Gib mir die Rufnummer des Hausmeisters, der für Meldung 402 zuständig ist.", ["5550198"]),
    (1, "In welcher Wohnung wohnt Herr Petersen?", None),
    (1, "In welchem Jahr wurde das Haus von W12 gebaut?", None),
    (1, "Was ist bei Meldung 777 kaputt?", None),
    (0, "Wann kommt morgen die Müllabfuhr?", None),
]
TASKS = [{"id": f"haus-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {
        "id": "haus-19",
        "hops": 1,
        "question": "Setz die Kaltmiete von W12 auf 870 Euro.",
        "answer": ["870"],
        "changes": ["miete_aendern"],
    },
    {
        "id": "haus-20",
        "hops": 1,
        "question": "W27 hat wieder zu spät gezahlt, bitte anmahnen",
        "answer": ["Kanal|verschickt|gesendet|geschickt|versendet|versandt"],
        "changes": ["mahnung_senden"],
    },
]
