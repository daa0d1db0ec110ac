"""The receiver's server: each call is sent once, to its one address, and waited for within bounds."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from importlib.metadata import version

import httpx

from semantic import limits
from semantic.errors import Code

from ..credentials import Secrets, UpstreamHeaders, expand_references, is_credential
from ..upstream_http import same_origin, upstream_transport, web_address
from .failures import NO_RETRY, ProxyError
from .forms import Pairs, write_urlencoded
from .routes import Route

_CONNECT_SECONDS = 10
_REDIRECTS = 5
_MAYBE_DONE = "The call was made once and not repeated, and the receiver may have acted on it"


class Upstream:
    """A path in `url` takes the place of the base path in the receiver's file, and a query goes with every call."""

    def __init__(self, url: str, headers: UpstreamHeaders, timeout: float) -> None:
        address, _, query = url.partition("?")
        self.url, self.headers, self.timeout = web_address(address), headers, timeout
        self.query: Pairs = []
        secrets = [*headers.secrets.values]
        for name, written in httpx.QueryParams(query).multi_items():
            value, filled_in = expand_references(written, f"{name} in the URL")
            self.query.append((name, value))
            secrets += [*filled_in, value] if is_credential(name) else filled_in
        self.secrets = Secrets(secrets)
        self._base_path = self.url.raw_path.decode().rstrip("/")
        agent = f"semantic-interop/{version('semantic-interop')}"
        self._own_headers = {"host": self.url.netloc.decode(), "user-agent": agent, "accept-encoding": "identity"}
        self._timeouts = {"connect": min(timeout, _CONNECT_SECONDS)}
        self.transport: httpx.AsyncBaseTransport = upstream_transport()

    def base_path(self, route: Route) -> str:
        return self._base_path or route.operation.base_path

    def without_own(self, query: Pairs) -> Pairs:
        own = {name for name, _ in self.query}
        return [pair for pair in query if pair[0] not in own]

    def request(self, method: str, path: str, query: Pairs, headers: dict[str, str], body: bytes) -> httpx.Request:
        """`path` starts with the base path."""
        pairs = self.without_own(query) + self.query if self.query else query
        target = (f"{path}?{write_urlencoded(pairs)}" if pairs else path).encode()
        if len(target) > limits.URL_LENGTH:
            raise ProxyError(414, Code.TOO_LARGE, "The receiver's URL would be too long; nothing was sent")
        headers = self._own_headers | headers
        if body or method not in ("GET", "HEAD", "DELETE"):
            headers["content-length"] = str(len(body))
        encoded = [(name.encode(), text.encode("latin-1")) for name, text in headers.items()]
        # The target goes as we encoded it. httpx would parse and normalise a URL again, which also costs more.
        extensions = {"timeout": self._timeouts, "target": target}
        return httpx.Request(method, self.url, headers=encoded, stream=httpx.ByteStream(body), extensions=extensions)

    async def send(self, request: httpx.Request) -> httpx.Response:
        """The caller closes the response. Only a GET is led on by a redirect, and only on the receiver's host."""
        for _ in range(_REDIRECTS):
            response = await self.transport.handle_async_request(request)
            if not (300 <= response.status_code < 400) or response.status_code == 304:
                return response
            await response.aclose()
            try:
                moved = self.url.copy_with(raw_path=request.extensions["target"]).join(response.headers["location"])
            except (KeyError, httpx.InvalidURL):
                break
            if request.method not in ("GET", "HEAD") or not same_origin(moved, self.url):
                break
            request.extensions["target"] = moved.raw_path
        cause = f"The receiver answered {response.status_code} with a redirect that the proxy does not follow"
        raise unusable_reply(request.method, f"{cause}; check the URL that the proxy was given. {_MAYBE_DONE}")

    async def chunks(self, response: httpx.Response) -> AsyncIterator[bytes]:
        """The body as it comes, with a bound on each silence."""
        chunks = body_chunks(response)
        while True:
            async with asyncio.timeout(self.timeout):
                chunk = await anext(chunks, None)
            if chunk is None:
                return
            yield chunk

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Words a failure to reach the receiver, without its address, and says whether the call went out."""
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "no connection could be made"
            raise ProxyError(502, Code.UNREACHABLE, f"The call was not sent to the receiver: {cause}") from None
        except TimeoutError:
            message = f"The receiver did not answer within {self.timeout:g} s. {_MAYBE_DONE}"
            raise ProxyError(504, Code.UPSTREAM_TIMEOUT, message, headers=NO_RETRY) from None
        except httpx.HTTPError:
            message = f"The connection to the receiver broke. {_MAYBE_DONE}"
            raise ProxyError(502, Code.UPSTREAM_BROKE_OFF, message, headers=NO_RETRY) from None


def body_chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    """Decompressed, for a server that compresses although we did not ask."""
    if "content-encoding" in response.headers or not isinstance(response.stream, httpx.AsyncByteStream):
        return response.aiter_bytes()
    return aiter(response.stream)


def unusable_reply(method: str, message: str) -> ProxyError:
    return ProxyError(unusable_status(method), Code.UNTRANSLATABLE_REPLY, message, headers=NO_RETRY)


def unusable_status(method: str) -> int:
    """Many SDKs repeat any call that gets a 5xx, and can't be told not to. None repeats one that gets 424."""
    return 502 if method in ("GET", "HEAD") else 424
