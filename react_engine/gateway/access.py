"""Who may use the gateway. A web page may not, unless its origin is named, nor by pointing its own name at us."""

import hmac
import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

from werkzeug import Request

from .errors import ApiError

KEY_VARIABLE = "REACT_ENGINE_GATEWAY_KEY"


class Access:
    def __init__(self, host: str, api_key: str | None, hosts: Iterable[str], origins: Iterable[str]) -> None:
        self._key, self._public = (api_key or "").strip().encode(), not _is_loopback(host.lower())
        if not re.fullmatch(rb"[ -~]*", self._key):
            raise ValueError("The gateway's key holds a line break or a character that is not ASCII.")
        if self._public and not self._key:
            raise ValueError(f"To listen on {host!r}, the gateway needs a key: set {KEY_VARIABLE}, or give --api-key.")
        self._names = {_without_port(name) for name in (host, *hosts)} - {""}
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        if unfit := [origin for origin in self._origins if not re.fullmatch(r"[\w+.-]+://[^\s/*?#]+", origin)]:
            raise ValueError(f"{unfit[0]!r} is no origin. Name one site, as in http://localhost:3000.")

    def check_source(self, request: Request) -> None:
        host, origin = request.headers.get("Host", "").lower(), (request.origin or "").lower()
        name = _without_port(host)
        # Unlike a name, an address can't be made to lead somewhere new.
        if not (name in self._names or _is_loopback(name) or (self._public and _address(name))):
            raise ApiError(403, "foreign_host", "The Host header doesn't name this gateway. --allow-host adds a name.")
        if origin not in ("", f"http://{host}", f"https://{host}", *self._origins):
            raise ApiError(403, "foreign_origin", "This web page may not use the gateway. --allow-origin lets it in.")

    def check_key(self, request: Request) -> None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        given = (token if scheme.lower() == "bearer" else "", request.headers.get("X-Api-Key", ""))
        if self._key and not any(hmac.compare_digest(key.strip().encode(), self._key) for key in given):
            raise ApiError(401, "invalid_api_key", "Send the key, as `Authorization: Bearer KEY` or `x-api-key: KEY`.")

    def cors_headers(self, request: Request) -> dict[str, str]:
        """Return the headers that let an allowed page send its request, and read the reply."""
        if not (request.origin and request.origin.lower() in self._origins):
            return {}
        return {
            "Access-Control-Allow-Origin": request.origin,
            "Access-Control-Allow-Methods": "GET, POST",
            "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", ""),
            "Access-Control-Allow-Private-Network": "true",
            "Access-Control-Expose-Headers": "Retry-After, X-Should-Retry",
            "Vary": "Origin",
        }


def _without_port(host: str) -> str:
    found = re.fullmatch(r"\[(.*)\](?::\d+)?|([^:]*):\d+", host)
    return ((found[1] or found[2] or "") if found else host).lower()


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _address(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    return None
