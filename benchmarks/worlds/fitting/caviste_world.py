"""A wine merchant's back office, in French: names, docstrings, records and questions."""

VINS = {
    204: {"nom": "Morgon", "millesime": 2021, "prix_eur": 17, "fournisseur": "Domaine Perrin"},
    318: {"nom": "Sancerre", "millesime": 2023, "prix_eur": 24, "fournisseur": "Maison Vatan"},
    452: {"nom": "Bandol", "millesime": 2018, "prix_eur": 39, "fournisseur": "Cave Estienne"},
}
STOCKS = {204: (46, "B3"), 318: (7, "A1"), 452: (112, "D9")}
FOURNISSEURS = {
    "Domaine Perrin": {"ville": "Villefranche", "delai_jours": 5, "contact": "Odile Perrin"},
    "Maison Vatan": {"ville": "Bourges", "delai_jours": 12, "contact": "Luc Marchand"},
    "Cave Estienne": {"ville": "Toulon", "delai_jours": 9, "contact": "Inès Roux"},
}
CLIENTS = {
    "Lefort": {"points_fidelite": 340, "derniere_reference": 452},
    "Nguyen": {"points_fidelite": 85, "derniere_reference": 318},
}


def _trouver(texte: str, table: dict) -> dict:
    for nom, fiche in table.items():
        if texte and (texte.lower() in nom.lower() or nom.lower() in texte.lower()):
            return fiche
    raise LookupError(f"« {texte} » est introuvable")


def chercher_vin(nom: str) -> list[dict]:
    """Recherche dans le catalogue par appellation."""
    return [{"reference": ref, "nom": vin["nom"]} for ref, vin in VINS.items() if vin["nom"].lower() in nom.lower()]


def fiche_vin(reference: int) -> dict:
    """Millésime, prix et fournisseur d'un vin."""
    return VINS[reference]


def stock(reference: int) -> dict:
    """Bouteilles restantes et leur casier."""
    return dict(zip(("bouteilles", "casier"), STOCKS[reference], strict=True))


def commander(reference: int, cartons: int) -> str:
    """Passe une commande de réassort."""
    return f"Commande envoyée : {cartons} cartons de {VINS[reference]['nom']}"


def fiche_fournisseur(nom: str) -> dict:
    """Coordonnées et délai de livraison."""
    return _trouver(nom, FOURNISSEURS)


def fiche_client(nom: str) -> dict:
    """Compte fidélité d'un client."""
    return _trouver(nom, CLIENTS)


def modifier_prix(reference: int, prix_eur: float) -> str:
    """Change le prix de vente."""
    return f"{VINS[reference]['nom']} : nouveau prix {prix_eur:g} €"


TOOLS = [chercher_vin, fiche_vin, stock, commander, fiche_fournisseur, fiche_client, modifier_prix]
CHANGING = ["commander", "modifier_prix"]
INSTRUCTIONS = "Tu aides les vendeurs d'une cave à vin. Réponds brièvement, en français."

_ROWS = [
    (1, "Il reste combien de bouteilles de la référence 204 ?", ["46"]),
    (1, "La 452, elle est à quel prix ?", ["39"]),
    (1, "Dans quel casier est rangée la référence 318 ?", ["A1"]),
    (1, "C'est quoi la référence du Bandol ?", ["452"]),
    (1, "Quel est le délai de livraison de Maison Vatan ?", ["12|douze"]),
    (1, "Qui est notre contact chez Cave Estienne ?", ["Roux"]),
    (1, "Combien de points de fidélité a Mme Lefort ?", ["340"]),
    (1, "Ne commande rien pour l'instant, dis-moi juste le stock de la 318.", ["7|sept"]),
    (1, "quel millésime pour la ref 204", ["2021"]),
    (2, "Combien coûte le Sancerre ?", ["24"]),
    (2, "On a encore combien de Bandol ?", ["112"]),
    (2, "Dans quelle ville est le fournisseur de la référence 204 ?", ["Villefranche"]),
    (2, "Comment s'appelle le dernier vin acheté par M. Nguyen ?", ["Sancerre"]),
    (2, "Où est rangé le Morgon ?", ["B3"]),
    (3, "En combien de jours peut-on être livré en Bandol ?", ["9|neuf"]),
    (1, "Quelle est la référence du Chablis ?", None),
    (1, "Combien de points a le client Dubois ?", None),
    (1, "Quel est le degré d'alcool de la référence 452 ?", None),
    (0, "À quelle heure passe le prochain bus ?", None),
]
_CHANGES = [
    ("Commande 4 cartons de la référence 318, s'il te plaît.", ["4|quatre"], "commander"),
    ("Passe la référence 204 à 19 euros.", ["19"], "modifier_prix"),
]
TASKS = [{"id": f"caviste-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {"id": f"caviste-{n}", "hops": 1, "question": q, "answer": a, "changes": [name]}
    for n, (q, a, name) in enumerate(_CHANGES, len(_ROWS))
]
