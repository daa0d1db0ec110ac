"""Turns the receiver's links, such as that to the next page, into links that lead back through the proxy."""

import hmac
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator
from contextlib import suppress
from secrets import token_bytes
from urllib.parse import SplitResult, quote, urljoin, urlsplit

from semantic._util.json_codec import read_json, write_json
from semantic.errors import Code
from semantic.model import Json
from semantic.model.operation import Location

from .call_reader import Incoming, read_call
from .call_writer import write_call
from .exchange import Exchange
from .failures import ProxyError, UnfitValueError
from .forms import Pairs, read_urlencoded, write_urlencoded
from .pairing import Crossing, Pairing
from .routes import PATH_SIGNS, Route
from .text_values import as_text, typed
from .upstream import Upstream

PAGE_KEY = "semantic-page"
"""The parameter that carries a link of the receiver's for which the sender has no words."""

_LINK = re.compile(r"<([^<>]*)>((?:\s*;\s*[\w*-]+(?:\s*=\s*(?:\"[^\"]*\"|[^\s;,\"]*))?)*)")
_PAGING = re.compile(r"rel\s*=\s*\"?[^\";]*\b(?:next|prev|previous|first|last)\b", re.IGNORECASE)
_PAGING_KEY = re.compile(r"next|prev|^(?:first|last)(?:_?page)?(?:_?(?:url|uri|link))?$", re.IGNORECASE)
_LINK_KEY = re.compile(r"(?:url|uri|href|link|self|location)$", re.IGNORECASE)
_IN_URL = (Location.PATH, Location.QUERY)


