"""The checks of a request's token, host, origin and size that the service and the proxies share."""

from functools import lru_cache
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from semantic.errors import Code, SemanticError

from .http_server import is_loopback


def bearer_secret(headers: dict[bytes, bytes]) -> bytes:
    scheme, _, secret = headers.get(b"authorization", b"").partition(b" ")
    return secret.strip() if scheme.lower() == b"bearer" else b""


@lru_cache(maxsize=100)
def names_loopback(host: bytes) -> bool:
    """Whether a Host header names this machine."""
    try:
        return b"@" not in host and is_loopback(urlsplit(f"//{host.decode('latin-1')}").hostname or "")
    except ValueError:
        return False


def check_host(headers: dict[bytes, bytes]) -> None:
    """Keeps out a page whose own name has been made to lead to this machine (DNS rebinding)."""
    if not names_loopback(headers.get(b"host", b"")):
        raise SemanticError(Code.FORBIDDEN, "without SEMANTIC_TOKEN, this service answers only as localhost")


def is_cross_origin(headers: dict[bytes, bytes]) -> bool:
    origin = headers.get(b"origin")
    if origin and origin.partition(b"://")[2] != headers.get(b"host", b""):
        return True
    return headers.get(b"sec-fetch-site") == b"cross-site"


def bounded(receive: Receive, headers: dict[bytes, bytes], limit: int) -> Receive:
    """Refuses a body that is declared too large at once, and one without a length when it has grown too large."""
    if int(headers.get(b"content-length", 0)) > limit:
        raise SemanticError(Code.TOO_LARGE, _too_large(limit))
    if b"transfer-encoding" not in headers:
        return receive
    left = limit

    async def counting() -> Message:
        nonlocal left
        message = await receive()
        if (left := left - len(message.get("body", b""))) < 0:
            # The one kind of error that FastAPI lets through while it reads a body.
            raise HTTPException(413, _too_large(limit))
        return message

    return counting


def _too_large(limit: int) -> str:
    return f"this body may hold at most {limit >> 20} MiB"
