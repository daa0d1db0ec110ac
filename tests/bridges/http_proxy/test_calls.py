"""A call is read as the sender's file says, gated, and written as the receiver's says."""

from email import message_from_bytes, policy
from urllib.parse import parse_qsl

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from semantic.bridges.http.call_reader import Incoming, read_call
from semantic.bridges.http.call_writer import write_call
from semantic.bridges.http.failures import UnfitValueError
from semantic.bridges.http.forms import read_urlencoded, write_urlencoded
from semantic.bridges.http.routes import RouteTable
from tests.bridges.http_proxy.rig import (
    FLAG,
    FORM,
    INTEGER,
    JSON,
    MULTIPART,
    NUMBER,
    TEXT,
    api,
    array,
    content,
    operation,
    pair_of,
    parameter,
    proxied,
    record,
)

SHOP = api(
    "shop",
    {
        "POST /shelves/{shelf}/items": operation(
            "add",
            parameter("shelf", "path"),
            parameter("tags", "query", array(TEXT)),
            parameter("X-Urgent", "header", FLAG),
            body=content(record(note=TEXT, bin=TEXT, weight=NUMBER | {"x-unit": "kg"})),
        ),
        "POST /shelves/spare/items": operation("add_spare"),
    },
    "/v1",
)
DEPOT = api(
    "depot",
    {
        "PUT /bins/{bin}": operation(
            "add",
            parameter("bin", "path"),
            parameter("tags", "query", array(TEXT), explode=False),
            parameter("weight", "query", INTEGER | {"x-unit": "g"}),
            parameter("X-Note", "header"),
            body=content(record(shelf=TEXT, urgent=FLAG)),
        ),
        "PUT /bins/all": operation("empty_all"),
        "PUT /bins/{bin}/lock": operation("lock", parameter("bin", "path")),
    },
    "/api",
)
PAIR = pair_of(
    SHOP, DEPOT, "[{from: add, to: add, rules: [{from: /note, to: /X-Note}, {from: /X-Urgent, to: /urgent}]}]"
)
ADD = "/v1/shelves/s/items"


@pytest.fixture(scope="module")
def served():
    with proxied(PAIR) as both:
        yield both


@pytest.fixture
def rig(served):
    served[1].calls.clear()
    return served


@pytest.mark.parametrize("base", ["/v1", ""])
def test_each_value_moves_to_its_place(rig, base):
    client, receiver = rig
    body = {"note": "a b", "bin": "é/1 ?#%", "weight": 1.5}
    answer = client.post(f"{base}/shelves/a%2Fb/items?tags=x%26y&tags=z+z", json=body, headers={"x-urgent": "true"})
    [call] = receiver.calls
    assert (answer.status_code, call.method) == (204, "PUT")
    assert call.target == "/api/bins/%C3%A9%2F1%20%3F%23%25?tags=x%26y,z%20z&weight=1500"
    assert (call.headers["x-note"], call.json()) == ("a b", {"shelf": "a/b", "urgent": True})


@pytest.mark.parametrize(
    ("suffix", "target"), [("/", "/api/bins/b"), ("/api", "/api/bins/b"), ("/x/y/", "/x/y/bins/b")]
)
def test_a_path_in_the_url_replaces_the_base_path(suffix, target):
    with proxied(PAIR, suffix=suffix) as (client, receiver):
        client.post(ADD, json={"bin": "b"})
    assert receiver.calls[0].target == target


@pytest.mark.parametrize(
    ("query", "body", "code", "path"),
    [
        *(("", {"bin": each}, "out-of-range", "/bin") for each in ("..", ".", "", "../x", "a\\..", "..;", "a\nb")),
        ("", {"bin": "all"}, "out-of-range", "/bin"),
        ("", {"bin": "b/lock"}, "out-of-range", "/bin"),
        *(("", {"bin": "b", "note": each}, "out-of-range", "/note") for each in ("a\r\nX-Admin: 1", " a", "é")),
        ("?tags=a,b", {"bin": "b"}, "wrong-type", "/tags"),
        ("", {"bin": "b", "weight": 0.0001}, "precision-loss", "/weight"),
        ("?weight=1", {"bin": "b"}, "unknown-field", "/weight"),
        ("", {"bin": "b", "shelf": "other"}, "unknown-field", "/shelf"),
        ("?tags=%FF", {"bin": "b"}, "malformed-message", ""),
        ("", [], "wrong-type", ""),
    ],
)
def test_a_rejected_call_reaches_nobody(rig, query, body, code, path):
    client, receiver = rig
    answer = client.post(ADD + query, json=body)
    assert (answer.status_code, receiver.calls) == (422, [])
    assert [(each["code"], each["path"]) for each in answer.json()["problems"]] == [(code, path)]
    assert code in answer.json()["message"] == answer.json()["error"]["message"]


@pytest.mark.parametrize(
    ("method", "path", "options", "status"),
    [
        ("POST", "/v1/shelves/spare/items", {"json": {"bin": "b"}}, 422),
        ("POST", "/api/bins/b", {}, 404),
        ("DELETE", ADD, {}, 405),
        ("POST", ADD, {"content": '{"bin": "a", "bin": "b"}'}, 422),
        ("POST", ADD, {"content": "<a/>", "headers": {"content-type": "text/xml"}}, 415),
        ("POST", ADD, {"json": {"bin": "b"}, "headers": {"content-encoding": "gzip"}}, 415),
        ("POST", ADD, {"json": {"bin": "b"}, "headers": {"x-http-method-override": "DELETE"}}, 400),
        ("POST", ADD, {"json": {"bin": "b"}, "headers": {"origin": "https://page.example"}}, 403),
        ("POST", ADD, {"json": {"bin": "b" * 70_000}}, 414),
    ],
)
def test_what_is_not_paired_or_not_readable_reaches_nobody(rig, method, path, options, status):
    client, receiver = rig
    assert (client.request(method, path, **options).status_code, receiver.calls) == (status, [])


