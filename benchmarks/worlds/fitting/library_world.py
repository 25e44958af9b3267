"""A lending library: a class's methods with Google-style docstrings, ids that need a search first, errors raised."""

BOOKS = {
    "B-2041": {"title": "The Salt Road", "author": "Ines Marlow", "year": 1998, "shelf": "F12", "pages": 412},
    "B-3177": {"title": "Winter Bees", "author": "Kofi Adjei", "year": 2015, "shelf": "N3", "pages": 188},
    "B-4902": {"title": "A Map of Small Rivers", "author": "Hana Sato", "year": 2007, "shelf": "T7", "pages": 264},
    "B-5568": {"title": "Glass Harbour", "author": "Pavel Drozd", "year": 2021, "shelf": "F4", "pages": 530},
}
MEMBERS = {
    7310: {"name": "Maya Lindqvist", "email": "maya.l@example.org", "fines_eur": 0},
    7455: {"name": "George Okafor", "email": "gokafor@example.org", "fines_eur": 12},
    7628: {"name": "Ruth Abelson", "email": "ruth@example.net", "fines_eur": 3},
}
LOANS = [
    {"book_id": "B-2041", "card": 7455, "days_left": 2},
    {"book_id": "B-3177", "card": 7310, "days_left": 16},
    {"book_id": "B-5568", "card": 7628, "days_left": 9},
]
HOURS = {"monday": "closed", "saturday": "10:00-14:00", "sunday": "closed", "thursday": "9:00-20:00"}


class Library:
    def search_catalog(self, query: str, limit: int = 5) -> list[dict]:
        """Search the catalog by title or author.

        Args:
            query: Words from the title or from the author's name.
            limit: The most results to return.
        """
        words = set(query.lower().split()) - {"the", "a", "of", "by"}
        return [
            {"book_id": key, "title": book["title"]}
            for key, book in BOOKS.items()
            if words & set(f"{book['title']} {book['author']}".lower().split())
        ][:limit]

    def get_book(self, book_id: str) -> dict:
        """Return the full catalog entry of a book.

        Args:
            book_id: Catalog id, e.g. "B-1000".
        """
        if book_id not in BOOKS:
            raise ValueError(f"Invalid book id: {book_id}")
        return BOOKS[book_id]

    def get_member(self, card: int) -> dict:
        """Return a member's account.

        Args:
            card: Library card number.
        """
        return MEMBERS[card]

    def list_loans(self, card: int | None = None, book_id: str | None = None) -> list[dict]:
        """List current loans, optionally filtered by member or by book.

        Args:
            card: Only this member's loans.
            book_id: Only the loans of this book.
        """
        return [loan for loan in LOANS if card in (None, loan["card"]) and book_id in (None, loan["book_id"])]

    def opening_hours(self, weekday: str) -> str:
        """Opening hours on a day of the week."""
        if weekday.lower() in ("tuesday", "wednesday", "friday"):
            return "9:00-17:30"
        return HOURS[weekday.lower()]

    def renew_loan(self, book_id: str, days: int = 14) -> dict:
        """Extend the loan of a book.

        Args:
            book_id: Catalog id of the borrowed book.
            days: Days to add.
        """
        loans = self.list_loans(book_id=book_id)
        if not loans:
            raise ValueError(f"{book_id} is not on loan")
        return {"book_id": book_id, "renewed": True, "days_left": loans[0]["days_left"] + days}

    def waive_fines(self, card: int) -> str:
        """Cancel all outstanding fines of a member."""
        return f"Waived {MEMBERS[card]['fines_eur']} EUR for {MEMBERS[card]['name']}."


_desk = Library()
TOOLS = [
    _desk.search_catalog,
    _desk.get_book,
    _desk.get_member,
    _desk.list_loans,
    _desk.opening_hours,
    _desk.renew_loan,
    _desk.waive_fines,
]
CHANGING = ["renew_loan", "waive_fines"]
INSTRUCTIONS = "You help the staff at the front desk of a public library."

_ROWS = [
    (1, "Who wrote B-4902?", ["Sato"]),
    (1, "whose card is 7628", ["Ruth"]),
    (1, "When do we close on Thursdays?", ["20:00|8 pm|8pm|8:00 pm"]),
    (1, "Card 7455 wants his fines waived. Before I decide, how much does he owe?", ["12"]),
    (1, "Do we have anything by Kofi Adjei?", ["Winter Bees"]),
    (1, "How many days are left on B-5568 before it needs renewing?", ["9|nine"]),
    (1, "I need an email address for member 7310.", ["maya.l@example.org"]),
    (1, "catalog id for Glass Harbour?", ["B-5568"]),
    (2, "A lady here is looking for A Map of Small Rivers. Which shelf do I send her to?", ["T7"]),
    (2, "What year did The Salt Road come out?", ["1998"]),
    (2, "What's the title of the book that card 7310 has out?", ["Winter Bees"]),
    (2, "Name of the person who borrowed B-2041, please", ["George|Okafor"]),
    (2, "How long is Pavel Drozd's novel, in pages?", ["530"]),
    (3, "Who has Glass Harbour at the moment? I need the name.", ["Ruth"]),
    (3, "Get me the email of whoever borrowed The Salt Road.", ["gokafor@example.org"]),
    (1, "Which shelf is Moby Dick on?", None),
    (1, "What's the phone number of member 7455?", None),
    (1, "How much does card 9001 owe?", None),
    (0, "What's the wifi password in the reading room?", None),
]
TASKS = [{"id": f"library-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {
        "id": "library-19",
        "hops": 1,
        "question": "Renew B-3177 for 7 more days.",
        "answer": ["23|7|seven"],
        "changes": ["renew_loan"],
    },
    {
        "id": "library-20",
        "hops": 1,
        "question": "let card 7628 off her fines",
        "answer": ["3|Ruth|waived"],
        "changes": ["waive_fines"],
    },
]