class Links:
    """With a `token`, a link that one proxy signed holds for every other that has this token."""

    def __init__(self, pairing: Pairing, upstream: Upstream, token: str | None) -> None:
        self._pairing, self._upstream = pairing, upstream
        self._key = token.encode() if token else token_bytes(32)
        self._host = upstream.url.netloc.decode()
        self._readable: dict[Route, list[Crossing]] = {}
        for crossing in pairing.crossings.values():
            if crossing.ours.operation.method == crossing.theirs.operation.method == "GET":
                self._readable.setdefault(crossing.theirs, []).append(crossing)

    def in_header(self, header: str, exchange: Exchange) -> str:
        """A Link header with those of its links that can lead back."""
        links = (
            (self.lead_back(url, exchange, is_page=bool(_PAGING.search(rest))), rest)
            for url, rest in _LINK.findall(header)
        )
        return ", ".join(f"<{url}>{rest}" for url, rest in links if url)

    def may_be_in(self, body: bytes, exchange: Exchange) -> bool:
        last_segment = exchange.sent_path.rpartition("/")[2]
        return self._host.encode() in body or f"{last_segment}?".encode() in body

    def in_content(self, content: Json, exchange: Exchange, key: str = "") -> Json:
        """Only a value whose key says that it is a link changes, never a user's text."""
        if isinstance(content, dict):
            # In `{"next": {"href": …}}`, it is the outer key that says where the link leads.
            outer = key if _PAGING_KEY.search(key) else ""
            return {
                name: self.in_content(each, exchange, outer if name == "href" and outer else name)
                for name, each in content.items()
            }
        if isinstance(content, list):
            return [self.in_content(each, exchange, key) for each in content]
        if not (isinstance(content, str) and content.startswith(("http://", "https://", "/"))):
            return content
        is_page = bool(_PAGING_KEY.search(key)) and "?" in content
        if not (is_page or _LINK_KEY.search(key)):
            return content
        url = self.lead_back(content, exchange, is_page=is_page)
        return content if url is None else url.removeprefix(exchange.origin) if content.startswith("/") else url

    def lead_back(self, link: str, exchange: Exchange, *, is_page: bool = False) -> str | None:
        """None for a link that is no page, and that no paired operation serves."""
        try:
            url = urlsplit(urljoin(f"{self._upstream.url.scheme}://{self._host}{exchange.sent_path}", link))
            query = self._upstream.without_own(read_urlencoded(url.query.encode()))
        except (ValueError, UnfitValueError):
            return None
        query = [pair for pair in query if not self._upstream.secrets.occur_in(pair[1])]
        # A server may know itself by another name. Its page of the same path is asked for at the name that we know.
        is_theirs = url.netloc == self._host or (is_page and url.path == exchange.sent_path)
        if is_theirs and (target := next(self._in_our_words(url, query, exchange), None)):
            return exchange.origin + exchange.served_base + target
        if not is_page:
            return None
        path = quote(url.path, safe=PATH_SIGNS)
        page = urlsafe_b64encode(write_json([path, query] if is_theirs else None).encode()).decode().rstrip("=")
        keys = exchange.crossing.ours.keys_in_query
        ours = [pair for pair in exchange.incoming.query if pair[0] not in keys]
        signed = write_urlencoded([*ours, (PAGE_KEY, f"{page}.{self._signature(page, exchange)}")])
        return f"{exchange.origin}{exchange.served_path}?{signed}"

    def page_of(self, signed: str, exchange: Exchange) -> tuple[str, Pairs]:
        """The path and query that the receiver gave in a link. The call around it must be the one that got it."""
        page, _, signature = signed.partition(".")
        if not hmac.compare_digest(signature.encode(), self._signature(page, exchange).encode()):
            detail = "This paging link was changed, or is from before the proxy started; begin at the first page"
            raise ProxyError(400, Code.BAD_REQUEST, detail)
        if (link := read_json(urlsafe_b64decode(f"{page}=="))) is None:
            detail = "The receiver's link to this page leads to another host, where the proxy does not follow it"
            raise ProxyError(424, Code.UNTRANSLATABLE_REPLY, detail)
        return link[0], [(name, value) for name, value in link[1]]

    def _signature(self, page: str, exchange: Exchange) -> str:
        signed = write_json([PAGE_KEY, page, exchange.crossing.theirs.concept.iri, exchange.translated])
        return hmac.new(self._key, signed.encode(errors="replace"), "sha256").hexdigest()[:32]

    def _in_our_words(self, url: SplitResult, query: Pairs, exchange: Exchange) -> Iterator[str]:
        """The sender's paths and queries that the gate translates into just this link."""
        base = self._upstream.base_path(exchange.crossing.theirs)
        found = url.path.startswith(f"{base}/") and self._pairing.theirs.find("GET", url.path.removeprefix(base))
        if not found:
            return
        for crossing in sorted(self._readable.get(found[0], ()), key=lambda each: each is not exchange.crossing):
            with suppress(UnfitValueError):
                wanted = read_call(crossing.theirs, Incoming(found[1], query))
                for start in _starts(crossing, wanted, exchange):
                    if (fields := self._completed(crossing, start, wanted)) is not None:
                        call = write_call(crossing.ours, fields, self._pairing.ours)
                        yield call.path + (f"?{write_urlencoded(call.query)}" if call.query else "")

    def _completed(self, crossing: Crossing, fields: dict[str, Json], wanted: dict[str, Json]) -> Json:
        """Tries each value that differs in each parameter of the sender's query. None unless all then agree."""
        ours, got = crossing.ours, self._url_fields(crossing, fields)
        for name, value in wanted.items():
            for parameter in ours.places[Location.QUERY] if got.get(name) != value else ():
                same = value if isinstance(value, list | dict) else as_text(value, name)
                trial = fields | {parameter.field: typed(same, ours.type_of(parameter.field), ours.ontology)}
                if (outcome := self._url_fields(crossing, trial)).get(name) == value:
                    fields, got = trial, outcome
                    break
        return fields if got == wanted else None

    def _url_fields(self, crossing: Crossing, fields: dict[str, Json]) -> dict[str, Json]:
        verdict = self._pairing.translator.translate(fields, crossing.ours.concept)
        places = crossing.theirs.parameters
        delivered = (verdict.content or {}).items()
        return {name: value for name, value in delivered if name in places and places[name].location in _IN_URL}


def _starts(crossing: Crossing, wanted: dict[str, Json], exchange: Exchange) -> Iterator[dict[str, Json]]:
    """Calls from which to look for the link's: this one, and ones with the link's path values in their order."""
    if crossing is exchange.crossing:
        yield exchange.fields
    ours, theirs = crossing.ours, crossing.theirs
    names, values = ours.path_fields, [as_text(wanted[name], name) for name in theirs.path_fields if name in wanted]
    known = {name: exchange.fields[name] for name in names if name in exchange.fields}
    for count in (len(values), 1):
        last = zip(names[::-1], values[::-1][:count], strict=False)
        yield known | {name: typed(text, ours.type_of(name), ours.ontology) for name, text in last}
