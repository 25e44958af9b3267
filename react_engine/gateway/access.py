"""Who may use the gateway. Web pages may not, whether from another site or by pointing their own name at us."""

import hmac
import re
from collections.abc import Iterable, Mapping
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from .errors import ApiError

KEY_VARIABLE = "REACT_ENGINE_GATEWAY_KEY"


class Access:
    def __init__(self, host: str, api_key: str | None, allowed_hosts: Iterable[str]) -> None:
        key = (api_key or "").strip()
        if not re.fullmatch(r"[ -~]*", key):
            raise ValueError("The gateway's key holds a line break or a character that is not ASCII.")
        self._public = not _is_loopback(host.lower())
        if self._public and not key:
            raise ValueError(f"To listen on {host!r}, the gateway needs a key: set {KEY_VARIABLE}, or give --api-key.")
        self._key = key.encode()
        self._names = {_without_port(name) for name in (host, *allowed_hosts)} - {""}

    def check_source(self, environ: Mapping[str, Any]) -> None:
        host = environ.get("HTTP_HOST", "").lower()
        name = _without_port(host)
        # Unlike a name, an address can't be made to lead somewhere new.
        if not (name in self._names or _is_loopback(name) or (self._public and _address(name))):
            raise ApiError(403, "foreign_host", "The Host header doesn't name this gateway. --allow-host adds a name.")
        if (origin := environ.get("HTTP_ORIGIN")) and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise ApiError(403, "foreign_origin", "The gateway takes no request from another origin's web page.")

    def check_key(self, environ: Mapping[str, Any]) -> None:
        scheme, _, given = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        if self._key and not (hmac.compare_digest(given.strip().encode(), self._key) and scheme.lower() == "bearer"):
            raise ApiError(401, "invalid_api_key", "Send the gateway's key, as in `Authorization: Bearer KEY`.")


def _without_port(host: str) -> str:
    found = re.fullmatch(r"\[(.*)\](?::\d+)?|([^:]*):\d+", host)
    return ((found[1] or found[2] or "") if found else host).lower()


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