ORDER = record(
    count=INTEGER, code=TEXT, tags=array(TEXT), lines=array(record(sku=TEXT, gift=FLAG)), meta=record(a=TEXT)
)
AS_JSON = {"count": 7, "code": "007", "tags": ["x"], "lines": [{"sku": "a&b", "gift": True}], "meta": {"a": "1"}}
AS_FORM = "count=7&code=007&tags=x&lines[0][sku]=a%26b&lines[0][gift]=true&meta[a]=1"


def orders(one, other, schema=ORDER):
    sides = (
        api(name, {"POST /o": operation("o", body=content(schema, kind))}) for name, kind in (("a", one), ("b", other))
    )
    return pair_of(*sides)


def test_a_form_with_nested_keys_is_read_by_its_schema():
    with proxied(orders(FORM, JSON)) as (client, receiver):
        forms = [AS_FORM, AS_FORM.replace("tags", "tags[]"), "count=1&count=2", "lines[1][sku]=a", "meta=1&meta[a]=1"]
        statuses = [client.post("/o", content=each, headers={"content-type": FORM}).status_code for each in forms]
    assert statuses == [204, 204, 422, 422, 422]
    assert [call.json() for call in receiver.calls] == [AS_JSON, AS_JSON]


def test_a_form_is_written_with_nested_keys_and_never_loses_an_empty_list():
    with proxied(orders(JSON, FORM)) as (client, receiver):
        assert [client.post("/o", json=each).status_code for each in (AS_JSON, {"tags": []})] == [204, 422]
    assert [parse_qsl(call.body.decode()) for call in receiver.calls] == [parse_qsl(AS_FORM)]


UPLOAD = record(file=TEXT | {"format": "binary"}, count=INTEGER, meta=record(a=INTEGER))
BYTES = bytes(range(256)) + b"\r\n--\r\n"


def parts_of(call):
    form = message_from_bytes(
        f"Content-Type: {call.headers['content-type']}\r\n\r\n".encode() + call.body, policy=policy.HTTP
    )
    return [(each.get_filename(), each.get_content_type(), each.get_payload(decode=True)) for each in form.iter_parts()]


def test_a_file_keeps_its_bytes_name_and_type():
    with proxied(orders(MULTIPART, MULTIPART, UPLOAD)) as (client, receiver):
        client.post("/o", data={"count": "2", "meta": '{"a": 1}'}, files={"file": ("a.png", BYTES, "image/png")})
        cut_off = client.post("/o", content="--b\r\n", headers={"content-type": f"{MULTIPART}; boundary=b"})
    assert parts_of(*receiver.calls) == [
        (None, "text/plain", b"2"),
        (None, JSON, b'{"a":1}'),
        ("a.png", "image/png", BYTES),
    ]
    assert "cut off" in cut_off.json()["message"]


def test_a_file_and_json_exchange_only_text():
    with proxied(orders(MULTIPART, JSON, UPLOAD)) as (client, receiver):
        assert [client.post("/o", files={"file": each}).status_code for each in ("é".encode(), BYTES)] == [204, 422]
    assert [call.json() for call in receiver.calls] == [{"file": "é"}]
    with proxied(orders(JSON, MULTIPART, UPLOAD)) as (client, receiver):
        client.post("/o", json={"file": "é"})
    assert parts_of(*receiver.calls) == [("file", "application/octet-stream", "é".encode())]


STYLES = [
    *(("path", style) for style in ("simple", "label", "matrix")),
    *(("query", style) for style in ("form", "spaceDelimited", "pipeDelimited", "deepObject")),
    ("header", "simple"),
    ("cookie", "form"),
]
WORDS = st.text("ab1 ,.;=|&/%+[]é\n", max_size=3)
SHAPES = {
    "text": (TEXT, WORDS),
    "number": (NUMBER, st.integers() | st.floats(allow_nan=False, allow_infinity=False)),
    "list": (array(TEXT), st.lists(WORDS, max_size=3)),
    "object": (record(a=TEXT, b=INTEGER), st.fixed_dictionaries({}, optional={"a": WORDS, "b": st.integers()})),
}


@pytest.mark.parametrize("explode", [True, False])
@pytest.mark.parametrize(("place", "style"), STYLES)
def test_a_value_that_is_written_reads_back_the_same(place, style, explode):
    path = "/{v}/end" if place == "path" else "/end"
    routes = {
        f"GET /{name}{path}": operation(name, parameter("v", place, schema, style=style, explode=explode))
        for name, (schema, _) in SHAPES.items()
    }
    table = RouteTable(api("styled", routes))

    @given(st.one_of(*(st.tuples(st.just(name), values) for name, (_, values) in SHAPES.items())))
    def check(named):
        route, fields = table.by_iri[f"urn:semantic:styled#{named[0]}"], {"v": named[1]}
        try:
            call = write_call(route, fields, table)
        except UnfitValueError:
            reject()
        found, values = table.find("GET", call.path)
        query = read_urlencoded(write_urlencoded(call.query).encode())
        assert (found, read_call(route, Incoming(values, query, call.headers))) == (route, fields)

    check()
