"""How a proxy calls the server behind it: at one address, with no cookies, redirects, repeats or HTTP_PROXY."""

from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

from semantic.errors import Code, SemanticError

# Under the five seconds after which common servers close a connection, as a call that met a closing one would be lost.
KEEP_ALIVE_SECONDS = 2


def web_address(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL as error:
        raise SemanticError(Code.BAD_ARGUMENT, f"this is not a URL: {error}", text.rpartition("@")[2]) from None
    if url.userinfo:
        raise SemanticError(Code.BAD_ARGUMENT, "an address may not hold a user name or password")
    if url.scheme not in ("http", "https") or not url.host:
        raise SemanticError(Code.BAD_ARGUMENT, "an address starts with http:// or https:// and a host", text)
    return url


def same_origin(one: httpx.URL, other: httpx.URL) -> bool:
    """A redirect or a link may be followed only within one origin."""
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def upstream_transport() -> httpx.AsyncHTTPTransport:
    return httpx.AsyncHTTPTransport(limits=httpx.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS))


def upstream_client(timeout: float) -> httpx.AsyncClient:
    """All callers may share it. `timeout` is the longest silence, in seconds."""
    # With a transport of its own, httpx ignores HTTP_PROXY. One caller's session must not become the next one's.
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    return httpx.AsyncClient(transport=upstream_transport(), timeout=timeout, cookies=no_cookies)
