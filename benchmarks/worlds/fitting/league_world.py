"""An amateur football league's chat bot: results are lines of text, and a miss is a message and no exception."""

from enum import Enum


class Card(Enum):
    YELLOW = "yellow"
    RED = "red"


TEAMS = {
    "Otters": {"points": 34, "coach": "Dana Whitlock", "ground": "Ferry Meadow", "next": "Kestrels on 14 March"},
    "Kestrels": {"points": 29, "coach": "Idris Bello", "ground": "Quarry Park", "next": "Otters on 14 March"},
    "Badgers": {"points": 17, "coach": "Sofia Marin", "ground": "Tannery Field", "next": "Herons on 21 March"},
    "Herons": {"points": 41, "coach": "Pete Lomax", "ground": "Saltmarsh Rec", "next": "Badgers on 21 March"},
}
PLAYERS = {
    "Nico Vance": ("Otters", "striker", 13),
    "Amara Diallo": ("Herons", "winger", 16),
    "Joel Sandberg": ("Badgers", "goalkeeper", 0),
    "Mina Park": ("Kestrels", "defender", 4),
}
GROUNDS = {
    "Ferry Meadow": ("grass", 60),
    "Quarry Park": ("artificial turf", 25),
    "Tannery Field": ("gravel", 12),
    "Saltmarsh Rec": ("grass", 85),
}


def _match(name: str, known: dict) -> str | None:
    return next((key for key in known if name and (name.lower() in key.lower() or key.lower() in name.lower())), None)


def standings() -> str:
    """The league table."""
    ranked = sorted(TEAMS, key=lambda team: -TEAMS[team]["points"])
    return "\n".join(f"{place}. {team} {TEAMS[team]['points']} pts" for place, team in enumerate(ranked, 1))


def team_page(team: str) -> str:
    """Coach and home ground of a team."""
    key = _match(team, TEAMS)
    return f"{key}: coached by {TEAMS[key]['coach']}, home ground {TEAMS[key]['ground']}" if key else "No such team."


def next_fixture(team: str) -> str:
    """A team's next match."""
    key = _match(team, TEAMS)
    return f"{key} play {TEAMS[key]['next']}" if key else "No such team."


def player_card(name: str) -> str:
    """Team, position and goals this season."""
    key = _match(name, PLAYERS)
    return "{}: {}, {}, {} goals".format(key, *PLAYERS[key]) if key else f"Nobody called {name} is registered."


def ground_facts(ground: str) -> str:
    """Surface and parking at a ground."""
    key = _match(ground, GROUNDS)
    return "{}: {}, {} parking spaces".format(key, *GROUNDS[key]) if key else "Unknown ground."


def book_player(name: str, card: Card) -> str:
    """Record a card against a player."""
    return f"{card.value} card recorded for {name}"


def report_score(home: str, away: str, home_goals: int, away_goals: int) -> str:
    """Enter a final result."""
    return f"Saved: {home} {home_goals}-{away_goals} {away}"


TOOLS = [standings, team_page, next_fixture, player_card, ground_facts, book_player, report_score]
CHANGING = ["book_player", "report_score"]

_ROWS = [
    (1, "who's top of the league?", ["Herons"]),
    (1, "How many points have the Kestrels got", ["29"]),
    (1, "Who coaches the Badgers these days?", ["Marin"]),
    (1, "When do Otters play next?", ["14|14th"]),
    (1, "How many has Amara Diallo scored?", ["16"]),
    (1, "What position is Joel Sandberg?", ["goalkeeper"]),
    (1, "Do I need studs at Quarry Park, what's the surface?", ["artificial"]),
    (1, "Is there much parking at Saltmarsh Rec?", ["85"]),
    (1, "Which side is Mina Park on?", ["Kestrels"]),
    (2, "Who is Nico Vance's coach?", ["Whitlock"]),
    (2, "What surface do the Badgers play their home games on?", ["gravel"]),
    (2, "When is Amara Diallo's next game?", ["21|21st"]),
    (2, "Who coaches the team at the bottom of the table?", ["Marin"]),
    (2, "how many cars can park at the Otters' ground", ["60"]),
    (3, "What's the pitch made of at Mina Park's home ground?", ["artificial"]),
    (1, "How many goals has Rui Costa got?", None),
    (1, "When do the Foxes play next?", None),
    (1, "How old is Nico Vance?", None),
    (0, "What do I owe for this season's subs?", None),
]
_CHANGES = [
    ("Ref here. Yellow for Mina Park please.", ["yellow"], "book_player"),
    ("Full time: Otters 3, Herons 1, Otters at home. Put it in.", ["3", "1"], "report_score"),
]
TASKS = [{"id": f"league-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {"id": f"league-{n}", "hops": 1, "question": q, "answer": a, "changes": [name]}
    for n, (q, a, name) in enumerate(_CHANGES, len(_ROWS))
]
