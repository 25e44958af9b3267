"""Where a server is, and the key that goes to it and nowhere else."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

KEY_VARIABLE = "REACT_ENGINE_API_KEY"
_PROVIDER_VARIABLES = {"https://api.openai.com": "OPENAI_API_KEY", "https://api.deepseek.com": "DEEPSEEK_API_KEY"}


@dataclass(frozen=True)
class Endpoint:
    origin: str  # scheme, host and port
    path: str
    key_variable: str
    authorization: str = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def is_local(self) -> bool:
        return bool(re.fullmatch(r"localhost|127[.\d]+|::1|0\.0\.0\.0", urlsplit(self.origin).hostname or ""))

    def quote(self, text: str) -> str:
        """A server's words, made fit for an error: no key, no control characters, one short line."""
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return " ".join("".join(char if char.isprintable() else " " for char in text[:2000]).split())[:500]


def find_endpoint(base_url: str, api_key: str | None) -> Endpoint:
    """Errors here never quote the URL or the key."""
    base_url = str(base_url).strip()
    try:
        url = urlsplit(base_url if "://" in base_url else f"http://{base_url}")
        valid = url.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", url.hostname or "") and url.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("the base URL is not an http or https address such as http://127.0.0.1:8080")
    if url.query or url.fragment:
        raise ValueError(f"the base URL can't hold ? or #: a key goes in api_key or {KEY_VARIABLE}")
    origin, path = f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}", url.path.rstrip("/")

    variable = _PROVIDER_VARIABLES.get(origin.removesuffix(":443"), KEY_VARIABLE)
    given = (api_key, os.environ.get(variable), os.environ.get(KEY_VARIABLE))
    key = next((key.strip() for key in given if key and key.strip()), "")
    if url.username and not api_key:
        user, password = unquote(url.username), unquote(url.password or "")
        login = b64encode(f"{user}:{password}".encode()).decode()
        return Endpoint(origin, path, variable, f"Basic {login}", (login, password or user))
    if not re.fullmatch(r"[ -~]*", key):
        raise ValueError("the API key holds a line break or a character that is not ASCII: copy it again")
    if not key and variable != KEY_VARIABLE:
        raise ValueError(f"{origin} needs a key: set {variable}, or give the base URL (--base-url) of another server")
    return Endpoint(origin, path, variable, f"Bearer {key}" if key else "", (key,) if key else ())
