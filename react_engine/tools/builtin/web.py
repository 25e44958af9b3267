"""Fetch JSON for the tools that use a web service."""

import json
from typing import Any
from urllib.parse import urlsplit

from .passages import shortened

TIMEOUT = 10.0
MAX_BYTES = 5_000_000


class ServiceError(RuntimeError):
    """The service failed, so other input would not help. The message never holds the address, which may hold a key."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def checked_url(url: str, service: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"the address of {service} must start with http:// or https://")
    return url


def get_json(service: str, url: str, parameters: dict[str, Any]) -> dict[str, Any]:
    import requests

    body = bytearray()
    try:
        headers = {"User-Agent": "react-engine (a tool for a language model)", "Accept": "application/json"}
        with requests.get(url, parameters, headers=headers, timeout=TIMEOUT, stream=True) as response:
            for chunk in response.iter_content(65536):
                body += chunk
                if len(body) > MAX_BYTES:
                    raise ServiceError(f"{service} sent more than {MAX_BYTES // 10**6} MB")
    except requests.RequestException as error:
        raise ServiceError(f"{service} could not be reached ({type(error).__name__})") from None
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        reply = None
    if not response.ok or (isinstance(reply, dict) and reply.get("error")):
        raise ServiceError(f"{service} failed (HTTP {response.status_code}){_reason(reply)}", response.status_code)
    if not isinstance(reply, dict):
        raise ServiceError(f"{service} did not answer in JSON")
    return reply


def _reason(reply: Any) -> str:
    if not isinstance(reply, dict):
        return ""
    error = reply.get("error")
    reason = reply.get("reason") or (error.get("info") if isinstance(error, dict) else error)
    return f": {shortened(reason, 200)}" if isinstance(reason, str) else ""
