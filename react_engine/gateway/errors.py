"""Failures, in the shape that OpenAI's clients understand."""

from typing import Any


class ApiError(Exception):
    """`param` is the path of the request's field that is at fault."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param

    def to_dict(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}

    @property
    def headers(self) -> list[tuple[str, str]]:
        if self.status == 401:
            return [("WWW-Authenticate", "Bearer")]
        if self.status == 429:
            return [("Retry-After", "1")]
        # OpenAI's clients try a 5xx twice more, but our own retries and corrections are spent by now.
        return [("X-Should-Retry", "false")]


class TooLong(ApiError):
    def __init__(self, context_size: int | None) -> None:
        size = f" of {context_size} tokens" if context_size else ""
        message = (
            f"The messages, the tools and the reply would exceed this model's maximum context length{size}. "
            "Send less, or serve the model with a larger context."
        )
        super().__init__(400, "context_length_exceeded", message, "messages")


class ClientGone(ApiError):
    """Only the log will see this one."""

    def __init__(self) -> None:
        super().__init__(408, "client_gone", "The client left, so its request was dropped.")


def invalid(param: str, rule: str) -> ApiError:
    return ApiError(400, "invalid_value", f"`{param}` {rule}.", param)


def unsupported(param: str, advice: str) -> ApiError:
    return ApiError(400, "unsupported_parameter", f"`{param}` is not supported: {advice}.", param)
