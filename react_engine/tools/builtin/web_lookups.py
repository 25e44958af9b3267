"""`wikipedia`, through MediaWiki's Action API, and `web_search`, through a SearXNG server."""

import re
from urllib.parse import urlsplit

from ..definition import Tool, ToolExample, tool
from .passages import leading, sentences, shortened
from .web import ServiceError, checked_url, get_json

SUMMARY_SIZE = 600
WEB_RESULTS = 3


def wikipedia(site: str = "en") -> Tool:
    """A tool that searches Wikipedia. `site` is a language code, or the address of another wiki's api.php."""
    if re.fullmatch(r"[a-z]{2,12}(?:-[a-z]+)*", site, re.I):
        site = f"https://{site.lower()}.wikipedia.org/w/api.php"
    url = checked_url(site, "a wiki (or give a language code, such as de)")

    def search(query: str) -> str:
        """Look up a subject on Wikipedia. The input is its name."""
        searching = {"action": "query", "generator": "search", "gsrsearch": query[:300], "gsrlimit": 4}
        extracting = {"prop": "extracts", "exintro": 1, "explaintext": 1, "exlimit": 4, "redirects": 1}
        reply = get_json("Wikipedia", url, {**searching, **extracting, "format": "json", "formatversion": 2})
        pages = [page for page in reply.get("query", {}).get("pages", ()) if page.get("extract")]
        if not pages:
            raise LookupError(f"Wikipedia has nothing on {shortened(query, 80)!r}; try other words")
        # The pages come in no order; `index` is each one's rank.
        best, *others = sorted(pages, key=lambda p: (p["title"].lower() != query.strip().lower(), p.get("index", 0)))
        lines = [f"{best['title']}: {' '.join(leading(sentences(best['extract']), SUMMARY_SIZE))}"]
        if others:
            lines.append("Other pages: " + "; ".join(page["title"] for page in others[:3]))
        return "\n".join(lines)

    example = ToolExample(
        "What kind of animal is a quokka?", "Quokka", "Quokka: The quokka is a small marsupial.", "a marsupial"
    )
    return tool(search, name="wikipedia", examples=[example], cache_ttl=3600, side_effects=False)


def web_search(url: str) -> Tool:
    """A tool that searches the web, or the news, through the SearXNG server at `url`."""
    parts = urlsplit(checked_url(url, "SearXNG"))
    endpoint = parts._replace(path=parts.path.rstrip("/").removesuffix("/search") + "/search").geturl()

    def search(query: str, news: bool = False) -> str:
        """Search the web, or the news. The input is a few keywords."""
        # To SearXNG these prefixes are commands, and "!!" would redirect the request to another site.
        words = " ".join(word.lstrip("!:<") for word in query[:300].split())
        try:
            reply = get_json(
                "SearXNG", endpoint, {"q": words, "format": "json", "categories": "news" if news else "general"}
            )
        except ServiceError as error:
            if error.status == 403:
                raise ServiceError("SearXNG refused (HTTP 403): add json to search.formats in its settings") from None
            raise
        answers = [each.get("answer") if isinstance(each, dict) else each for each in reply.get("answers") or ()]
        lines = [_tidy(answer, 200) for answer in answers[:1] if answer]
        for result in (reply.get("results") or [])[:WEB_RESULTS]:
            source = ", ".join(filter(None, [_tidy(result.get("url"), 100), (result.get("publishedDate") or "")[:10]]))
            lines.append(f"{_tidy(result.get('title'), 80)} ({source}): {_tidy(result.get('content'), 160)}")
        if lines:
            return "\n".join(lines)
        if reply.get("unresponsive_engines"):
            raise ServiceError("SearXNG found nothing, and some of its engines did not answer")
        raise LookupError(f"nothing found for {shortened(query, 80)!r}; try other words")

    example = ToolExample(
        "When does the Varnholt ferry leave?",
        "Varnholt ferry timetable",
        "Ferry times (https://example.org/ferry): The Varnholt ferry leaves at noon.",
        "at noon",
    )
    return tool(search, name="web_search", examples=[example], cache_ttl=300, side_effects=False)


def _tidy(text: object, size: int) -> str:
    return shortened(" ".join(str(text or "").split()), size)
